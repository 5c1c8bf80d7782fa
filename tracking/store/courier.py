"""The thread that delivers letters in order, while the model is answering."""

import threading
import time
from collections.abc import Callable
from typing import Generic, NamedTuple, TypeVar

from tracking.core.errors import StoreError
from tracking.core.secrets import scrub
from tracking.store.connection import OutageError
from tracking.store.runs import Run

T = TypeVar("T")
_FIRST_PAUSE, _LONGEST_PAUSE = 2.0, 60.0


class _Post(NamedTuple, Generic[T]):
    root: Run
    item: T


class Courier(Generic[T]):
    """A failure holds back the later items of its root run. After an outage they are tried again, ever more rarely.

    `done` is called for each item that has left the queue, with the lock `changed` held.
    """

    def __init__(self, deliver: Callable[[T], None], done: Callable[[T], None]) -> None:
        self._deliver, self._done = deliver, done
        self.changed = threading.Condition()
        self._queue: list[_Post[T]] = []
        self._failures: dict[Run, StoreError] = {}
        self._working = False
        self._in_outage = False
        self._pause, self._retry_at = _FIRST_PAUSE, 0.0

    def post(self, root: Run, item: T) -> None:
        with self.changed:
            self._queue.append(_Post(root, item))
            self._wake()

    @property
    def delivering(self) -> bool:
        return self._working and not self._in_outage

    def waiting(self, root: Run | None = None) -> list[T]:
        with self.changed:
            return [post.item for post in self._queue if root in (None, post.root)]

    def roots(self) -> list[Run]:
        with self.changed:
            return list(dict.fromkeys(post.root for post in self._queue))

    def wait(self, root: Run, patience: float) -> StoreError | None:
        """Try now, and give the reason if anything of this root is left. `patience` is the seconds for one item."""
        with self.changed:
            self._failures.pop(root, None)
            self._wake()
            while any(post.root is root for post in self._queue):
                if root in self._failures:
                    return self._failures[root]
                if not self.changed.wait(_FIRST_PAUSE if self._in_outage else patience):
                    self._in_outage = True
                    return OutageError("The MLflow store does not answer.")
        return None

    def withdraw(self, root: Run) -> None:
        """Drop the items of a root that has failed."""
        with self.changed:
            for post in [post for post in self._queue if post.root is root]:
                self._queue.remove(post)
                self._done(post.item)
            self._failures.pop(root, None)

    def _wake(self) -> None:
        if self._queue and not self._working:
            self._working = True
            # A daemon, since what it has not delivered when the process ends is safe on the disk.
            threading.Thread(target=self._work, name="tracking-writer", daemon=True).start()
        self.changed.notify_all()

    def _work(self) -> None:
        while post := self._next():
            failure = None
            try:
                self._deliver(post.item)
            except StoreError as error:
                failure = error
            except Exception as error:  # Artifact stores, such as S3, raise errors of their own.
                failure = OutageError(scrub(f"Could not write to the MLflow store: {type(error).__name__}: {error}."))
            with self.changed:
                self._settle(post, failure)
                self.changed.notify_all()

    def _next(self) -> _Post[T] | None:
        with self.changed:
            while (post := next((post for post in self._queue if post.root not in self._failures), None)) is None:
                passing = [root for root, failure in self._failures.items() if isinstance(failure, OutageError)]
                if not passing:
                    self._working = False
                    break
                if not self.changed.wait(max(self._retry_at - time.monotonic(), 0)):
                    for root in passing:
                        self._failures.pop(root, None)
            return post

    def _settle(self, post: _Post[T], failure: StoreError | None) -> None:
        self._in_outage = isinstance(failure, OutageError)
        if failure is None:
            self._queue.remove(post)
            self._pause = _FIRST_PAUSE
            self._done(post.item)
            return
        if self._in_outage:
            self._failures |= {other.root: failure for other in self._queue if other.root not in self._failures}
            self._retry_at, self._pause = time.monotonic() + self._pause, min(2 * self._pause, _LONGEST_PAUSE)
        self._failures[post.root] = failure
        self._queue.sort(key=lambda other: other.root is post.root)  # In case the fault is in this item alone.
