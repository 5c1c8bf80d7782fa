"""The one writer of runs. Each write goes to the local disk first, and to the store from another thread."""

import atexit
import contextlib
import os
import time
import weakref

from tracking.core.errors import StoreError, warn
from tracking.core.records import Record, RowResult
from tracking.store import layout
from tracking.store.connection import Connection, OutageError
from tracking.store.courier import Courier
from tracking.store.delivery import Delivery
from tracking.store.entries import Entry
from tracking.store.local import names_in
from tracking.store.outbox import Box
from tracking.store.recovery import Recovered, recover
from tracking.store.registry import Registry
from tracking.store.runs import ID_TAG, Letter, Run

__all__ = ["ID_TAG", "Run", "Writer"]

_PATIENCE = 40.0
_SLOWEST_UPLOAD = 200_000  # Bytes a second.
_writers: "weakref.WeakSet[Writer]" = weakref.WeakSet()


class Writer:
    def __init__(self, connection: Connection, registry: Registry) -> None:
        self._connection, self._registry = connection, registry
        self._outbox = registry.folder / "outbox"
        self._delivery = Delivery(connection, registry)
        self._told: set[str] = set()
        self.delayed: set[str] = set()
        """The `run_id` of each run that was returned before it was stored."""
        self._reset()
        _writers.add(self)

    def _reset(self) -> None:
        # None stands for the registry's backlog, which also goes ahead of every letter.
        self._courier: Courier[Letter | None] = Courier(self._deliver, self._done)
        self._box: Box | None = None

    def begin(self, run: Run, record: Record) -> None:
        """Show the run as RUNNING. It raises where the run could never be stored, so call it before any model call."""
        letter = Letter.of(run, record, layout.opening(record), opens=True)
        unproven = not self._connection.has_written and run.parent is None
        with self._courier.changed:
            try:
                if not run.shared:
                    self._own_box().start_journal(run, record)
            except OSError as error:
                if run.parent is None:
                    raise StoreError(f"Could not write to the outbox {self._outbox}: {_advice(error)}") from error
            self._post(letter)
        if unproven and (failure := self._courier.wait(run, _PATIENCE)) and not isinstance(failure, OutageError):
            self._withdraw(run)
            raise failure

    def note_row(self, run: Run, position: int, row: RowResult) -> None:
        """Keep a finished row of a run that has begun, in case the process dies."""
        if box := self._box:
            box.note_row(run, position, row)
        # Rows that take no time release the GIL too briefly for the courier to get it, so all its work would come last.
        if position % 8 == 7 and self._courier.delivering:
            time.sleep(1e-6)

    def finish(self, run: Run, record: Record) -> None:
        """Complete a run that has begun."""
        self._post(Letter.of(run, record, layout.closing(record), opens=False))

    def write(self, run: Run, record: Record) -> None:
        """Begin and finish a run at once, which takes fewer calls."""
        self._post(Letter.of(run, record, layout.whole(record), opens=True))

    def enter(self, run: Run, entry: Entry) -> None:
        """Add an entry to the registry, as part of this run. It counts for this machine's guard at once."""
        self._registry.hold(entry)
        self._courier.post(run.root, None)

    def wait(self, run: Run) -> None:
        """Return when all that was written of this run and its relatives is in the store, or safe in the outbox."""
        root = run.root
        size = sum(len(content) for letter in self._letters(root) for content in letter.update.files.values())
        if (failure := self._courier.wait(root, _PATIENCE + size / _SLOWEST_UPLOAD)) is None:
            return
        for relative in list(root.relatives.values()):
            relative.run_id = relative.run_id or relative.id
            self.delayed.add(relative.run_id)
        later = "is back" if isinstance(failure, OutageError) else "takes them"
        try:
            with self._courier.changed:
                self._registry.backlog.secure()
                for letter in self._letters(root):
                    if not letter.synced:
                        self._own_box().put(letter, sync=True)
        except OSError as error:
            self._told.add(later)
            raise StoreError(
                f"{failure} The outbox {self._outbox} can't take the run either: {_advice(error)} "
                "It is kept in memory, and tried again while this process lives."
            ) from error
        self._tell(
            later,
            f"{failure} Work goes on, and nothing is lost: runs wait in {self._outbox}, and are delivered when the "
            f"store {later}, by the next use of it from this machine or by `tracking sync`.",
        )

    def sync(self, *, discard: bool = False) -> Recovered:
        """Deliver what this process and ended ones have left, and end dead runs. Raises in an outage."""
        failures = [failure for root in self._courier.roots() if (failure := self._courier.wait(root, _PATIENCE))]
        if outage := next((failure for failure in failures if isinstance(failure, OutageError)), None):
            raise outage
        if names_in(self._registry.folder / "registry"):
            self._registry.refresh()
            self._registry.flush()
        report = recover(Delivery(self._connection, self._registry), self._outbox, discard=discard)
        report.problems += map(str, failures)
        return report

    def catch_up(self) -> None:
        """As `sync`, on the way to something else, so a failure is only a warning."""
        try:
            problems = self.sync().problems
        except OutageError:
            return
        except StoreError as error:
            problems = [str(error)]
        for problem in problems if "takes them" not in self._told else ():
            self._tell(problem, f"{problem} Mend that and run `tracking sync`, or drop it: `tracking sync --discard`.")

    def _tell(self, topic: str, message: str) -> None:
        if topic not in self._told:
            self._told.add(topic)
            warn(message)

    def _letters(self, root: Run) -> list[Letter]:
        return [letter for letter in self._courier.waiting(root) if letter]

    def _own_box(self) -> Box:
        if self._box is None or not self._box.is_intact:
            self._box = Box.new(self._outbox)
            weakref.finalize(self, self._box.release).atexit = False  # `_finish_writing` comes first.
        return self._box

    def _post(self, letter: Letter) -> None:
        run = letter.run
        run.root.relatives[run.id] = run
        with self._courier.changed:
            with contextlib.suppress(OSError):  # The store may well take it. If not, `wait` tries the disk again.
                self._own_box().put(letter)
            self._courier.post(run.root, letter)

    def _deliver(self, letter: Letter | None) -> None:
        self._registry.flush()
        if letter:
            self._delivery.deliver(letter)

    def _done(self, letter: Letter | None) -> None:
        if letter and self._box:
            self._box.remove(letter)
        if not self._courier.waiting():
            self._told -= {"is back", "takes them"}

    def _withdraw(self, run: Run) -> None:
        """Forget a run that never started."""
        with self._courier.changed:
            if self._box:
                self._box.drop_journal(run)
            self._courier.withdraw(run)
        if run.stored:
            with contextlib.suppress(StoreError), self._connection.errors("write to"):
                self._connection.client.delete_run(run.run_id)


def _advice(error: OSError) -> str:
    return f"{error.strerror or error}. Free some space there, or make it writable."


@atexit.register
def _finish_writing() -> None:
    for writer in list(_writers):
        for root in writer._courier.roots():
            if writer._courier.wait(root, _PATIENCE):
                break
        if writer._box and not writer._courier.waiting():
            writer._box.release()


def _forget_parents_work() -> None:
    for writer in list(_writers):
        writer._reset()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_parents_work)
