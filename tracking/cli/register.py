"""`tracking register`: register a dataset from files."""

from typing import Any

import click

from tracking.cli.options import emit, json_option, uri_option


def _names(context: click.Context, parameter: click.Parameter, text: str | None) -> list[str] | None:
    return [name.strip() for name in text.split(",")] if text else None


def _fractions(context: click.Context, parameter: click.Parameter, text: str | None) -> list[float] | None:
    return [click.FLOAT.convert(part, parameter, context) for part in text.split(",")] if text else None


@click.command()
@click.argument("name")
@click.option("--experiment", "-e", required=True, envvar="MLFLOW_EXPERIMENT_NAME")
@click.option("--train", metavar="FILE")
@click.option("--val", metavar="FILE")
@click.option("--test", metavar="FILE")
@click.option("--rows", metavar="FILE", help="Rows to be split by --fractions.")
@click.option("--inputs", required=True, callback=_names, metavar="A,B", help="The input fields.")
@click.option("--type", "types", multiple=True, metavar="FIELD=TYPE", help="int, float, bool or json. Repeatable.")
@click.option("--key", callback=_names, metavar="A,B", help="The fields that identify a row.")
@click.option("--match", type=click.Choice(["folded", "exact"]), default="folded")
@click.option("--on-overlap", type=click.Choice(["refuse", "drop"]), default="refuse")
@click.option("--fractions", callback=_fractions, metavar="TRAIN,VAL,TEST")
@click.option("--group-by", metavar="FIELD")
@click.option("--stratify", metavar="FIELD")
@click.option("--seed", type=int, default=0)
@click.option("--test-budget", type=int, help="How many evaluations may use the test split.")
@uri_option
@json_option
def register(
    name: str, experiment: str, uri: str | None, types: tuple[str, ...], as_json: bool, **options: Any
) -> None:
    """Register a dataset from files."""
    from tracking.tracker import Tracker

    kinds = {field: kind for field, _, kind in (text.partition("=") for text in types)}
    emit(Tracker(experiment, uri).register(name, types=kinds, **options), as_json)
