"""What is kept on this machine for a store, in files that a kill at any moment leaves readable."""

import contextlib
import json
import os
import re
import threading
from collections.abc import Iterator
from pathlib import Path

from tracking.core.secrets import redactor
from tracking.core.values import Json, to_bytes


def local_folder(database: Path | None, registry_id: str) -> Path:
    """It is named after the registry, so it follows a server to a new address, and never serves a recreated store."""
    name = re.sub(r"\W", "_", registry_id)
    if database:
        return database.with_name(f"{database.name}-tracking") / name
    return Path(os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state"), "dspy-tracking", name)


def names_in(folder: Path) -> list[str]:
    """In order, without files that are still being written."""
    try:
        return sorted(name for name in os.listdir(folder) if not name.startswith("."))
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        return []


def write_whole(path: Path, *parts: bytes, sync: bool = False) -> None:
    """The file appears complete or not at all. With `sync`, that holds through a power cut too."""
    draft = path.with_name(f".{path.name}.{os.urandom(6).hex()}")
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with open(draft, "wb") as file:
            file.writelines(parts)
            if sync:
                file.flush()
                os.fsync(file.fileno())
        os.replace(draft, path)
    except BaseException:
        with contextlib.suppress(OSError):
            draft.unlink()
        raise


def line(data: Json) -> bytes:
    """The newline comes first, so that a line that was cut short never spoils the next."""
    return b"\n" + to_bytes(data)


def read_lines(path: Path) -> Iterator[Json]:
    with open(path, "rb") as file:
        for text in file:
            with contextlib.suppress(ValueError):
                yield json.loads(text)


class Journal:
    """Appends lines of JSON from any thread, each handed to the system at once.

    It is a safety net, so a full disk stops no paid work: the line is left out.
    """

    def __init__(self, path: Path) -> None:
        self._file = open(path, "ab", buffering=0)  # noqa: SIM115
        self._lock = threading.Lock() if os.name == "nt" else contextlib.nullcontext()  # POSIX appends atomically.

    def add(self, data: Json) -> None:
        content = redactor()(line(data))
        # A ValueError is for a row that ends after Ctrl-C has closed the file.
        with contextlib.suppress(OSError, ValueError), self._lock:
            self._file.write(content)

    def close(self) -> None:
        self._file.close()
