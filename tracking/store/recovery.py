"""Finishing the work of processes that ended during an outage, or were killed."""

from dataclasses import dataclass, field
from pathlib import Path

from tracking.core.documents import plural
from tracking.core.errors import StoreError
from tracking.store import layout
from tracking.store.connection import OutageError
from tracking.store.delivery import Delivery
from tracking.store.outbox import Box, abandoned, read_journal
from tracking.store.runs import Letter, Run


@dataclass
class Recovered:
    """Runs that were completed in the store, those among them whose process had died, and what is left and why."""

    delivered: int = 0
    dead: int = 0
    discarded: int = 0
    problems: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        lines = [f"Delivered {plural(self.delivered, 'run')}."] if self.delivered else []
        lines += [f"Marked {plural(self.dead, 'dead run')} as KILLED."] if self.dead else []
        lines += [f"Discarded what {plural(self.discarded, 'process')} left."] if self.discarded else []
        return "\n".join([*lines, *self.problems]) or "Nothing is waiting."


def recover(delivery: Delivery, outbox: Path, *, discard: bool = False) -> Recovered:
    """Deliver every abandoned box. With `discard`, delete what the store refuses. An outage raises."""
    report = Recovered()
    for box in abandoned(outbox):
        problems: list[str] = []
        try:
            problems = _Recovery(delivery, box, report).run()
        finally:
            box.release(discard=discard and bool(problems))
        if problems and discard:
            report.discarded += 1
        elif problems:
            report.problems.append(f"{box.folder} could not be delivered. {problems[0]}")
    return report


class _Recovery:
    def __init__(self, delivery: Delivery, box: Box, report: Recovered) -> None:
        self._delivery, self._box, self._report = delivery, box, report
        self._runs: dict[str, Run] = {}
        self._problems: list[str] = []
        self._stuck: set[Run] = set()

    def run(self) -> list[str]:
        for path in self._box.files(".letter") + self._box.files(".journal"):
            try:
                if path.suffix == ".letter":
                    self._resend(path)
                elif path.exists():  # Unless a letter has ended its run.
                    self._close(path)
            except OutageError:
                raise
            except StoreError as error:
                self._problems.append(str(error))
                if not self._stuck:
                    break
            except (OSError, ValueError, KeyError, TypeError, StopIteration) as error:
                self._problems.append(f"{path.name} can't be read: {type(error).__name__}.")
                break  # Nothing says whose it was, so any later file might end a run that lacks it.
        return self._problems

    def _resend(self, path: Path) -> None:
        letter = Letter.read(path, self._runs)
        if self._deliver(letter):
            self._report.delivered += bool(letter.update.status)

    def _close(self, path: Path) -> None:
        run, record = read_journal(path, self._runs)
        copies = self._delivery.copies(run.experiment, run.id)
        if copies and not any(
            (copy.info.status, copy.info.lifecycle_stage) == ("RUNNING", "active") for copy in copies
        ):
            self._box.drop_journal(run)  # Someone has ended or deleted it since.
            return
        update = layout.closing(record) if copies else layout.whole(record)
        self._report.dead += self._deliver(Letter.of(run, record, update, opens=not copies))

    def _deliver(self, letter: Letter) -> bool:
        root = letter.run.root
        if root in self._stuck:
            return False
        self._stuck.add(root)
        self._delivery.deliver(letter)
        self._stuck.remove(root)
        self._box.remove(letter)
        return True
