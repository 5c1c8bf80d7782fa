"""A metric that is named on the command line."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Any

from tracking.config.document import Document, Key
from tracking.config.imports import Importer
from tracking.core.errors import ConfigError, TrackingError
from tracking.core.secrets import scrub

HELP = "The metric: file.py:name, package.module:name, or an experiment's YAML file."


class _Arguments(Document):
    """A document without a file, whose paths are relative to the working directory."""

    def __init__(self) -> None:
        self.folder = Path.cwd()

    def line(self, key: Key) -> None:
        return None


@contextmanager
def named_metric(reference: str | None) -> Iterator[Callable[..., Any] | None]:
    """Use the metric inside the block. What the user's code prints there goes to stderr, as stdout is for results."""
    with redirect_stdout(sys.stderr):
        if reference is None:
            yield None
        elif reference.lower().endswith((".yaml", ".yml")):
            from tracking.config.loading import load_job

            with load_job(reference) as job, job.configured():  # A judge may borrow the file's model and adapter.
                yield job.metric
        else:
            with Importer(_Arguments()) as importer:
                try:
                    metric = importer.find(reference, ())
                except Exception as error:
                    cause = error if isinstance(error, TrackingError) else f"{type(error).__name__}: {error}"
                    raise ConfigError(scrub(f"Can't load the metric {reference}. {cause}")) from error
                yield metric
