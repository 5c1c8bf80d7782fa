"""The registry's part of the outbox: entries, and the files that they refer to, on their way to the store."""

import contextlib
import time
from pathlib import Path

from tracking.store.local import names_in, write_whole


class Backlog:
    """Shared by all processes on this machine. An entry has an id and a file its digest, so any of them may deliver it.

    `items` holds them in order, by file name. They stay there where the disk won't take them.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._last = 0
        self.items: dict[str, bytes] = {}

    def add(self, name: str, content: bytes) -> None:
        self._last = max(self._last + 1, time.time_ns())
        name = f"{self._last:020d}-{name}"
        with contextlib.suppress(OSError):
            write_whole(self._folder / name, content)
        self.items[name] = content

    def read_others(self) -> dict[str, bytes]:
        """Take in what other processes have left, and give it."""
        found = {}
        for name in names_in(self._folder):
            if name not in self.items:
                with contextlib.suppress(OSError):  # It was delivered just now.
                    found[name] = (self._folder / name).read_bytes()
        self.items |= found
        return found

    def find(self, name: str) -> bytes | None:
        return next((content for key, content in list(self.items.items()) if key.endswith(name)), None)

    def secure(self) -> None:
        """Make sure that it is all on the disk."""
        for name, content in list(self.items.items()):
            write_whole(self._folder / name, content, sync=True)

    def remove(self, name: str) -> None:
        with contextlib.suppress(OSError):
            (self._folder / name).unlink()
        self.items.pop(name, None)
