"""`tracking verify`: a run against its own artifacts."""

import click

from tracking.cli.options import emit, json_option, open_tracker, store_options
from tracking.config.command_line import HELP, named_metric


@click.command()
@click.argument("run")
@click.option("--metric", help=f"{HELP} With it, every row is also scored again.")
@store_options
@json_option
def verify(run: str, metric: str | None, experiment: str | None, uri: str | None, as_json: bool) -> None:
    """Recompute a run's hashes and scores from its artifacts. Exits 1 if they disagree."""
    tracker = open_tracker(experiment, uri, run)
    with named_metric(metric) as scorer:
        verification = tracker.verify(run, scorer)
    emit(verification, as_json)
    if not verification.passed:
        click.get_current_context().exit(1)
