"""Counting model calls, tokens and cost."""

import threading
from collections.abc import Iterable
from typing import NamedTuple


class Usage(NamedTuple):
    """Model calls. Tokens and cost are what was paid for; a cache hit adds to the `cached_` counts alone."""

    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    known_cost: float = 0.0
    unpriced_calls: int = 0
    failed_calls: int = 0
    cached_calls: int = 0
    cached_tokens: int = 0
    cached_seconds: float = 0.0
    untimed_calls: int = 0  # Cache hits whose first call was never timed.

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    @property
    def cost(self) -> float | None:
        """US dollars, or None where the price of any call is unknown."""
        return None if self.unpriced_calls else self.known_cost

    @classmethod
    def total(cls, usages: Iterable["Usage"]) -> "Usage":
        return cls(*map(sum, zip(*usages, strict=True)))

    def to_json(self) -> dict[str, float]:
        return {name: value for name, value in zip(self._fields, self, strict=True) if value} if any(self) else {}


_NONE = Usage()


class Meter:
    """Adds up the calls made in one scope, on any thread, and passes them on to the enclosing scope's meter."""

    def __init__(self, parent: "Meter | None" = None) -> None:
        self._parent = parent
        self._lock = threading.Lock()
        self.usage = _NONE
        self.failure: BaseException | None = None
        """What the last call raised, if anything."""

    def add(self, usage: Usage, failure: BaseException | None = None) -> None:
        with self._lock:
            self.usage = usage if self.usage is _NONE else Usage.total((self.usage, usage))
            self.failure = failure
        if self._parent:
            self._parent.add(usage, failure)

    def take(self) -> Usage:
        """What has been counted since the last time."""
        with self._lock:
            usage, self.usage, self.failure = self.usage, _NONE, None
        return usage
