"""State of ours that follows a call into DSPy's worker threads, where a ContextVar would not."""

import contextlib
from collections.abc import Iterator
from typing import Any

from dspy.dsp.utils import dotdict
from dspy.dsp.utils.settings import thread_local_overrides


@contextlib.contextmanager
def overriding(name: str, value: Any) -> Iterator[None]:
    """Set one of `dspy.settings`. `dspy.context` would freeze all the others too, hiding a `dspy.configure` inside."""
    token = thread_local_overrides.set(dotdict({**thread_local_overrides.get(), name: value}))
    try:
        yield
    finally:
        thread_local_overrides.reset(token)
