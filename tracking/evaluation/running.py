"""Running a program and a metric over rows, on threads."""

import contextlib
import contextvars
import math
import threading
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, ClassVar

import dspy
from tqdm.auto import tqdm

from tracking.core import hooks
from tracking.core.attempts import Attempt
from tracking.core.awaiting import resolve
from tracking.core.errors import ConfigError
from tracking.core.failures import RowError
from tracking.core.metrics import Metric
from tracking.core.programs import runner
from tracking.core.records import RowResult
from tracking.core.rows import Row
from tracking.core.usage import Meter
from tracking.core.values import decode


@dataclass(frozen=True)
class Settings:
    """Without `max_errors`, only service errors stop a run, after DSPy's own `max_errors` of them.

    `progress` is by default on in a terminal or a notebook.
    """

    num_threads: int | None = None
    max_errors: int | None = None
    failure_score: float = 0.0
    progress: bool | None = None

    def __post_init__(self) -> None:
        for name, least in (("num_threads", 1), ("max_errors", 0)):
            if (value := getattr(self, name)) is not None and (type(value) is not int or value < least):
                raise ConfigError(f"{name} is {value!r}. Use a whole number, {least} or more.")
        if not isinstance(self.failure_score, int | float) or not math.isfinite(self.failure_score):
            raise ConfigError(f"failure_score is {self.failure_score!r}. Use a finite number.")


class _Bar(tqdm):  # type: ignore[type-arg]
    # DSPy clears tqdm's own set from other threads, which makes a new bar raise.
    _instances: ClassVar[weakref.WeakSet[Any]] = weakref.WeakSet()


class Batch:
    """Fills in `results`, which has one entry for each row, doing only what is missing.

    A scored row is kept, and a row with a prediction is only scored. So `results` holds all that was paid for,
    however `run` ends. `on_row` sees each new result, one at a time, and may return True to start no more rows.
    `keep` gets it first, with its position, on the row's own thread.
    """

    def __init__(
        self,
        program: Any,
        metric: Metric,
        rows: Sequence[Row],
        results: list[RowResult],
        settings: Settings,
        on_row: Callable[[RowResult], bool | None] = lambda result: None,
        around: Callable[[], AbstractContextManager[Any]] = contextlib.nullcontext,
        keep: Callable[[int, RowResult], None] = lambda position, result: None,
    ) -> None:
        self._program, self._metric, self._rows, self._results = runner(program), metric, rows, results
        self._settings, self._on_row, self._around, self._keep = settings, on_row, around, keep
        self._lock = threading.Lock()
        self._errors = 0
        self._stopped = False
        self._interruption: BaseException | None = None

    def run(self, name: str = "") -> None:
        hooks.install()
        missing = [at for at, result in enumerate(self._results) if result.score is None]
        queue = iter(missing)
        count = min(self._settings.num_threads or dspy.settings.num_threads, len(missing))
        disable = None if self._settings.progress is None else not self._settings.progress
        total = len(self._results)
        with _Bar(
            total=total, initial=total - len(missing), desc=name, unit="row", disable=disable, leave=False
        ) as bar:
            # Daemons, so that Ctrl-C needn't wait for a call that hangs.
            threads = [
                threading.Thread(target=contextvars.copy_context().run, args=(self._work, queue, bar), daemon=True)
                for _ in range(count if count > 1 else 0)
            ]
            try:
                for thread in threads:
                    thread.start()
                for thread in threads:
                    thread.join()
                if count == 1:  # On the caller's thread, for programs that hold a thread-bound resource.
                    self._work(queue, bar)
            finally:
                self._stopped = True
        if self._interruption:
            raise self._interruption

    def _work(self, queue: Iterator[int], bar: Any) -> None:
        meter = hooks.nested_meter()
        try:
            with hooks.Scope(meter).active(), self._around():
                while not self._stopped and (at := next(queue, None)) is not None:
                    result = self._attempt(self._rows[at], self._results[at], meter)
                    self._results[at] = result
                    self._keep(at, result)
                    with self._lock:
                        bar.update()
                        if self._on_row(result) or self._too_many_errors(result.error):
                            self._stopped = True
        except BaseException as error:
            self._interruption, self._stopped = error, True

    def _attempt(self, row: Row, known: RowResult, meter: Meter) -> RowResult:
        attempt = Attempt(known, meter)
        if known.predicted:
            prediction = decode(known.encoded_prediction)
        else:
            try:
                prediction = resolve(
                    self._program(**{name: row.values[name] for name in row.values if name in row.inputs})
                )
            except Exception as error:
                attempt.crashed(RowError.of(error), float(self._settings.failure_score))
                return attempt.result
            attempt.answered(prediction)
            if attempt.result.error:  # It answered in an outage, so no judge is paid for it.
                return attempt.result
        with contextlib.suppress(Exception):  # The attempt has noted it.
            attempt.score(self._metric, lambda: self._metric(row.example, prediction), prediction)
        return attempt.result

    def _too_many_errors(self, error: RowError | None) -> bool:
        limit = self._settings.max_errors
        if error is None or (limit is None and error.cause != "service"):
            return False
        self._errors += 1
        return self._errors >= (dspy.settings.max_errors if limit is None else limit)
