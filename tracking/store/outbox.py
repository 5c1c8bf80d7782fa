"""One process's writes on the local disk, until they are in the store.

A box is a folder with a numbered file for each letter, and a journal for each run that has begun and not ended. Its
owner holds a lock on it, which the system releases when the owner dies.
"""

import contextlib
import dataclasses
import os
import shutil
import threading
import time
import uuid
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock, Timeout

from tracking.core.failures import NOT_RUN
from tracking.core.records import DatasetRecord, MetricRecord, ProgramRecord, Record, RowResult, Summary
from tracking.core.secrets import redactor
from tracking.core.summaries import complete
from tracking.store.connection import FORMAT, FORMAT_TAG, check_format
from tracking.store.local import Journal, line, names_in, read_lines, write_whole
from tracking.store.runs import Letter, Run
from tracking.store.tables import cells_to_row, row_to_cells

_DEATH = "The process died before this run ended."


class Box:
    """Raises `filelock.Timeout` if another has it. Thread-safe."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._owner = FileLock(folder.with_suffix(".lock"), blocking=False, thread_local=False)
        self._owner.acquire()
        folder.mkdir(exist_ok=True)
        self._process = os.getpid()
        self._lock = threading.Lock()
        self._journals: dict[str, Journal] = {}
        self._count = max((int(path.stem) for path in self.files(".letter")), default=0)

    @classmethod
    def new(cls, outbox: Path) -> "Box":
        return cls(outbox / f"{time.time_ns():020d}-{uuid.uuid4().hex[:8]}")

    def files(self, suffix: str) -> list[Path]:
        return [self.folder / name for name in names_in(self.folder) if name.endswith(suffix)]

    def put(self, letter: Letter, *, sync: bool = False) -> None:
        with self._lock:
            self._count += 1
            path = letter.path or self.folder / f"{self._count:09d}.letter"
        write_whole(path, *letter.parts(), sync=sync)
        letter.path, letter.synced = path, sync

    def remove(self, letter: Letter) -> None:
        """The journal goes first, or a kill in between would make an ended run look dead."""
        with contextlib.suppress(OSError):
            if letter.update.status:
                self.drop_journal(letter.run)
            if letter.path:
                letter.path.unlink()

    def start_journal(self, run: Run, record: Record) -> None:
        """It starts with the run's record, and with any rows that were paid for before."""
        parts = {name: getattr(record, name) for name in ("summary", "program", "metric", "dataset")}
        head = {name: part and part.model_dump(mode="json") for name, part in parts.items()}
        head |= {FORMAT_TAG: FORMAT, "run": run.to_json(), "rows": len(record.rows)}
        rows = [line([at, row_to_cells(row)]) for at, row in enumerate(record.rows) if row.error is not NOT_RUN]
        write_whole(path := self.folder / f"{run.id}.journal", *map(redactor(), [line(head), *rows]))
        self._journals[run.id] = Journal(path)

    def note_row(self, run: Run, position: int, row: RowResult) -> None:
        if journal := self._journals.get(run.id):
            journal.add([position, row_to_cells(row)])

    def drop_journal(self, run: Run) -> None:
        if journal := self._journals.pop(run.id, None):
            journal.close()
        (self.folder / f"{run.id}.journal").unlink(missing_ok=True)

    @property
    def is_intact(self) -> bool:
        """False once someone has deleted its lock file, after which it would pass for abandoned."""
        return os.path.exists(self._owner.lock_file)

    def release(self, *, discard: bool = False) -> None:
        """Give the box up, and delete it if it is empty."""
        if os.getpid() != self._process:  # A forked child.
            return
        for journal in self._journals.values():
            journal.close()
        gone = discard or not names_in(self.folder)
        if gone:
            shutil.rmtree(self.folder, ignore_errors=True)
        self._owner.release()
        if gone:
            with contextlib.suppress(OSError):
                Path(self._owner.lock_file).unlink()


def abandoned(outbox: Path) -> Iterator[Box]:
    """The boxes without a living owner, oldest first, each locked for the caller."""
    for name in names_in(outbox):
        if not name.endswith(".lock"):
            try:
                box = Box(outbox / name)
            except (Timeout, OSError):  # In use, or another user's.
                continue
            yield box


def read_journal(path: Path, known: dict[str, Run]) -> tuple[Run, Record]:
    """A dead run, with the rows that it finished. The others are there too, empty, so that it never has a score."""
    lines = read_lines(path)
    head = next(lines)
    check_format(head, f"The outbox file {path}")
    record = Record(
        Summary.model_validate(head["summary"]),
        ProgramRecord.model_validate(head["program"]),
        head["metric"] and MetricRecord.model_validate(head["metric"]),
        head["dataset"] and DatasetRecord.model_validate(head["dataset"]),
    )
    finished = {position: cells_to_row(cells) for position, cells in lines}
    blank = RowResult("", {}, {}, error=NOT_RUN)
    rows = [finished.get(at) or dataclasses.replace(blank, id=f"not-run-{at + 1}") for at in range(head["rows"])]
    seconds = max(path.stat().st_mtime - record.summary.started, 0)
    ended = complete(record, rows, status="KILLED", scores=None, error=_DEATH, seconds=seconds)
    return Run.from_json(head["run"], known), ended
