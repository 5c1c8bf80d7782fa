"""The places where we step in front of DSPy.

DSPy's callbacks can't refuse a call, know nothing of trials, and cost more per row than all our own work. So a few
of its functions are wrapped instead. Outside a `Scope` every wrapper goes straight to the original.
"""

import dataclasses
import functools
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import Any

import dspy

from tracking.core.overrides import overriding
from tracking.core.replay import SECONDS, replayed, replayed_async
from tracking.core.usage import Meter, Usage

Call = Callable[..., Any]
_SETTING = "tracking_scope"
_call_started: ContextVar[float] = ContextVar("call_started")
_installing = threading.Lock()


class Scope:
    """Receives DSPy's calls while it is active. This base counts model calls and lets all else pass."""

    ambient: "Scope | None" = None
    """The scope of every thread that has entered none."""

    def __init__(self, meter: Meter | None = None) -> None:
        self.meter = meter

    def active(self) -> AbstractContextManager[None]:
        return overriding(_SETTING, self)

    def on_evaluate(self, original: Call, evaluator: Any, /, *args: Any, **kwargs: Any) -> Any:
        return original(evaluator, *args, **kwargs)

    def on_compile(self, original: Call, owner: type, optimizer: Any, /, *args: Any, **kwargs: Any) -> Any:
        """`owner` is the class that defines this `compile`."""
        return original(optimizer, *args, **kwargs)

    def on_parallel(self, original: Call, executor: Any, function: Call, data: Any) -> Any:
        return original(executor, function, data)

    def on_module(self, original: Call, module: Any, /, *args: Any, **kwargs: Any) -> Any:
        return original(module, *args, **kwargs)


def current_scope() -> Scope | None:
    return dspy.settings.get(_SETTING) or Scope.ambient


def nested_meter() -> Meter:
    """A new meter that also counts towards the current scope's."""
    scope = current_scope()
    return Meter(scope.meter if scope else None)


def install() -> None:
    """Wrap DSPy, once for the process."""
    with _installing:
        _wrap_calls()


def install_for_optimizers() -> None:
    """Also wrap `compile` on every optimizer, those defined later included. Importing them all takes a moment."""
    with _installing:
        _wrap_calls()
        _wrap_optimizers()


@functools.cache
def _wrap_calls() -> None:
    from dspy.clients import execution

    execution.execute = _counted(replayed(execution.execute))
    execution.aexecute = _counted_async(replayed_async(execution.aexecute))
    execution._store = _timed(execution._store)


@functools.cache
def _wrap_optimizers() -> None:
    from dspy.teleprompt import Teleprompter
    from dspy.utils.parallelizer import ParallelExecutor

    def wrap_compile(cls: Any) -> None:
        if "compile" in vars(cls):
            _divert(cls, "compile", "on_compile", cls)
        for subclass in cls.__subclasses__():
            if subclass not in seen:
                seen.add(subclass)
                wrap_compile(subclass)

    def init_subclass(cls: type, /, **kwargs: Any) -> None:
        dspy_init_subclass(cls, **kwargs)
        wrap_compile(cls)

    seen: set[type] = set()
    dspy_init_subclass = Teleprompter.__init_subclass__.__func__
    Teleprompter.__init_subclass__ = classmethod(init_subclass)
    wrap_compile(Teleprompter)
    _divert(dspy.Evaluate, "__call__", "on_evaluate")
    _divert(dspy.Module, "__call__", "on_module")
    _divert(ParallelExecutor, "execute", "on_parallel")


def _divert(cls: type, method: str, handler: str, *extra: Any) -> None:
    def divert(original: Call) -> Call:
        @functools.wraps(original)
        def diverted(*args: Any, **kwargs: Any) -> Any:
            scope = current_scope()
            return getattr(scope, handler)(original, *extra, *args, **kwargs) if scope else original(*args, **kwargs)

        return diverted

    # `mlflow.dspy.autolog` keeps the method that it patched under the second name, and puts it back when switched off.
    for name in (method, f"_gorilla_original_{method}"):
        if name in vars(cls):
            setattr(cls, name, divert(getattr(cls, name)))


@contextmanager
def _attempting() -> Iterator[None]:
    _call_started.set(time.perf_counter())
    try:
        yield
    except BaseException as error:
        _count(error)
        raise


def _counted(execute: Call) -> Call:
    @functools.wraps(execute)
    def counted(lm: Any, call: Any) -> Any:
        with _attempting():
            result = execute(lm, call)
        _count(result)
        return result

    return counted


def _counted_async(execute: Call) -> Call:
    @functools.wraps(execute)
    async def counted(lm: Any, call: Any) -> Any:
        with _attempting():
            result = await execute(lm, call)
        _count(result)
        return result

    return counted


def _timed(store: Call) -> Call:
    """Have DSPy's cache keep how long each call took, so that a later hit isn't mistaken for a fast answer."""

    @functools.wraps(store)
    def timed(lm: Any, call: Any, result: Any) -> None:
        if call.cache and (started := _call_started.get(None)):
            details = {**result.cost_details, SECONDS: time.perf_counter() - started}
            result = dataclasses.replace(result, cost_details=details)
        store(lm, call, result)

    return timed


def _count(result: Any) -> None:
    scope = current_scope()
    if scope is None or scope.meter is None:
        return
    if isinstance(result, BaseException):
        scope.meter.add(Usage(failed_calls=1), result)
        return
    # A cache hit reports no usage of its own, but its responses still carry the original counts.
    read = sum(response.usage.input_tokens or 0 for response in result.responses)
    written = sum(response.usage.output_tokens or 0 for response in result.responses)
    calls = len(result.responses)
    if result.cache_hit:
        seconds = result.cost_details.get(SECONDS)
        timing = {"untimed_calls": calls} if seconds is None else {"cached_seconds": seconds}
        scope.meter.add(Usage(cached_calls=calls, cached_tokens=read + written, **timing))
    else:
        scope.meter.add(Usage(calls, read, written, result.cost or 0.0, calls * (result.cost is None)))
