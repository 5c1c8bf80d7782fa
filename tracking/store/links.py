"""Where to see a run in MLflow's UI."""

import os
import shlex
import urllib.parse
from pathlib import Path
from typing import TYPE_CHECKING

from tracking.core.documents import printable
from tracking.core.secrets import scrub
from tracking.store.saved_views import EVERYTHING

if TYPE_CHECKING:
    from tracking.store.experiment import Experiment


def server_address(uri: str) -> str | None:
    """The address of a store that is an MLflow server, without any user name and password."""
    parts = urllib.parse.urlsplit(uri)
    if parts.scheme not in ("http", "https"):
        return None
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path.rstrip('/')}"


def run_page(experiment_id: str, run_id: str) -> str:
    return f"#/experiments/{experiment_id}/runs/{run_id}?workflowType=machine_learning"


def view_page(experiment_id: str, view: str = EVERYTHING) -> str:
    # Without the workflow type, MLflow opens its tracing page.
    return f"#/experiments/{experiment_id}/runs?workflowType=machine_learning&viewStateShareKey={view}"


def where_to_see(experiment: "Experiment", run_id: str | None = None) -> str:
    """A line for the user: a link to this run or experiment, or the command that opens it. It calls nothing."""
    connection = experiment.connection
    if address := server_address(connection.uri):
        page = run_page(experiment.id, run_id) if run_id else view_page(experiment.id)
        return f"See it at {address}/{page}"
    words = ["tracking", "ui", *([run_id[:8]] if run_id else ["-e", experiment.name])]
    named = os.environ.get("MLFLOW_TRACKING_URI")
    if connection.uri != named and (named or connection.database != Path("mlflow.db").absolute()):
        words += ["--uri", scrub(connection.uri)]
    return printable(f"See it with: {shlex.join(words)}")
