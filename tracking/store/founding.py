"""Agreeing on the ledger's first run, among processes that may start at once and die at any moment."""

import random
import time
from typing import Any

from mlflow.entities import ViewType
from mlflow.exceptions import MlflowException

from tracking.store.connection import PROMPTLY, Connection
from tracking.store.queries import params_of

ROOT_TAG = "tracking.root"
_VERDICT = "root"
_FOUNDER_SECONDS = 2.0


def claim(connection: Connection, run_id: str, key: str, value: str) -> str:
    """Set a param unless it is set, and give what it holds. MLflow lets exactly one writer set it."""
    with connection.errors("write to", PROMPTLY):  # The guard may be waiting behind it.
        try:
            connection.client.log_param(run_id, key, value, synchronous=True)
        except MlflowException:
            # Either someone else holds the key, or our write landed and its reply was lost.
            params = params_of(connection, run_id)
            if params is None or key not in params.values:
                raise
            return params.values[key]
    return value


def new_page(connection: Connection, experiment_id: str, tags: dict[str, str] | None = None) -> str:
    """A page counts only once it is claimed, so a spare one from a lost reply does no harm."""
    client = connection.client
    run_id = connection.persist(lambda: client.create_run(experiment_id, tags=tags, run_name="ledger")).info.run_id
    connection.persist(lambda: client.update_run(run_id, "FINISHED"))
    return run_id


def root_of(connection: Connection, experiment: Any, *, created: bool) -> str:
    """The ledger's first run. Whoever created the experiment has a head start, so that there is seldom a contest."""
    deadline = time.monotonic() + (0 if created else _FOUNDER_SECONDS)
    with connection.errors("open"):
        while ROOT_TAG not in experiment.tags:
            if time.monotonic() >= deadline and (root := _elect(connection, experiment.experiment_id)):
                connection.tag_experiment(experiment.experiment_id, ROOT_TAG, root)
                return root
            time.sleep(random.SystemRandom().uniform(0.05, 0.3))
            experiment = connection.client.get_experiment(experiment.experiment_id)
    return experiment.tags[ROOT_TAG]


def _elect(connection: Connection, experiment_id: str) -> str | None:
    """Stand with a new run, vote all others down, and then vote for it. Only the first vote on a run counts.

    Of two candidates the later one sees the earlier, and so either votes it down or finds it elected.
    """
    own = new_page(connection, experiment_id, {ROOT_TAG: "candidate"})
    where = f"tags.`{ROOT_TAG}` = 'candidate'"
    for run in connection.client.search_runs([experiment_id], where, ViewType.ALL):
        other = run.info.run_id
        if other != own and (run.data.params.get(_VERDICT) or claim(connection, other, _VERDICT, "no")) == "yes":
            return other
    return own if claim(connection, own, _VERDICT, "yes") == "yes" else None
