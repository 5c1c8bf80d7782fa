"""Optuna's database, and the lock that its workers share."""

import contextlib
import os
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import sqlalchemy
from filelock import FileLock
from optuna.exceptions import ExperimentalWarning, StorageInternalError
from optuna.storages import RDBStorage
from sqlalchemy.exc import ArgumentError, SQLAlchemyError

from tracking.core.errors import ConfigError, StoreError
from tracking.core.secrets import remember, scrub

_LOCK_KEY = 0x7472_6163_6B69_6E67
_MISSED_BEATS = 4


class Storage:
    """By default `OPTUNA_STORAGE`, else a SQLite file beside `database`, MLflow's own, or in the working directory."""

    def __init__(self, url: str | None, database: Path | None, heartbeat: int) -> None:
        if type(heartbeat) is not int or heartbeat < 1:
            raise ConfigError(f"heartbeat is {heartbeat!r}. Use a whole number of seconds, 1 or more.")
        default = (database.parent if database else Path()) / "optuna.db"
        self.url = _parse(url or os.environ.get("OPTUNA_STORAGE") or f"sqlite:///{default}")
        self._file = Path(self.url.database or "") if self.url.get_backend_name() == "sqlite" else None
        with self.errors(SQLAlchemyError, OSError):
            if self._file:
                self._file.parent.mkdir(parents=True, exist_ok=True)
            try:
                self._locks = sqlalchemy.create_engine(self.url, poolclass=sqlalchemy.NullPool)
            except ImportError:
                raise ConfigError("PostgreSQL needs a driver: pip install 'dspy-tracking[postgres]'.") from None
            # Workers that start together would race to create the tables.
            with self.lock(), warnings.catch_warnings(action="ignore", category=ExperimentalWarning):
                self.optuna = RDBStorage(
                    self.url.render_as_string(hide_password=False),
                    {"connect_args": {"timeout": 60}} if self._file else {"pool_pre_ping": True},
                    heartbeat_interval=heartbeat,
                    grace_period=_MISSED_BEATS * heartbeat,
                )
                if self._file:
                    sqlalchemy.event.listen(self.optuna.engine, "connect", _commit_quickly)
                    self.optuna.engine.dispose()

    @contextlib.contextmanager
    def lock(self) -> Iterator[None]:
        """Held by one worker at a time, and released if that worker dies."""
        with contextlib.ExitStack() as held:
            with self.errors(SQLAlchemyError, OSError):
                if self._file:
                    held.enter_context(FileLock(f"{self._file}.lock"))
                else:
                    take = sqlalchemy.text("SELECT pg_advisory_xact_lock(:key)")
                    held.enter_context(self._locks.connect()).execute(take, {"key": _LOCK_KEY})
            yield

    @contextlib.contextmanager
    def errors(self, *others: type[Exception]) -> Iterator[None]:
        """Turn Optuna's storage errors, and `others`, into a `StoreError`."""
        kinds: tuple[type[Exception], ...] = (StorageInternalError, *others)
        try:
            yield
        except kinds as error:
            cause = getattr(error, "orig", None) or error.__cause__ or error
            raise StoreError(scrub(f"Could not use the study's storage at {self.url}: {cause}")) from None


def _parse(text: str) -> sqlalchemy.URL:
    try:
        url = sqlalchemy.make_url(text)
    except (ArgumentError, ValueError):
        url = None
    if url is None or url.get_backend_name() not in ("sqlite", "postgresql") or url.database in (None, "", ":memory:"):
        raise ConfigError("The study's storage must be sqlite:///FILE or postgresql://USER@HOST/DATABASE.")
    remember(url.password)
    if url.get_backend_name() == "sqlite":
        return url.set(database=str(Path(url.database or "").expanduser().absolute()))
    return url.set(drivername="postgresql+psycopg2") if url.drivername == "postgresql" else url


def _commit_quickly(connection: Any, record: Any) -> None:
    """Optuna commits once for each reported row, and by default each commit waits for the disk."""
    connection.execute("PRAGMA journal_mode=WAL")
    connection.execute("PRAGMA synchronous=NORMAL")
