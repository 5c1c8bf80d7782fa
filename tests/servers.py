"""PostgreSQL and `mlflow server`, started on loopback for a test and stopped after it."""

import contextlib
import os
import pwd
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

import pytest

PASSWORD = "a-password-for-tests"


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, what, seconds=180):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, f"Gave up waiting for {what}."
        time.sleep(0.1)
    return found


class MlflowServer:
    """Runs within `with`. `stop` and `start` make an outage, on the same port. Without `backend`, it uses SQLite."""

    def __init__(self, folder, backend=None):
        self.folder, self.port = Path(folder), free_port()
        self.backend = backend or f"sqlite:///{self.folder / 'server.db'}"
        self.uri = f"http://127.0.0.1:{self.port}"
        self.process = None

    def start(self):
        self.folder.mkdir(parents=True, exist_ok=True)
        command = [sys.executable, "-m", "mlflow", "server", "--host", "127.0.0.1", "--port", str(self.port)]
        command += ["--backend-store-uri", self.backend, "--artifacts-destination", str(self.folder / "artifacts")]
        # The job runner is several more processes, for features that nothing here uses.
        environment = {**os.environ, "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false", "MLFLOW_DISABLE_TELEMETRY": "true"}
        with open(self.folder / "server.log", "ab") as log:
            self.process = subprocess.Popen(
                [*command, "--workers", "1"],
                cwd=self.folder,
                env=environment,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        wait_until(self._answers, "the MLflow server")

    def _answers(self):
        assert self.process.poll() is None, (self.folder / "server.log").read_text()
        with contextlib.suppress(OSError), urllib.request.urlopen(f"{self.uri}/health", timeout=5):
            return True

    def stop(self):
        if self.process:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()
            self.process = None

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.stop()
            raise
        return self

    def __exit__(self, *details):
        self.stop()


@contextlib.contextmanager
def postgres(*databases):
    """The URL of each database, in a new cluster that asks for a password. Skips where PostgreSQL is missing."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if not found:
        pytest.skip("PostgreSQL is not installed")
    pytest.importorskip("psycopg2", reason="the postgres extra is not installed")
    tools, port = Path(found).resolve().parent, free_port()
    # It refuses to run as root, and pytest's own folders are closed to other users.
    user = pwd.getpwnam("nobody") if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory(prefix="postgres-") as folder:
        if user:
            os.chown(folder, user.pw_uid, user.pw_gid)

        def run(tool, *arguments):
            options = {"user": user.pw_uid, "group": user.pw_gid} if user else {}
            environment = {**os.environ, "PGPASSWORD": PASSWORD}
            subprocess.run([tools / tool, *arguments], cwd=folder, env=environment, check=True, **options)

        Path(folder, "password").write_text(PASSWORD)
        Path(folder, "password").chmod(0o644)
        run("initdb", "-D", "data", "-U", "tracking", "-A", "scram-sha-256", "--pwfile", "password", "-N", "-E", "UTF8")
        settings = f"-p {port} -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c fsync=off"
        run("pg_ctl", "start", "-D", "data", "-l", "log", "-w", "-o", settings)
        try:
            for name in databases:
                run("createdb", "-h", "127.0.0.1", "-p", str(port), "-U", "tracking", name)
            yield [f"postgresql+psycopg2://tracking:{PASSWORD}@127.0.0.1:{port}/{name}" for name in databases]
        finally:
            run("pg_ctl", "stop", "-D", "data", "-m", "immediate", "-w")
