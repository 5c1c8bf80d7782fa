"""Values that need no looking into: plain ones, and the plumbing that has no bearing on a score."""

import collections
import contextvars
import datetime
import decimal
import fractions
import io
import itertools
import logging
import operator
import threading
import uuid
import weakref

from tracking.core.fingerprint.origin import package_of

ATOMS = frozenset({str, int, float, bool, bytes, complex, type(None), type(...), range})
CONTAINERS = (dict, list, tuple, set, frozenset, collections.deque)
MUTABLE = (dict, list, set, collections.deque, bytearray)
# Their repr says all there is to say.
PRINTABLE = frozenset(
    {
        *(datetime.datetime, datetime.date, datetime.time, datetime.timedelta, datetime.timezone),
        *(decimal.Decimal, fractions.Fraction, uuid.UUID, slice, bytearray, type(NotImplemented)),
        *(operator.itemgetter, operator.attrgetter, operator.methodcaller),
    }
)
_PLUMBING = (
    *(type(threading.Lock()), type(threading.RLock()), threading.Semaphore, threading.Condition, threading.Event),
    *(threading.Barrier, threading.Thread, logging.Logger, logging.LoggerAdapter, logging.Handler, itertools.count),
    *(weakref.WeakKeyDictionary, weakref.WeakValueDictionary, weakref.WeakSet, contextvars.Token),
)
_PLUMBING_PACKAGES = frozenset(
    {"asyncio", "_asyncio", "concurrent", "multiprocessing", "queue", "_queue", "tqdm", "rich", "loguru", "structlog"}
)


def is_plumbing(cls: type) -> bool:
    return issubclass(cls, _PLUMBING) or package_of(cls) in _PLUMBING_PACKAGES


def is_output(value: object) -> bool:
    return isinstance(value, io.IOBase) and (value.closed or value.writable())


def items_of(container: object) -> list[object]:
    """A container's elements (a dict's values), read without any method that a subclass overrides."""
    if isinstance(container, dict):
        return list(dict.values(container))
    base: type[collections.abc.Iterable[object]] = next(base for base in CONTAINERS if isinstance(container, base))
    return list(base.__iter__(container))  # type: ignore[arg-type]
