"""Answering model calls from what an earlier attempt paid for."""

import dataclasses
import functools
import hashlib
import json
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

import dspy

from tracking.core.overrides import overriding
from tracking.core.secrets import without_secrets
from tracking.core.values import Json

SECONDS = "tracking_seconds"
"""Where a call's result keeps how long the call first took."""
_SETTING = "tracking_replay"


class Replay:
    """While it is active, a request gets the next answer that `earlier` holds for it, and any other goes to `keep`.

    An optimizer with the same seed that gets the same answers asks the same questions, so it retraces its steps.
    """

    def __init__(self, earlier: Iterable[Json], keep: Callable[[Json], None]) -> None:
        self._keep = keep
        self._answers: dict[str, deque[Json]] = defaultdict(deque)
        for key, answer in earlier:
            self._answers[key].append(answer)

    def active(self) -> AbstractContextManager[None]:
        return overriding(_SETTING, self)

    def recall(self, key: str, lm: Any, call: Any) -> Any:
        from dspy.clients import execution

        try:
            answer = self._answers.get(key, deque()).popleft()
        except IndexError:
            return None
        if call.cache:  # The first attempt would have found it there from now on.
            dspy.cache.put(call.key(lm), answer, execution.IGNORED_CACHE_KEYS)
        return execution.CallResult.load(answer)

    def note(self, key: str, result: Any, seconds: float) -> None:
        if not result.cache_hit:
            result = dataclasses.replace(result, cost_details={**result.cost_details, SECONDS: seconds})
        self._keep([key, result.dump()])


@dataclasses.dataclass
class _Exchange:
    result: Any = None


@contextmanager
def _exchange(lm: Any, call: Any) -> Iterator[_Exchange]:
    """The block fills in the result, unless it is there already."""
    replay: Replay | None = dspy.settings.get(_SETTING)
    key = _key(lm, call) if replay else ""
    exchange = _Exchange(recalled := replay and replay.recall(key, lm, call))
    started = time.perf_counter()
    try:
        yield exchange
    except Exception:
        # A service may quote the key in its error, and a model that was built inside `forward` is in no record.
        without_secrets([lm.kwargs, call.options])
        raise
    if replay and not recalled:
        replay.note(key, exchange.result, time.perf_counter() - started)


def _key(lm: Any, call: Any) -> str:
    from dspy.clients.execution import request_to_dict

    engine = lm.engine if isinstance(lm.engine, str) else type(lm.engine or lm.async_engine).__qualname__
    asked = [request_to_dict(call.request), call.n, call.rollout_id, lm.model_type, engine]
    return hashlib.sha256(json.dumps(asked, sort_keys=True, default=repr).encode()).hexdigest()[:32]


def replayed(execute: Callable[..., Any]) -> Callable[..., Any]:
    """Wraps DSPy's `execute`."""

    @functools.wraps(execute)
    def wrapped(lm: Any, call: Any) -> Any:
        with _exchange(lm, call) as exchange:
            exchange.result = exchange.result or execute(lm, call)
        return exchange.result

    return wrapped


def replayed_async(execute: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(execute)
    async def wrapped(lm: Any, call: Any) -> Any:
        with _exchange(lm, call) as exchange:
            exchange.result = exchange.result or await execute(lm, call)
        return exchange.result

    return wrapped
