"""Keeping an optimizer's running commentary to one line."""

import contextlib
import io
import logging
import re
import shutil
import sys
from collections.abc import Iterator
from typing import TextIO

from tracking.core.documents import printable, shorten

_TALKATIVE = ("dspy.teleprompt", "dspy.propose", "dspy.utils.parallelizer", "gepa", "tqdm")
# MIPROv2 passes these to its own predictors, which then warn of them for every proposal.
_OWN_MISTAKE = re.compile(r"will be ignored: \['(max_depth|previous_instructions)'\]")


@contextlib.contextmanager
def on_one_line() -> Iterator[None]:
    """Optimizers' prints and bars overwrite each other on a terminal, and are dropped elsewhere.

    Warnings, errors and whatever the user's own code prints go to stderr as they are.
    """
    line, logger = _StatusLine(sys.stderr), logging.getLogger("dspy")
    level = logger.level
    logger.setLevel(max(level, logging.WARNING))
    predicting = logging.getLogger("dspy.predict.predict")
    predicting.addFilter(_concerns_user)
    try:
        with contextlib.redirect_stdout(line), contextlib.redirect_stderr(line):
            yield
    finally:
        logger.setLevel(level)
        predicting.removeFilter(_concerns_user)
        line.show("")


def _concerns_user(record: logging.LogRecord) -> bool:
    return not _OWN_MISTAKE.search(record.getMessage())


class _StatusLine(io.TextIOBase):
    def __init__(self, stream: TextIO) -> None:
        self._stream, self._shown = stream, ""

    def write(self, text: str) -> int:
        # DSPy's optimizers have no switch for these, so they are told apart by who writes.
        if not sys._getframe(1).f_globals.get("__name__", "").startswith(_TALKATIVE):
            self.show("")
            self._stream.write(text)
        elif status := text.replace("\x1b[A", "").strip():  # That is how a nested bar moves the cursor.
            self.show(shorten(printable(" ".join(status.split())), shutil.get_terminal_size().columns - 1))
        return len(text)

    def show(self, status: str) -> None:
        if status != self._shown and self.isatty():
            self._stream.write(f"\r{' ' * len(self._shown)}\r{status}")
            self._stream.flush()
            self._shown = status

    def flush(self) -> None:
        self._stream.flush()

    def isatty(self) -> bool:
        return self._stream.isatty()

    def fileno(self) -> int:
        return self._stream.fileno()
