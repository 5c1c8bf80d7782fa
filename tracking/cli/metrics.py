"""`tracking metrics`: the metric versions, or the difference between two."""

import click

from tracking.cli.options import emit, json_option, open_tracker, store_options


@click.command()
@click.argument("versions", nargs=-1, metavar="[OLD NEW]")
@store_options
@json_option
def metrics(versions: tuple[str, ...], experiment: str | None, uri: str | None, as_json: bool) -> None:
    """List the metric versions, or show what changed between two.

    Name a version in full, by its label, or by the start of its fingerprint.
    """
    from tracking.baselines import versions as known

    if len(versions) not in (0, 2):
        raise click.UsageError("Name two versions to see their difference, or none to list them.")
    opened = open_tracker(experiment, uri).experiment
    emit(known.metric_diff(opened, *versions) if versions else known.metrics(opened), as_json)
