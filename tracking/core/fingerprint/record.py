"""The fingerprint record, and the ledger that its digest and its readable form are both made from."""

import hashlib
import re
from dataclasses import dataclass, field

from tracking.core.secrets import REDACTED, scrub

_SHOWN = 200
# repr() escapes control characters, so no value can imitate these two marks.
_REFERENCE = re.compile("\0(\\d+)\0")
_SEPARATOR = "\n\1\n"


@dataclass(frozen=True)
class Fingerprint:
    """What decides an object's behaviour. Any change of `digest` shows in `sources` or `values`."""

    digest: str
    sources: dict[str, str]
    """The text of each user function covered, and the header of each class, by qualified name."""
    values: dict[str, str]
    """Constants, settings, models and library versions, each in short form."""
    unknown: tuple[str, ...]
    """What could not be covered, in words."""
    borrows_model: bool
    """Whether it calls the global `dspy.settings.lm`, which is then part of the digest."""


@dataclass
class Part:
    """A function, class or object. Its entries are part of the digest; its name is only for reading."""

    name: str
    reference: str
    prefix: str
    entries: dict[str, str] = field(default_factory=dict)
    code: str = ""
    source: str = ""


class Ledger:
    """Parts in the order that they were met. They refer to each other by position, so cycles need no special care."""

    def __init__(self) -> None:
        self.parts: list[Part] = []
        self.unknown: dict[str, None] = {}
        self._names: dict[tuple[str, bool], int] = {}

    def add(self, name: str, *, qualify: bool = True, has_source: bool = False) -> Part:
        """A new part. Without `qualify`, its entries are shown under their own names where those are free."""
        count = self._names[name, has_source] = self._names.get((name, has_source), 0) + 1
        name = name if count == 1 else f"{name} #{count}"
        self.parts.append(Part(name, f"\0{len(self.parts)}\0", f"{name}." if qualify else ""))
        return self.parts[-1]

    def close(self, *, borrows_model: bool) -> Fingerprint:
        texts = [text for part in self.parts for text in (part.source, *part.entries.values())]
        # One call for everything: each call of scrub scans the environment.
        clean = iter(
            scrub(_SEPARATOR.join(text.replace("\1", "") for text in (*texts, *self.unknown))).split(_SEPARATOR)
        )
        lines: list[str] = []
        sources: dict[str, str] = {}
        values: dict[str, str] = {}
        for part in self.parts:
            lines.append(f"\1{part.code}")
            if source := next(clean):
                sources[part.name] = source
                if REDACTED in source:  # What was taken for a secret may be the very thing that changed.
                    values[f"{part.name} (code)"] = part.code[:8]
            for key in part.entries:
                text = next(clean)
                lines.append(f"{key!r} {text}")
                shown = self._shown(text)
                if values.setdefault(part.prefix + key, shown) != shown:
                    values[f"{key} (in {part.name})"] = shown
        return Fingerprint(sha256("\n".join(lines)), sources, values, tuple(clean), borrows_model)

    def _shown(self, text: str) -> str:
        if "\0" in text:
            text = _REFERENCE.sub(lambda match: f"<{self.parts[int(match[1])].name}>", text)
        return text if len(text) <= _SHOWN else f"{text[:_SHOWN]}... ({sha256(text)[:8]})"


def sha256(text: str) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()
