"""Putting a letter into MLflow. Doing so twice, or after any part of it, gives the same run."""

import json
import subprocess
import weakref
from typing import Any

from mlflow.entities import Dataset, DatasetInput, InputTag, Metric, Param, RunStatus, RunTag, ViewType
from mlflow.exceptions import MlflowException

from tracking.core.errors import StoreError
from tracking.core.records import DatasetRecord
from tracking.store.connection import Connection
from tracking.store.entries import current_user
from tracking.store.queries import get_run
from tracking.store.registry import Registry
from tracking.store.runs import ID_TAG, Letter, Run
from tracking.store.saved_views import SavedViews


class Delivery:
    """For use on one thread."""

    def __init__(self, connection: Connection, registry: Registry) -> None:
        self._views = SavedViews(connection, registry)
        self._connection = connection
        self._client = connection.client
        self._names: weakref.WeakKeyDictionary[Run, str] = weakref.WeakKeyDictionary()
        self._in_doubt: weakref.WeakSet[Run] = weakref.WeakSet()

    def deliver(self, letter: Letter) -> None:
        note_git(letter.run.root)
        self._names[letter.run] = letter.name
        self._connection.persist(lambda: self._deliver(letter))
        self._views.delivered(letter.run.experiment, letter.run.run_id, letter.update.listing)

    def copies(self, experiment: str, our_id: str) -> list[Any]:
        """The stored runs with this id of ours, deleted ones included."""
        with self._connection.errors("read"):
            return self._client.search_runs([experiment], f"tags.`{ID_TAG}` = '{our_id}'", ViewType.ALL)

    def _deliver(self, letter: Letter) -> None:
        run, update = letter.run, letter.update
        tags, files = update.tags | self._views.colour(run.experiment, update.params), update.files
        if not self._locate(run):
            self._create(letter, tags)
            tags = {}
        for our_id in letter.mentions:
            other = run.root.relatives.get(our_id) or Run(run.experiment, id=our_id, begun=True)
            if self._locate(other):
                tags = {key: value.replace(our_id, other.run_id) for key, value in tags.items()}
                # Elsewhere in the summary our id stands for an optimization's lineage, and must stay.
                files = {
                    name: content.replace(f'run_id": "{our_id}'.encode(), f'run_id": "{other.run_id}'.encode())
                    for name, content in files.items()
                }
        with self._connection.uploading(run.artifact_uri, files):
            self._client.log_batch(
                run.run_id,
                [Metric(key, value, letter.ended, step) for key, value, step in update.metrics],
                [Param(*item) for item in update.params.items()],
                [RunTag(*item) for item in tags.items()],
                synchronous=True,
            )
            if update.dataset:
                self._log_input(run, update.dataset)
        if update.status:  # Last, so that FINISHED means complete.
            self._drop_twins(run)
            self._client._tracking_client.store.update_run_info(
                run.run_id, RunStatus.from_string(update.status), letter.ended, None
            )

    def _locate(self, run: Run) -> bool:
        """Fill in where the run is stored, if it is."""
        if run.stored and run.artifact_uri:
            return True
        if run.stored:
            found = get_run(self._connection, run.run_id)
        else:
            copies = self.copies(run.experiment, run.id) if run.begun else []
            found = max(copies, key=lambda copy: (copy.info.status != "RUNNING", len(copy.data.params)), default=None)
            if len(copies) > 1:
                self._in_doubt.add(run)
        if found:
            run.artifact_uri, run.run_id = found.info.artifact_uri, found.info.run_id
        return found is not None

    def _create(self, letter: Letter, tags: dict[str, str]) -> None:
        run = letter.run
        if not letter.opens or (run.parent and not self._locate(run.parent)):
            raise StoreError(f"The run {letter.name!r}, or its parent, was purged from the store before it ended.")
        tags = {**tags, **(run.root.git or {}), **run.tags, ID_TAG: run.id, "mlflow.user": current_user()}
        if run.parent:
            tags["mlflow.parentRunId"] = run.parent.run_id
            # A table that is sorted by score is flat, and there every optimization's trials have the same names.
            tags["tracking.optimization"] = f"{self._names.get(run.root, '')} {run.root.run_id[:8]}".strip()
        if run.begun:
            self._in_doubt.add(run)
        run.begun = True
        info = self._client.create_run(run.experiment, letter.started, tags, letter.name).info
        run.artifact_uri, run.run_id = info.artifact_uri, info.run_id

    def _drop_twins(self, run: Run) -> None:
        """A request that timed out may land after we have looked for its run, and made another."""
        for copy in self.copies(run.experiment, run.id) if run in self._in_doubt else ():
            if copy.info.run_id != run.run_id and copy.info.lifecycle_stage == "active" and not copy.data.params:
                self._client.delete_run(copy.info.run_id)

    def _log_input(self, run: Run, rows: DatasetRecord) -> None:
        source, profile = json.dumps({"tags": {}}), json.dumps({"num_rows": rows.size})
        dataset = Dataset(rows.name or "unregistered", rows.hash[:32], "code", source, profile=profile)
        inputs = [DatasetInput(dataset, [InputTag("mlflow.data.context", rows.split)])]
        try:
            self._client.log_inputs(run.run_id, inputs)
        except MlflowException:  # Two writers race on a dataset's first use; the loser finds it there now.
            self._client.log_inputs(run.run_id, inputs)


def note_git(run: Run) -> None:
    """The working directory's commit, and whether tracked files differ from it. Only the run's own process can tell."""
    if run.git is not None:
        return
    run.git = {}
    command = ["git", "--no-optional-locks", "status", "--porcelain=v2", "--branch", "--untracked-files=no"]
    try:
        lines = subprocess.run(command, capture_output=True, check=True, timeout=10).stdout.splitlines()
    except (OSError, subprocess.SubprocessError):
        return
    if (commit := lines[0].split()[-1].decode()).isalnum():
        dirty = any(not line.startswith(b"#") for line in lines)
        run.git = {"mlflow.source.git.commit": commit, "mlflow.source.git.dirty": str(dirty).lower()}
