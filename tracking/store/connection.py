"""Opening an MLflow store and its experiments."""

import contextlib
import os
import sqlite3
import tempfile
import uuid
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from mlflow import MlflowClient
from mlflow.exceptions import MlflowException
from mlflow.store.artifact.artifact_repository_registry import get_artifact_repository
from sqlalchemy.exc import SQLAlchemyError

from tracking.core.errors import NotFoundError, StoreError
from tracking.core.secrets import scrub

FORMAT = 1
FORMAT_TAG = "tracking.format"
_DEFAULT_URI = "sqlite:///mlflow.db"
_SQLITE = "sqlite:///"


def resolve_uri(uri: str | None) -> str:
    """The store to use. A SQLite path is made absolute, so that changing directory later changes nothing."""
    uri = uri or os.environ.get("MLFLOW_TRACKING_URI") or _DEFAULT_URI
    return _SQLITE + str(Path(uri.removeprefix(_SQLITE)).expanduser().absolute()) if uri.startswith(_SQLITE) else uri


def check_format(tags: Mapping[str, str], what: str) -> None:
    if int(tags.get(FORMAT_TAG, FORMAT)) > FORMAT:
        raise StoreError(
            f"{what} is in format {tags[FORMAT_TAG]}, and this version reads up to {FORMAT}. Upgrade dspy-tracking."
        )


class Connection:
    """One MLflow store. With `create=False`, a SQLite file that doesn't exist is an error."""

    def __init__(self, uri: str | None = None, *, create: bool = True) -> None:
        self.uri = resolve_uri(uri)
        self.database = Path(self.uri.removeprefix(_SQLITE).partition("?")[0]) if self.uri.startswith(_SQLITE) else None
        with self.errors("open"):
            if self.database and not self.database.exists():
                if not create:
                    raise NotFoundError(
                        f"There is no store at {self.database}. Name one with --uri or MLFLOW_TRACKING_URI."
                    )
                create_database(self.database)
            self.client = MlflowClient(self.uri)

    @contextlib.contextmanager
    def errors(self, action: str) -> Iterator[None]:
        """Turn whatever MLflow, the database or the disk raises into a `StoreError`."""
        try:
            yield
        except (MlflowException, SQLAlchemyError, sqlite3.Error, OSError) as error:
            raise StoreError(scrub(f"Could not {action} the MLflow store at {self.uri}: {error}")) from error

    def find_experiment(self, name: str) -> Any:
        """The experiment of this name, or None."""
        with self.errors("read"):
            found = self.client.get_experiment_by_name(name)
        if found and found.lifecycle_stage != "active":
            raise StoreError(
                f"The experiment {name!r} was deleted, and MLflow keeps its name taken. "
                f"Restore it with `mlflow experiments restore --experiment-id {found.experiment_id}`."
            )
        return found

    def create_experiment(self, name: str, tags: Mapping[str, str]) -> tuple[Any, bool]:
        """The experiment of this name, and whether this call was the one that created it."""
        # MLflow would put artifacts under the working directory, where the next process may never look.
        folder = (self.database.parent / "mlartifacts" / uuid.uuid4().hex[:12]).as_uri() if self.database else None
        with self.errors("write to"):
            try:
                created = self.client.create_experiment(name, folder, dict(tags))
            except MlflowException:
                if found := self.find_experiment(name):
                    return found, False
                raise
            return self.client.get_experiment(created), True

    def upload(self, artifact_uri: str, files: Mapping[str, bytes]) -> None:
        with tempfile.TemporaryDirectory() as folder:
            for name, content in files.items():
                Path(folder, name).write_bytes(content)
            get_artifact_repository(artifact_uri, tracking_uri=self.uri).log_artifacts(folder)

    def download(self, artifact_uri: str, name: str) -> bytes:
        with self.errors(f"read {name} from"), tempfile.TemporaryDirectory() as folder:
            repository = get_artifact_repository(artifact_uri, tracking_uri=self.uri)
            # `download_artifacts` would first list the folder, start a thread pool and draw a progress bar.
            repository._download_file(name, target := str(Path(folder, "file")))
            return Path(target).read_bytes()


def create_database(path: Path) -> None:
    """Build the schema aside and publish it whole: a race or a kill during MLflow's own creation ruins the file."""
    import sqlalchemy
    from mlflow.store.db.utils import _initialize_tables

    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=f"{path.name}-", dir=path.parent) as folder:
        draft = Path(folder, "draft.db")
        engine = sqlalchemy.create_engine(_SQLITE + str(draft))
        _initialize_tables(engine)
        engine.dispose()
        with contextlib.closing(sqlite3.connect(draft)) as database:
            database.execute("PRAGMA journal_mode=WAL")
        with contextlib.suppress(FileExistsError):
            os.link(draft, path)
