"""`tracking show`: one run, with its evidence."""

import json

import click

from tracking.cli.options import json_option, open_tracker, store_options


@click.command()
@click.argument("run")
@click.option("--rows", type=click.Choice(["failed", "all"]), help="Also list these rows.")
@store_options
@json_option
def show(run: str, rows: str | None, experiment: str | None, uri: str | None, as_json: bool) -> None:
    """Show a run, given its id or the start of it."""
    from tracking.core.documents import to_text
    from tracking.core.views import rows_view

    result = open_tracker(experiment, uri, run).result(run)
    listed = None if rows is None else result.failures if rows == "failed" else result.rows
    if as_json:
        more = {} if listed is None else {"rows": listed.to_json()}
        click.echo(json.dumps(result.to_json() | more, indent=2, allow_nan=False))
    else:
        click.echo(to_text([*result.blocks(), *([] if listed is None else rows_view(listed, len(listed)))]))
