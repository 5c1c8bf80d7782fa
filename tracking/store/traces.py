"""Linking the traces of `mlflow.dspy.autolog` to our runs."""

import contextlib
import functools
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

from tracking.core.records import Record
from tracking.store.writer import Run, Writer

Link = Callable[[], AbstractContextManager[Any]]


def trace_link(writer: Writer, run: Run, record: Record) -> Link:
    """What to enter on each thread that calls the program. Only while tracing does the caller wait for the run's id."""
    import dspy

    if not any(type(callback).__module__.startswith("mlflow.") for callback in dspy.settings.callbacks):
        return contextlib.nullcontext
    import mlflow.tracing
    from mlflow.tracing.constant import TraceMetadataKey
    from mlflow.tracing.provider import is_tracing_enabled

    if not is_tracing_enabled():  # MLflow's default while an optimizer compiles.
        return contextlib.nullcontext
    if not run.run_id:
        writer.wait(run)
    if not run.run_id:
        writer.begin(run, record)
        writer.wait(run)
    return functools.partial(mlflow.tracing.context, metadata={TraceMetadataKey.SOURCE_RUN: run.run_id})
