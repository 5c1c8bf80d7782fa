"""`tracking gate`: pass or fail a run for release."""

from collections.abc import Callable
from typing import Any

import click

from tracking.cli.options import F, emit, json_option, open_tracker, store_options
from tracking.config.command_line import HELP, named_metric


def _limits(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> dict[str, float]:
    parts = [text.rpartition("=") for text in given]
    if not all(name for name, _, _ in parts):
        raise click.BadParameter("Write AXIS=NUMBER.")
    return {name: click.FLOAT.convert(value, option, context) for name, _, value in parts}


def _axis_option(flag: str, name: str, text: str) -> Callable[[F], F]:
    return click.option(flag, name, multiple=True, callback=_limits, metavar="AXIS=NUMBER", help=f"{text} Repeatable.")


@click.command()
@click.argument("run")
@click.option("--baseline", help="A baseline's name, an exported baseline's file, or a run id.")
@click.option("--metric", help=f"{HELP} A baseline of another version is re-scored with it.")
@click.option("--min-score", type=float, help="The lowest score that passes.")
@_axis_option("--min-axis", "min_axes", "The lowest value that passes.")
@_axis_option("--max-axis", "max_axes", "The highest value that passes.")
@click.option("--max-drop", type=float, default=0.05, show_default=True, help="The largest drop that passes, or inf.")
@click.option("--may-drop", multiple=True, metavar="AXIS", help="An axis that may get worse. Repeatable.")
@click.option("--markdown", is_flag=True, help="Print Markdown, for a CI summary.")
@store_options
@json_option
def gate(
    run: str, metric: str | None, markdown: bool, experiment: str | None, uri: str | None, as_json: bool, **limits: Any
) -> None:
    """Exit 1 unless a run may be released.

    It fails if it is incomplete, on training rows, incomparable with the baseline, outside a limit, or worse.
    """
    if markdown and as_json:
        raise click.UsageError("Choose one of --markdown and --json.")
    tracker = open_tracker(experiment, uri, run)
    with named_metric(metric) as scorer:
        outcome = tracker.gate(run, metric=scorer, **limits)
    emit(outcome.to_markdown() if markdown else outcome, as_json)
    if not outcome.passed:
        click.get_current_context().exit(1)
