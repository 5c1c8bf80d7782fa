"""Lines and tables, shown in a terminal, a notebook or Markdown. Users' text stays text in all three."""

import html
import io
import re
import shutil
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from tracking.core.secrets import redactor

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
    from rich import console, table, text

    grid = table.Table(box=None, pad_edge=False)
    for name in block.header:
        grid.add_column(text.Text(printable(name)), overflow="fold")
    for row in block.rows:
        grid.add_row(*(text.Text(printable(cell)) for cell in row))
    out = io.StringIO()
    width = shutil.get_terminal_size((160, 24)).columns - 2
    console.Console(file=out, width=width, color_system=None, force_jupyter=False).print(grid)
    return "\n".join("  " + line.rstrip() for line in out.getvalue().splitlines())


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
