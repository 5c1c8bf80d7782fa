"""More processes on this machine for one search."""

import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Self

from tracking.core.errors import warn
from tracking.core.signals import terminable

ENDED_SEARCH = 10
"""The exit status of the process that closed the search's run."""


class Crew:
    """`count` copies of `tracking run ARGUMENTS`, which take trials and leave the rest of the job to this process."""

    def __init__(self, count: int = 0, arguments: Sequence[str] = ()) -> None:
        self._count = count
        self._arguments = arguments
        self._processes: list[subprocess.Popen[bytes]] = []

    @contextmanager
    def at_work(self, study: str) -> Iterator[Self]:
        """None outlives the block. SIGTERM lets one that is in a trial log it, and queue it again.

        They are told the `study`, since a default name can be new in each process.
        """
        command = [sys.executable, "-m", "tracking", "run", f"--assist={study}", *self._arguments]
        with terminable():
            try:
                for _ in range(self._count):
                    self._processes.append(subprocess.Popen(command, stdin=subprocess.DEVNULL))
                yield self
                if lost := [process for process in self._processes if process.poll() not in (None, 0, ENDED_SEARCH)]:
                    warn(f"{len(lost)} of the search's workers stopped early. The others ran the remaining trials.")
            finally:
                for process in self._processes:
                    process.terminate()
                for process in self._processes:
                    process.wait()

    def ended_search(self) -> bool:
        """Whether one of them ended the search. Ask once it has ended."""
        return any(process.wait() == ENDED_SEARCH for process in self._processes)
