"""Opening an MLflow store and its experiments."""

import contextlib
import contextvars
import functools
import os
import re
import sqlite3
import tempfile
import threading
import uuid
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

import requests
import sqlalchemy
from mlflow import MlflowClient
from mlflow.exceptions import MlflowException
from mlflow.store.artifact.artifact_repository_registry import get_artifact_repository
from mlflow.utils.file_utils import local_file_uri_to_path
from sqlalchemy.exc import OperationalError, SQLAlchemyError

from tracking.core.errors import NotFoundError, StoreError
from tracking.core.secrets import remember_url, scrub
from tracking.store.local import write_whole
from tracking.store.retries import attempts, impatient
from tracking.store.sqlite import PREFIX, create_database, has_database

__all__ = ["FORMAT", "FORMAT_TAG", "PROMPTLY", "Connection", "OutageError", "check_format", "create_database"]

FORMAT = 1
FORMAT_TAG = "tracking.format"
PROMPTLY = 7.0
"""Seconds to wait for a reply before any model call. With the retries, a dead store is reported within ten."""
_DEFAULT_URI = "sqlite:///mlflow.db"
_LASTING = {
    "readonly|read-only|Permission denied": "The store is read-only for you. Make it writable, or use another.",
    "disk is full|No space left|quota exceeded": "Its disk is full. Free some space.",
    "not a database|malformed": "The file is damaged or is no MLflow store. Restore it from a backup, or use another.",
    "unable to open database file": "Check that the path is a file, in a folder that you may write to.",
    "password authentication|UNAUTHENTICATED|not authenticated": "Check the user name and the password.",
    "out-of-date database schema": "",
}
T = TypeVar("T")


class OutageError(StoreError):
    """The store gave no answer, or one that says to try again."""


def resolve_uri(uri: str | None) -> str:
    """The store to use. A SQLite path is made absolute, so that changing directory later changes nothing."""
    uri = uri or os.environ.get("MLFLOW_TRACKING_URI") or _DEFAULT_URI
    return PREFIX + str(Path(uri.removeprefix(PREFIX)).expanduser().absolute()) if uri.startswith(PREFIX) else uri


def check_format(tags: Mapping[str, Any], what: str) -> None:
    found = str(tags.get(FORMAT_TAG, FORMAT))
    if not found.isdecimal() or int(found) > FORMAT:
        raise StoreError(f"{what} is in format {found}, and this version reads up to {FORMAT}. Upgrade dspy-tracking.")


class Connection:
    """One MLflow store. With `create=False`, a SQLite file that doesn't exist is an error."""

    def __init__(self, uri: str | None = None, *, create: bool = True) -> None:
        self.uri = resolve_uri(uri)
        remember_url(self.uri)
        self.database = Path(self.uri.removeprefix(PREFIX).partition("?")[0]) if self.uri.startswith(PREFIX) else None
        self.has_written = False
        with self.errors("open", PROMPTLY):
            if self.database and not has_database(self.database):
                if not create:
                    raise NotFoundError(
                        f"There is no store at {self.database}. Name one with --uri or MLFLOW_TRACKING_URI."
                    )
                create_database(self.database)
            if self.uri.startswith(("postgresql", "mysql", PREFIX)):
                _probe(self.uri)
            self.client = MlflowClient(self.uri)

    @functools.cached_property
    def engine(self) -> sqlalchemy.Engine | None:
        """The database, where the store is one and not a server."""
        return getattr(self.client._tracking_client.store, "engine", None)

    @contextlib.contextmanager
    def errors(self, action: str, patience: float = 30.0) -> Iterator[None]:
        """Every call of MLflow goes inside this: it bounds the waiting, and turns failures into a `StoreError`."""
        try:
            with impatient(patience):
                yield
        except (MlflowException, SQLAlchemyError, sqlite3.Error, OSError) as error:
            reason = re.split(r"\n\[SQL:|\n\(Background on", str(error))[0][:600].strip().rstrip(".")
            advice = next((text for sign, text in _LASTING.items() if re.search(sign, reason, re.IGNORECASE)), None)
            kind = OutageError if advice is None and _is_passing(error) else StoreError
            if kind is OutageError:
                advice = "Check that it is running and can be reached."
            message = f"Could not {action} the MLflow store at {self.uri}: {reason}. {advice or ''}"
            raise kind(scrub(message.strip())) from error
        self.has_written |= action == "write to"

    def persist(self, write: Callable[[], T]) -> T:
        """Try a write a few times. It must allow for an earlier attempt that landed and lost its reply."""
        for _ in attempts():
            try:
                with self.errors("write to"):
                    return write()
            except OutageError as error:
                last = error
        raise last

    def find_experiment(self, name: str) -> Any:
        """The experiment of this name, or None."""
        with self.errors("read", PROMPTLY):
            found = self.client.get_experiment_by_name(name)
        if found and found.lifecycle_stage != "active":
            raise StoreError(
                f"The experiment {name!r} was deleted, and MLflow keeps its name taken. "
                f"Restore it with `mlflow experiments restore --experiment-id {found.experiment_id}`."
            )
        return found

    def create_experiment(self, name: str, tags: Mapping[str, str]) -> tuple[Any, bool]:
        """The experiment of this name, and whether this call is known to be the one that created it."""
        # MLflow would put artifacts under the working directory, where the next process may never look.
        folder = (self.database.parent / "mlartifacts" / uuid.uuid4().hex[:12]).as_uri() if self.database else None

        def create() -> tuple[Any, bool]:
            try:
                created = self.client.create_experiment(name, folder, dict(tags))
            except MlflowException:
                if found := self.find_experiment(name):
                    return found, False
                raise
            return self.client.get_experiment(created), True

        return self.persist(create)

    def tag_experiment(self, experiment_id: str, key: str, value: str) -> None:
        try:
            self.client.set_experiment_tag(experiment_id, key, value)
        except MlflowException:  # Two writers race to insert a new key; the loser can now update it.
            self.client.set_experiment_tag(experiment_id, key, value)

    def upload(self, artifact_uri: str, files: Mapping[str, bytes], *, sync: bool = False) -> None:
        """With `sync`, files on a local disk outlast a power cut."""
        if local := self._local(artifact_uri):
            for name, content in files.items():
                write_whole(local / name, content, sync=sync)
            return
        with tempfile.TemporaryDirectory() as folder:
            for name, content in files.items():
                Path(folder, name).write_bytes(content)
            get_artifact_repository(artifact_uri, tracking_uri=self.uri).log_artifacts(folder)

    @contextlib.contextmanager
    def uploading(self, artifact_uri: str, files: Mapping[str, bytes]) -> Iterator[None]:
        """Upload by the end of the block, and meanwhile where that means waiting for a server."""
        if self._local(artifact_uri) or not threading.main_thread().is_alive():  # No thread starts during exit.
            yield
            self.upload(artifact_uri, files)
            return
        with ThreadPoolExecutor(1) as pool:
            uploaded = pool.submit(contextvars.copy_context().run, self.upload, artifact_uri, files)
            yield
            uploaded.result()

    def download(self, artifact_uri: str, name: str) -> bytes:
        with self.errors(f"read {name} from"):
            if local := self._local(artifact_uri):
                return (local / name).read_bytes()
            with tempfile.TemporaryDirectory() as folder:
                repository = get_artifact_repository(artifact_uri, tracking_uri=self.uri)
                # `download_artifacts` would first list the folder, start a thread pool and draw a progress bar.
                repository._download_file(name, target := str(Path(folder, "file")))
                return Path(target).read_bytes()

    def _local(self, artifact_uri: str) -> Path | None:
        """The folder that it names, if any. A relative one, as in a store that is made to be moved, is by the file."""
        if re.match(r"(?!file:)[\w+.-]{2,}:", artifact_uri):
            return None
        return (self.database.parent if self.database else Path()) / local_file_uri_to_path(artifact_uri)


def _is_passing(error: Exception) -> bool:
    if isinstance(error, MlflowException):
        status = error.get_http_status_code()
    elif isinstance(error, requests.HTTPError) and error.response is not None:
        status = error.response.status_code
    else:
        return isinstance(error, requests.RequestException | ConnectionError | TimeoutError | OperationalError)
    return status in (408, 429) or status >= 500


def _probe(uri: str) -> None:
    """MLflow would go on trying a database that it can't open for over a minute."""
    options = {} if uri.startswith(PREFIX) else {"connect_timeout": 4}
    try:
        engine = sqlalchemy.create_engine(uri, connect_args=options, poolclass=sqlalchemy.NullPool)
    except ImportError as error:
        raise StoreError(
            f"The driver for this database is missing ({error}). For PostgreSQL, install 'dspy-tracking[postgres]'."
        ) from None
    engine.connect().close()
