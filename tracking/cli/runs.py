"""`tracking runs`: list an experiment's runs."""

import click

from tracking.cli.options import emit, json_option, open_tracker, store_options


@click.command()
@click.option("--kind", type=click.Choice(["evaluation", "optimization", "trial"]), help="Only runs of this kind.")
@click.option("--parent", metavar="RUN", help="Only the trials of this optimization.")
@click.option("--limit", type=click.IntRange(1), help="Only the newest.")
@store_options
@json_option
def runs(
    kind: str | None, parent: str | None, limit: int | None, experiment: str | None, uri: str | None, as_json: bool
) -> None:
    """List runs, newest first."""
    emit(open_tracker(experiment, uri, parent).runs(kind, parent=parent, limit=limit), as_json)
