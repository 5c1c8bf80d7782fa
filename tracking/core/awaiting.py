"""Running async programs and metrics from ordinary threads."""

import asyncio
import functools
import inspect
import threading
from collections.abc import Awaitable
from typing import Any

_starting = threading.Lock()


def resolve(value: Any) -> Any:
    """`value`, or its result where it is awaitable. DSPy's context goes along."""
    if not inspect.isawaitable(value):
        return value
    with _starting:
        loop = _loop()
    return asyncio.run_coroutine_threadsafe(_wait(value), loop).result()


async def _wait(value: Awaitable[Any]) -> Any:
    return await value


@functools.cache
def _loop() -> asyncio.AbstractEventLoop:
    # One loop serves all rows, since async clients and semaphores stay bound to the loop that first used them.
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="tracking-async", daemon=True).start()
    return loop
