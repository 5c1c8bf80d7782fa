"""The one writer of runs. It works on its own thread, in order, while the model is answering."""

import json
import subprocess
import uuid
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

from mlflow.entities import Dataset, DatasetInput, InputTag, Metric, Param, RunTag
from mlflow.exceptions import MlflowException

from tracking.core.documents import printable
from tracking.core.records import DatasetRecord, Record
from tracking.store import layout
from tracking.store.connection import Connection
from tracking.store.entries import Entry, current_user
from tracking.store.registry import Registry

ID_TAG = "tracking.id"


@dataclass(eq=False)
class Run:
    """A run on its way to the store. `id` is ours and known at once; `run_id` is MLflow's, once it is created."""

    experiment: str
    parent: "Run | None" = None
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    run_id: str = ""
    artifact_uri: str = ""
    git: dict[str, str] = field(default_factory=dict)
    pending: list[Future[Any]] = field(default_factory=list)

    @property
    def root(self) -> "Run":
        return self.parent.root if self.parent else self


class Writer:
    def __init__(self, connection: Connection, registry: Registry) -> None:
        self._connection = connection
        self._registry = registry
        self._client = connection.client
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="tracking-writer")

    def begin(self, run: Run, record: Record) -> None:
        """Show the run as RUNNING."""
        self._later(run, lambda: self._deliver(run, record, layout.opening(record)))

    def finish(self, run: Run, record: Record) -> None:
        """Complete a run that has begun."""
        self._later(run, lambda: self._deliver(run, record, layout.closing(record)))

    def write(self, run: Run, record: Record) -> None:
        """Begin and finish a run at once, which takes fewer calls."""
        self._later(run, lambda: self._deliver(run, record, layout.whole(record)))

    def enter(self, run: Run, entry: Entry) -> None:
        """Add an entry to the registry, as part of this run."""
        self._later(run, lambda: self._registry.add(entry))

    def _later(self, run: Run, work: Callable[[], Any]) -> None:
        """Do `work` after everything queued so far, as part of this run."""
        run.root.pending.append(self._thread.submit(work))

    def wait(self, run: Run) -> None:
        """Return when all that was queued for this run and its relatives is in the store."""
        pending = list(run.root.pending)
        errors = [error for future in pending if (error := future.exception())]
        del run.root.pending[: len(pending)]
        if errors:
            raise errors[0]

    def _deliver(self, run: Run, record: Record, update: layout.Update) -> None:
        with self._connection.errors("write to"):
            tags = update.tags
            if not run.run_id:
                self._create(run, record, tags)
                tags = {}
            now = int(1000 * (record.summary.started + record.summary.seconds))
            self._client.log_batch(
                run.run_id,
                [Metric(key, value, now, step) for key, value, step in update.metrics],
                [Param(*item) for item in update.params.items()],
                [RunTag(*item) for item in tags.items()],
                synchronous=True,
            )
            if update.dataset:
                self._log_input(run, update.dataset)
            self._connection.upload(run.artifact_uri, update.files)
            if update.status:  # Last, so that FINISHED means complete.
                self._client.update_run(run.run_id, update.status)

    def _create(self, run: Run, record: Record, tags: dict[str, str]) -> None:
        run.git = run.parent.git if run.parent else _git_state()
        tags = {**tags, **run.git, ID_TAG: run.id, "mlflow.user": current_user()}
        if run.parent:
            tags["mlflow.parentRunId"] = run.parent.run_id
        name = printable(record.summary.name)[:200]
        info = self._client.create_run(run.experiment, int(1000 * record.summary.started), tags, name).info
        run.run_id, run.artifact_uri = info.run_id, info.artifact_uri

    def _log_input(self, run: Run, rows: DatasetRecord) -> None:
        source, profile = json.dumps({"tags": {}}), json.dumps({"num_rows": rows.size})
        dataset = Dataset(rows.name or "unregistered", rows.hash[:32], "code", source, profile=profile)
        inputs = [DatasetInput(dataset, [InputTag("mlflow.data.context", rows.split)])]
        try:
            self._client.log_inputs(run.run_id, inputs)
        except MlflowException:  # Two writers race on a dataset's first use; the loser finds it there now.
            self._client.log_inputs(run.run_id, inputs)


def _git_state() -> dict[str, str]:
    """The working directory's commit, and whether tracked files differ from it."""
    command = ["git", "--no-optional-locks", "status", "--porcelain=v2", "--branch", "--untracked-files=no"]
    try:
        lines = subprocess.run(command, capture_output=True, check=True, timeout=10).stdout.splitlines()
    except (OSError, subprocess.SubprocessError):
        return {}
    commit = lines[0].split()[-1].decode()
    dirty = any(not line.startswith(b"#") for line in lines)
    return (
        {"mlflow.source.git.commit": commit, "mlflow.source.git.dirty": str(dirty).lower()} if commit.isalnum() else {}
    )
