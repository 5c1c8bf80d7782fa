"""`tracking run`: the job that a YAML file declares."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING

import click

from tracking.cli.options import emit, json_option
from tracking.core.errors import ConfigError, TrackingError
from tracking.core.failures import RowError

if TYPE_CHECKING:
    from tracking.config.job import Job


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--set", "overrides", multiple=True, metavar="KEY=VALUE", help="Replace a value of the file. Repeatable.")
@click.option("--uri", help="The MLflow store. By default the file's, else MLFLOW_TRACKING_URI, else ./mlflow.db.")
@click.option("--resume", is_flag=True, help="Finish an interrupted job, reusing the rows that it paid for.")
@click.option("--save", type=click.Path(dir_okay=False, path_type=Path), help="A .json file for the optimized program.")
@click.option("--workers", type=click.IntRange(1), default=1, help="How many processes run a search's trials.")
@click.option("--assist", metavar="STUDY", hidden=True)
@json_option
def run(
    file: Path,
    overrides: tuple[str, ...],
    uri: str | None,
    resume: bool,
    save: Path | None,
    workers: int,
    assist: str | None,
    as_json: bool,
) -> None:
    """Evaluate, optimize or search, and compare, as a YAML file declares."""
    from tracking.config.crew import ENDED_SEARCH, Crew
    from tracking.config.loading import load_job

    arguments = [f"--uri={uri}"] * bool(uri) + [f"--set={override}" for override in overrides] + ["--", str(file)]
    # Optimizers and the user's own code print as they go, and stdout is for results.
    with redirect_stdout(sys.stderr), load_job(file, overrides) as job, _explained(job, file):
        if assist:
            sys.exit(ENDED_SEARCH if job.assist(uri, assist) else 0)
        outcome = job.run(uri, resume=resume, save=save, crew=Crew(workers - 1, arguments) if workers > 1 else None)
    emit(outcome, as_json)
    click.echo(outcome.where_to_see, err=True)


@contextmanager
def _explained(job: "Job", file: Path) -> Iterator[None]:
    """An optimizer's or a sampler's own exception would otherwise exit with the status of a leak."""
    from tracking.config.problems import explain

    try:
        yield
    except TrackingError:
        raise
    except Exception as error:
        advice = "\nFor the traceback, add --set evaluation.settings.provide_traceback=true."
        if job.settings.provide_traceback:
            advice = f"\n{RowError.of(error).traceback}"
        raise ConfigError(f"The job stopped on {explain(error, file.resolve().parent)}{advice}") from error
