"""An optimization's trials in brief, at one download each."""

import json
from typing import NamedTuple

from tracking.core.records import Summary
from tracking.core.results import Result
from tracking.store.experiment import Experiment


class Brief(NamedTuple):
    run_id: str
    summary: Summary
    dataset_hash: str | None
    metric_version: str | None

    @classmethod
    def of(cls, run: Result) -> "Brief":
        digest, version = run.dataset.hash if run.dataset else None, run.metric.version if run.metric else None
        return cls(run.run_id, run.summary, digest, version)


def read_trials(experiment: Experiment, parent: Result) -> list[Brief]:
    """The trials that an optimization lists, in its order."""
    connection = experiment.connection
    with connection.errors("read"):
        where = f"tags.`mlflow.parentRunId` = '{parent.run_id}' AND attributes.status != 'RUNNING'"
        runs = {
            run.info.run_id: run for run in connection.client.search_runs([experiment.id], where, max_results=50_000)
        }
    listed = parent.summary.optimization.trials if parent.summary.optimization else ()
    return [
        Brief(
            run.info.run_id,
            Summary.model_validate(json.loads(connection.download(run.info.artifact_uri, "summary.json"))),
            run.data.params.get("dataset.hash"),
            run.data.params.get("metric.version"),
        )
        for trial in listed
        if (run := runs.get(trial.run_id))
    ]
