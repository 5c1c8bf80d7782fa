"""`tracking report`: one HTML file to share."""

from pathlib import Path

import click

from tracking.cli.options import emit, json_option, open_tracker, store_options


@click.command()
@click.argument("run", required=False)
@click.option("--against", metavar="RUN", help="What to compare with. By default a baseline or an earlier run.")
@click.option(
    "--output", "-o", type=click.Path(dir_okay=False, path_type=Path), default="report.html", show_default=True
)
@store_options
@json_option
def report(
    run: str | None, against: str | None, output: Path, experiment: str | None, uri: str | None, as_json: bool
) -> None:
    """Write a self-contained HTML report on a run or a baseline, by default the newest run."""
    emit(open_tracker(experiment, uri, run).report(run, against=against, path=output), as_json)
