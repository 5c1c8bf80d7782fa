"""`tracking retire`: withdraw a mistaken registration."""

import click

from tracking.cli.options import open_tracker, store_options


@click.command()
@click.argument("name")
@click.option("--reason", required=True, help="It goes into the audit.")
@click.option("--version", type=int, help="By default every version.")
@store_options
def retire(name: str, reason: str, version: int | None, experiment: str | None, uri: str | None) -> None:
    """Withdraw a mistaken registration."""
    open_tracker(experiment, uri).retire(name, reason, version)
    click.echo(f"Retired {name!r}. What programs learned from it stays on record.")
