"""`tracking audit`: findings on bare files, or on an experiment."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import click

from tracking.cli.options import F, emit, json_option, open_tracker, store_options
from tracking.core.errors import ConfigError
from tracking.core.findings import EXAMPLES, failing_kinds
from tracking.core.near import THRESHOLD


def _names(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> list[str] | None:
    return [name.strip() for text in given for name in text.split(",") if name.strip()] if given else None


def _names_option(flag: str, text: str) -> Callable[[F], F]:
    return click.option(flag, multiple=True, callback=_names, metavar="A,B", help=text)


@click.command()
@click.option("--train", metavar="FILE", help="The training rows: CSV, TSV, JSON, JSON Lines, Parquet or xlsx.")
@click.option("--val", metavar="FILE", help="The validation rows.")
@click.option("--test", metavar="FILE", help="The test rows.")
@_names_option("--inputs", "The columns that the program reads.")
@_names_option("--labels", "The columns with the right answers. By default all others, except ids.")
@_names_option("--key", "The columns that identify a row. By default the inputs.")
@click.option("--group-by", metavar="COLUMN", help="A column whose values should each stay in one split.")
@click.option("--match", type=click.Choice(["folded", "exact"]), help="With exact, case and spaces count.")
@click.option("--threshold", type=float, help=f"The similarity from which rows are near. By default {THRESHOLD}.")
@click.option("--examples", type=int, help=f"How many examples a finding shows. By default {EXAMPLES}.")
@click.option("--write-clean", metavar="DIR", help="Write the splits there, without the leaks that fail the audit.")
@_names_option("--fail-on", "Also exit 1 on these findings: a kind such as near, or a severity such as warning.")
@store_options
@json_option
def audit(experiment: str | None, uri: str | None, fail_on: list[str] | None, as_json: bool, **options: Any) -> None:
    """Find leaks and other flaws in data files, or in an experiment.

    Give two or three of --train, --val and --test to audit files; that needs no store. Without them, the experiment is
    audited. Exits 1 when splits have rows in common.
    """
    failing = failing_kinds(fail_on or ())
    given = {name: value for name, value in options.items() if value is not None}
    if given.keys() & {"train", "val", "test"}:
        from tracking.auditing import files

        report = files.audit(**given, fail_on=failing)
    elif given:
        flag = "--" + next(iter(given)).replace("_", "-")
        raise ConfigError(f"{flag} applies to files. Name them with --train, --val and --test, or leave it out.")
    else:
        report = replace(open_tracker(experiment, uri).audit(), fail_on=failing)
    emit(report, as_json)
    if not report.passed:
        click.get_current_context().exit(1)
