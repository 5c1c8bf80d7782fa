"""Running MLflow's UI on loopback, for a store or for a copy of the example."""

import contextlib
import http.client
import os
import shutil
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from tracking.core.errors import ConfigError, NotFoundError, StoreError
from tracking.core.secrets import scrub
from tracking.store.connection import Connection

_HOST, _USUAL_PORT = "127.0.0.1", 5000
_PATIENCE = 180
_EXAMPLE = "mlruns_example"


@contextlib.contextmanager
def example_copy() -> Iterator[str]:
    """The URI of a temporary copy of the example store, migrated to the installed MLflow's schema."""
    import sqlalchemy
    from mlflow.store.db.utils import _upgrade_db

    places = [Path(_EXAMPLE), Path(__file__).parents[2] / _EXAMPLE]
    source = next((place for place in places if (place / "mlflow.db").is_file()), None)
    if source is None:
        raise NotFoundError(f"There is no {_EXAMPLE}/ here. It comes with the repository: run this in a clone.")
    with tempfile.TemporaryDirectory(prefix="tracking-example-") as folder:
        shutil.copytree(source / "mlartifacts", Path(folder, "mlartifacts"), copy_function=shutil.copyfile)
        path = shutil.copyfile(source / "mlflow.db", Path(folder, "mlflow.db"))
        relocate(path, "mlartifacts/", Path(folder, "mlartifacts").as_uri() + "/")
        engine = sqlalchemy.create_engine(f"sqlite:///{path}")
        _upgrade_db(engine)
        engine.dispose()
        yield f"sqlite:///{path}"


def relocate(database: Path, old: str, new: str) -> None:
    """Replace the start of every artifact location in a SQLite store."""
    with contextlib.closing(sqlite3.connect(database)) as connection, connection:
        for table, column in (("experiments", "artifact_location"), ("runs", "artifact_uri")):
            moved = f":new || substr({column}, length(:old) + 1)"
            statement = f"UPDATE {table} SET {column} = {moved} WHERE instr({column}, :old) = 1"
            connection.execute(statement, {"old": old, "new": new})


def choose_port(wanted: int | None) -> int:
    """The port asked for; without one, MLflow's usual port or else any that is free."""
    for port in (_USUAL_PORT, 0) if wanted is None else (wanted,):
        with contextlib.suppress(OSError), socket.create_server((_HOST, port)) as probe:
            return probe.getsockname()[1]
    raise ConfigError(f"The port {wanted} is taken. Choose another, or leave out --port.")


@contextlib.contextmanager
def serving(connection: Connection, port: int) -> Iterator[str]:
    """The address of a server that answers, until the block ends. Leaving the block normally waits for the server."""
    environment = {
        "MLFLOW_DISABLE_TELEMETRY": "true",
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",  # Its workers would each load MLflow, and viewing needs none.
        **os.environ,
        "MLFLOW_BACKEND_STORE_URI": connection.uri,  # Not an argument, where other users could read its password.
    }
    command = [sys.executable, "-P", "-m", "mlflow", "ui", "--host", _HOST, "--port", str(port), "--workers", "1"]
    folder = connection.database and connection.database.parent  # Relative artifact locations start here.
    with (
        tempfile.TemporaryFile("w+", errors="replace") as log,
        subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log) as server,
    ):
        try:
            deadline = time.monotonic() + _PATIENCE
            while server.poll() is None and time.monotonic() < deadline:
                if _answers(port):
                    yield f"http://{_HOST}:{port}"
                    if server.wait() == 0:
                        return
                time.sleep(0.1)
            log.seek(0)
            raise StoreError(scrub(f"MLflow's server stopped or never answered. Its last words:\n{log.read()[-2000:]}"))
        finally:
            server.terminate()


def _answers(port: int) -> bool:
    with contextlib.closing(http.client.HTTPConnection(_HOST, port, timeout=5)) as connection:
        try:
            connection.request("GET", "/health")
            return connection.getresponse().status == 200
        except (OSError, http.client.HTTPException):
            return False
