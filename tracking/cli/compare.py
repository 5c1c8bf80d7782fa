"""`tracking compare`: runs or baselines, row by row."""

import click

from tracking.cli.options import emit, json_option, open_tracker, store_options
from tracking.config.command_line import HELP, named_metric


@click.command()
@click.argument("runs", nargs=-1, required=True, metavar="A B [MORE]...")
@click.option("--metric", help=f"{HELP} Runs of other versions are re-scored with it.")
@store_options
@json_option
def compare(runs: tuple[str, ...], metric: str | None, experiment: str | None, uri: str | None, as_json: bool) -> None:
    """Compare B with A, or each of several runs with the first.

    Each is a run id, a baseline's name or an exported baseline's file. The verdict doesn't change the exit status; use
    `tracking gate` for that.
    """
    tracker = open_tracker(experiment, uri, runs[-1])
    with named_metric(metric) as scorer:
        comparison = tracker.compare(*runs, metric=scorer)
    emit(comparison, as_json)
