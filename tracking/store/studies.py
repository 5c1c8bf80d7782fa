"""What a search adds to runs beside their records: plots, the Pareto front, and a new parent."""

from collections.abc import Mapping

from mlflow.entities import RunTag

from tracking.store.experiment import Experiment
from tracking.store.runs import ID_TAG, Run


def annotate(experiment: Experiment, run: Run, tags: Mapping[str, str], files: Mapping[str, bytes] = {}) -> None:
    """A run that is not in the store is passed over."""
    connection, client = experiment.connection, experiment.connection.client
    with connection.errors("write to"):
        if run.stored:
            found = [client.get_run(run.run_id)]
        else:
            found = client.search_runs([experiment.id], f"tags.`{ID_TAG}` = '{run.id}'")
        for stored in found:
            client.log_batch(stored.info.run_id, tags=[RunTag(*item) for item in tags.items()], synchronous=True)
            if files:
                connection.upload(stored.info.artifact_uri, files)


def adopt(experiment: Experiment, run: Run, parent: Run) -> None:
    annotate(experiment, run, {"mlflow.parentRunId": parent.run_id})


def mark_pareto(experiment: Experiment, run: Run, on_front: bool) -> None:
    annotate(experiment, run, {"tracking.pareto": str(on_front).lower()})
