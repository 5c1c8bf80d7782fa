"""Runs that outlive the process that began them: a search's parent, and the trials of a worker that died."""

from collections.abc import Mapping

from mlflow.entities import RunTag

from tracking.core.records import ProgramRecord
from tracking.store.experiment import Experiment
from tracking.store.writer import ID_TAG, Run

PARETO_TAG = "tracking.pareto"


def attach(experiment: Experiment, run: Run) -> ProgramRecord | None:
    """Find a run by our id, if it was created. Gives the program that its params name, as those can't be changed."""
    with experiment.connection.errors("read"):
        found = experiment.connection.client.search_runs([experiment.id], f"tags.`{ID_TAG}` = '{run.id}'")
    if not found:
        return None
    run.run_id, run.artifact_uri, params = found[0].info.run_id, found[0].info.artifact_uri, found[0].data.params
    return ProgramRecord(name=params["program.name"], hash=params["program.hash"]) if "program.hash" in params else None


def annotate(experiment: Experiment, run_id: str, tags: Mapping[str, str], files: Mapping[str, bytes] = {}) -> None:
    connection = experiment.connection
    with connection.errors("write to"):
        connection.client.log_batch(run_id, tags=[RunTag(*item) for item in tags.items()], synchronous=True)
        if files:
            connection.upload(connection.client.get_run(run_id).info.artifact_uri, files)


def adopt(experiment: Experiment, our_id: str, parent_run_id: str) -> None:
    """Move a run, if it was created, under another parent."""
    attach(experiment, run := Run(experiment.id, id=our_id))
    if run.run_id:
        annotate(experiment, run.run_id, {"mlflow.parentRunId": parent_run_id})
