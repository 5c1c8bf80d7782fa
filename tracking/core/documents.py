"""Lines and tables, shown in a terminal, a notebook or Markdown. Users' text stays text in all three."""

import html
import itertools
import re
import shutil
import sys
import textwrap
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from tracking.core.secrets import redactor

_NARROWEST = 30  # A column is wrapped no further, so that only prose is ever wrapped.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_MARKDOWN = re.compile(r"[\\`*_\[\]<>|~&#!$@]|:(?=//|[\w+-]+:)|(?<=www)\.|^[-+=]")


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Code:
    """Text whose lines and spaces matter, such as a diff."""

    text: str


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


Block = str | Heading | Code | Table


class Displayable(ABC):
    """Something that prints well wherever it is shown."""

    @abstractmethod
    def blocks(self) -> Sequence[Block]: ...

    def __repr__(self) -> str:
        return to_text(self.blocks())

    def _repr_html_(self) -> str:
        return to_html(self.blocks())

    def to_markdown(self) -> str:
        return to_markdown(self.blocks())


def printable(text: str) -> str:
    """`text` with terminal control characters spelled out."""
    return _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def redacted(text: str) -> str:
    """`text` without the secrets that the store withholds. Results in memory still have them."""
    return redactor()(text.encode(errors="surrogatepass")).decode(errors="surrogatepass")


def shorten(value: Any, width: int = 80) -> str:
    """A value on one line of at most `width` characters."""
    text = str(value)
    # Half a secret would no longer be recognised.
    text = " ".join((redacted(text) if len(text) > width else text)[: width * 4].split())
    return text if len(text) <= width else text[: width - 1] + "…"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def to_text(blocks: Sequence[Block]) -> str:
    parts = []
    for block in blocks:
        match block:
            case Table():
                parts.append(_text_table(block))
            case Heading(text):
                parts.append(("\n" if parts else "") + printable(text))
            case Code(text) | str(text):
                parts.append(printable(text))
    return "\n".join(parts)


def _text_table(block: Table) -> str:
    """Rich's tables take half a millisecond a row, and break ids and scores to fit a narrow terminal."""
    rows = [
        [printable(cell) if not cell.isprintable() else cell for cell in row] for row in (block.header, *block.rows)
    ]
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    if sys.stdout is not None and sys.stdout.isatty():
        room = shutil.get_terminal_size().columns - 2 * len(widths)
        fitting = (cap for cap in range(room, _NARROWEST, -1) if sum(min(width, cap) for width in widths) <= room)
        cap = next(fitting, _NARROWEST)
        widths = [min(width, cap) for width in widths]
    lines = []
    for row in rows:
        cells = [
            [cell] if _fits(cell, width) else _wrapped(cell, width) for cell, width in zip(row, widths, strict=True)
        ]
        for parts in itertools.zip_longest(*cells, fillvalue=""):
            padded = [part + " " * (width - _width(part)) for part, width in zip(parts, widths, strict=True)]
            lines.append(("  " + "  ".join(padded)).rstrip())
    return "\n".join(lines)


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def _fits(cell: str, width: int) -> bool:
    return len(cell) <= width and "\n" not in cell


def _wrapped(cell: str, width: int) -> list[str]:
    return [part for line in cell.splitlines() for part in textwrap.wrap(line, width)]


def to_html(blocks: Sequence[Block]) -> str:
    def element(tag: str, text: str) -> str:
        return f'<{tag} style="text-align:left">{html.escape(printable(redacted(text)))}</{tag}>'

    parts = []
    for block in blocks:
        match block:
            case Table(header, rows):
                lines = [[element("th", name) for name in header], *([element("td", c) for c in row] for row in rows)]
                parts.append("<table>" + "".join(f"<tr>{''.join(line)}</tr>" for line in lines) + "</table>")
            case Heading(text):
                parts.append(element("h4", text))
            case Code(text):
                parts.append(element("pre", text))
            case str(text):
                parts.append(element("p", text))
    return "\n".join(parts)


def to_markdown(blocks: Sequence[Block]) -> str:
    def escape(found: re.Match[str]) -> str:
        # MLflow's renderer knows fewer backslash escapes than CommonMark.
        return f"&#{ord(found[0])};" if found[0] in "<&$@:" else f"\\{found[0]}"

    def plain(text: str) -> str:
        return _MARKDOWN.sub(escape, " ".join(printable(redacted(text)).split()))

    parts = []
    for block in blocks:
        match block:
            case Table(header, rows):
                lines = [map(plain, header), ["---"] * len(header), *(map(plain, row) for row in rows)]
                parts.append("\n".join(f"| {' | '.join(line)} |" for line in lines))
            case Heading(text):
                parts.append(f"### {plain(text)}")
            case Code(text):
                fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
                parts.append(f"{fence}\n{printable(redacted(text))}\n{fence}")
            case str(text):
                parts.append(plain(text))
    return "\n\n".join(parts)
