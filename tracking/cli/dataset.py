"""`tracking dataset`: a registered dataset's splits."""

import click

from tracking.cli.options import emit, json_option, open_tracker, store_options


@click.command()
@click.argument("name")
@click.option("--version", type=int, help="By default the newest.")
@store_options
@json_option
def dataset(name: str, version: int | None, experiment: str | None, uri: str | None, as_json: bool) -> None:
    """Show a registered dataset's splits and hashes."""
    emit(open_tracker(experiment, uri).dataset(name, version), as_json)
