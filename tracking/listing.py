"""Listing an experiment's runs."""

from tracking.core.errors import ConfigError, MetricVersionWarning, suggest, warn
from tracking.core.listings import Runs
from tracking.core.results import Result
from tracking.store.experiment import Experiment

KINDS = ("evaluation", "optimization", "trial")


def list_runs(experiment: Experiment, kind: str | None, parent: Result | str | None, limit: int | None) -> Runs:
    if kind not in (None, *KINDS):
        raise ConfigError(f"{kind!r} is no kind of run. {suggest(str(kind), KINDS)}")
    if limit is not None and (type(limit) is not int or limit < 1):
        raise ConfigError(f"limit is {limit!r}. Use a whole number, 1 or more.")
    tags = {"tracking.kind": kind} if kind else {}
    if parent is not None:
        tags["mlflow.parentRunId"] = experiment.result(parent).run_id
    runs = Runs(experiment.reader.outlines([experiment.id], tags, limit))
    versions = sorted({f"{run.metric_name} {run.metric_version}" for run in runs if run.score is not None})
    if len(versions) > 1:
        warn(
            f"These runs were scored by different metric versions ({', '.join(versions)}), so their scores can't be "
            "ranked together. `tracking rescore` brings a run to the current metric.",
            MetricVersionWarning,
        )
    return runs
