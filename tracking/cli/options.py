"""What the commands share: choosing an experiment, and printing a result."""

import json
import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import click

from tracking.core.errors import ConfigError, NotFoundError

if TYPE_CHECKING:
    from tracking.tracker import Tracker

F = TypeVar("F", bound=Callable[..., Any])

uri_option = click.option("--uri", help="The MLflow store. By default MLFLOW_TRACKING_URI, else ./mlflow.db.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def store_options(command: F) -> F:
    """Adds the arguments `experiment` and `uri`."""
    experiment = click.option(
        "--experiment",
        "-e",
        envvar="MLFLOW_EXPERIMENT_NAME",
        help="By default MLFLOW_EXPERIMENT_NAME, else the store's only tracked experiment.",
    )
    return experiment(uri_option(command))


def open_tracker(experiment: str | None, uri: str | None, run: str | None = None) -> "Tracker":
    """An experiment that exists. Without its name, that of `run` is taken, or else the only one."""
    from tracking.store.connection import Connection
    from tracking.store.experiment import tracked
    from tracking.store.reader import Reader
    from tracking.tracker import Tracker

    if experiment is None:
        connection = Connection(uri, create=False)
        found = tracked(connection)
        if not found:
            raise NotFoundError("This store has no tracked experiment. Name another with --uri.")
        if run and len(found) > 1 and re.fullmatch("[0-9a-f]{4,32}", run):
            home = Reader(connection).experiment_of(run, list(found.values()))
            found = {name: known for name, known in found.items() if known == home} or found
        if len(found) > 1:
            raise ConfigError(f"Choose an experiment with --experiment: {', '.join(map(repr, sorted(found)))}.")
        [experiment] = found
    return Tracker(experiment, uri, create=False)


def emit(result: Any, as_json: bool) -> None:
    """Print something that has `to_json` and prints well."""
    click.echo(json.dumps(result.to_json(), indent=2, allow_nan=False) if as_json else str(result))
