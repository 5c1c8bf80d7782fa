"""An optimization's trials in brief, at one download each."""

import json
from typing import NamedTuple

from tracking.core.records import Summary
from tracking.core.results import Result
from tracking.store.connection import Connection


class Brief(NamedTuple):
    run_id: str
    summary: Summary
    dataset_hash: str | None
    metric_version: str | None

    @classmethod
    def of(cls, run: Result) -> "Brief":
        return cls(run.run_id, run.summary, run.dataset and run.dataset.hash, run.metric and run.metric.version)


def read_trials(connection: Connection, parent: Result) -> list[Brief]:
    """The trials that an optimization lists, in its order."""
    with connection.errors("read"):
        home = connection.client.get_run(parent.run_id).info.experiment_id
        where = f"tags.`mlflow.parentRunId` = '{parent.run_id}' AND metrics.rows >= 0"
        runs = {run.info.run_id: run for run in connection.client.search_runs([home], where, max_results=50_000)}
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
