"""`tracking baseline`: name runs, see their history, and carry them in files."""

import click

from tracking.cli.options import emit, json_option, open_tracker, store_options, uri_option
from tracking.core.documents import printable


@click.group()
def baseline() -> None:
    """Set, list, export and import named baselines."""


@baseline.command("set")
@click.argument("name")
@click.argument("run")
@click.option("--note", default="", help="Why it moved. The history shows it.")
@store_options
@json_option
def set_(name: str, run: str, note: str, experiment: str | None, uri: str | None, as_json: bool) -> None:
    """Move the baseline NAME to a run."""
    result = open_tracker(experiment, uri, run).set_baseline(name, run, note=note)
    click.echo(printable(f"The baseline {name!r} is now the run {result.run_id}."), err=True)
    emit(result, as_json)


@baseline.command("list")
@store_options
@json_option
def list_(experiment: str | None, uri: str | None, as_json: bool) -> None:
    """List the baselines in force."""
    emit(open_tracker(experiment, uri).baselines(), as_json)


@baseline.command()
@click.argument("name", required=False)
@store_options
@json_option
def history(name: str | None, experiment: str | None, uri: str | None, as_json: bool) -> None:
    """Show who moved a baseline and when, and its programs under each metric version."""
    emit(open_tracker(experiment, uri).baseline_history(name), as_json)


@baseline.command()
@click.argument("name")
@click.argument("file")
@store_options
def export(name: str, file: str, experiment: str | None, uri: str | None) -> None:
    """Write a baseline to one .json file, with its rows, predictions and prompts."""
    path = open_tracker(experiment, uri).export_baseline(name, file)
    click.echo(printable(f"Wrote {path}."), err=True)


@baseline.command("import")
@click.argument("file")
@click.option("--name", help="By default the name that it was exported with.")
@click.option("--experiment", "-e", required=True, envvar="MLFLOW_EXPERIMENT_NAME", help="It is created if need be.")
@uri_option
@json_option
def import_(file: str, name: str | None, experiment: str, uri: str | None, as_json: bool) -> None:
    """Log an exported baseline here, with what the guard knew."""
    from tracking.tracker import Tracker

    emit(Tracker(experiment, uri).import_baseline(file, name), as_json)
