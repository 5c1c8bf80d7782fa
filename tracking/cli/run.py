"""`tracking run`: the job that a YAML file declares."""

import json
import sys
from contextlib import redirect_stdout
from pathlib import Path

import click


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--set", "overrides", multiple=True, metavar="KEY=VALUE", help="Replace a value of the file. Repeatable.")
@click.option("--uri", help="The MLflow store. By default the file's, else MLFLOW_TRACKING_URI, else ./mlflow.db.")
@click.option("--resume", is_flag=True, help="Finish an interrupted job, reusing the rows that it paid for.")
@click.option("--save", type=click.Path(dir_okay=False, path_type=Path), help="A .json file for the optimized program.")
@click.option("--json", "as_json", is_flag=True, help="Print the results as JSON.")
def run(
    file: Path, overrides: tuple[str, ...], uri: str | None, resume: bool, save: Path | None, as_json: bool
) -> None:
    """Evaluate, optimize and compare, as a YAML file declares."""
    from tracking.config.loading import load_job

    # Optimizers and the user's own code print as they go, and stdout is for results.
    with redirect_stdout(sys.stderr), load_job(file, overrides) as job:
        outcome = job.run(uri, resume=resume, save=save)
    if as_json:
        click.echo(json.dumps(outcome.to_json(), indent=2, allow_nan=False))
        click.echo(outcome.blocks()[-1], err=True)
    else:
        click.echo(str(outcome))
