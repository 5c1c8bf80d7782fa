"""Creating a SQLite store."""

import contextlib
import os
import shutil
import sqlite3
from pathlib import Path

from filelock import FileLock

PREFIX = "sqlite:///"


def has_database(path: Path) -> bool:
    return path.exists() and path.stat().st_size > 0


def create_database(path: Path) -> None:
    """Build the schema aside and publish it whole: a race or a kill during MLflow's own creation ruins the file."""
    from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore

    folder, lock = Path(f"{path}-draft"), Path(f"{path}-draft.lock")
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(lock):
        if not has_database(path):
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            _build(draft := folder / "draft.db")
            # Of a store that was deleted, MLflow may still hold connections, and SQLite would replay its log.
            if engine := SqlAlchemyStore._engine_map.get(PREFIX + str(path)):
                engine.dispose()
            for suffix in ("-wal", "-shm"):
                Path(f"{path}{suffix}").unlink(missing_ok=True)
            os.replace(draft, path)
        shutil.rmtree(folder, ignore_errors=True)
    with contextlib.suppress(OSError):
        lock.unlink()


def _build(path: Path) -> None:
    import sqlalchemy
    from mlflow.store.db.utils import _initialize_tables

    engine = sqlalchemy.create_engine(PREFIX + str(path))
    _initialize_tables(engine)
    engine.dispose()
    with contextlib.closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA journal_mode=WAL")
