"""`tracking sync`."""

import dataclasses
import json

import click

from tracking.cli.options import json_option, uri_option


@click.command()
@uri_option
@click.option("--discard", is_flag=True, help="Delete the runs that the store refuses. An outage deletes nothing.")
@json_option
def sync(uri: str | None, discard: bool, as_json: bool) -> None:
    """Deliver the runs that wait on this machine, and end dead ones.

    Exits with 1 if the store refuses any.
    """
    from tracking.store.experiment import sync_store

    report = sync_store(uri, discard=discard)
    click.echo(json.dumps(dataclasses.asdict(report), indent=2) if as_json else str(report))
    if report.problems:
        raise SystemExit(1)
