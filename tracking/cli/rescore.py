"""`tracking rescore`: stored predictions under another metric."""

import click

from tracking.cli.options import emit, json_option, open_tracker, store_options
from tracking.config.command_line import HELP, named_metric
from tracking.core.documents import Displayable


@click.command()
@click.argument("run", required=False)
@click.option("--metric", required=True, help=HELP)
@click.option("--baselines", is_flag=True, help="Every program that has been a baseline, or has held the name RUN.")
@click.option("--trials", is_flag=True, help="Every trial of the optimization RUN, or of those behind the baselines.")
@click.option("--failure-score", type=float, help="The score of a row on which the program failed.")
@click.option("--num-threads", type=click.IntRange(1))
@store_options
@json_option
def rescore(
    run: str | None,
    metric: str,
    baselines: bool,
    trials: bool,
    failure_score: float | None,
    num_threads: int | None,
    experiment: str | None,
    uri: str | None,
    as_json: bool,
) -> None:
    """Score stored predictions with another metric, without calling the program."""
    from tracking.store.links import where_to_see

    if run is None and not baselines:
        raise click.UsageError("Name a run or a baseline, or pass --baselines.")
    if failure_score is not None and (baselines or trials):
        raise click.UsageError("--failure-score applies to one run, and not to --baselines or --trials.")
    tracker = open_tracker(experiment, uri, None if baselines else run)
    shown: Displayable
    with named_metric(metric) as scorer:
        assert scorer is not None
        if run is None or baselines:
            shown, logged = tracker.rescore_baselines(scorer, run, trials=trials, num_threads=num_threads), None
        elif trials:
            shown = ranked = tracker.rescore_trials(run, scorer, num_threads=num_threads)
            logged = ranked.result.run_id
        else:
            shown = result = tracker.rescore(run, scorer, failure_score=failure_score, num_threads=num_threads)
            logged = result.run_id
    emit(shown, as_json)
    click.echo(where_to_see(tracker.experiment, logged), err=True)
