"""What the tracker's benchmarks share: a stand-in model that waits, rows for it, and a server."""

import contextlib
import logging
import multiprocessing
import os
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator

os.environ.update(MLFLOW_DISABLE_TELEMETRY="true", MLFLOW_MODEL_CATALOG_URI="", LITELLM_LOCAL_MODEL_COST_MAP="true")
if multiprocessing.current_process().name == "MainProcess":  # Its children share it, as processes of one machine do.
    os.environ["XDG_STATE_HOME"] = tempfile.mkdtemp()

import dspy
from dspy.lm15 import Message, Request, Response, Usage

logging.disable(logging.INFO)


class Waiting:
    """A stand-in that gives the same answer to everything, after a pause."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds

    def complete(self, request: Request) -> Response:
        if self.seconds:
            time.sleep(self.seconds)
        return Response(None, request.model, Message.assistant("<label>\n0\n</label>"), "stop", Usage(90, 5))

    def dump_state(self) -> dict[str, float]:
        return {"seconds": self.seconds}

    @classmethod
    def load_state(cls, state: dict[str, float]) -> "Waiting":
        return cls(**state)


def model(seconds: float) -> dspy.LM:
    return dspy.LM("stand-in/waiting", engine=Waiting(seconds), cache=False)


def rows(start: int, count: int) -> list[dspy.Example]:
    """Distinct rows of about 100 characters, none near another."""
    texts = (" ".join(f"{pow(n + 2, k, 999983):x}" for k in range(41, 58)) for n in range(start, start + count))
    return [dspy.Example(text=text, label=str(n % 3)).with_inputs("text") for n, text in enumerate(texts)]


def correct(gold: dspy.Example, pred: dspy.Prediction, trace: object = None) -> bool:
    return bool(gold.label == pred.label)


@contextlib.contextmanager
def server(folder: str) -> Iterator[str]:
    """`mlflow server` on loopback, on the SQLite file mlflow.db in `folder`."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "mlflow", "server", "--port", str(port), "--workers", "1"]
    command += ["--backend-store-uri", f"sqlite:///{folder}/mlflow.db", "--artifacts-destination", f"{folder}/served"]
    environment = {**os.environ, "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen(command, env=environment, start_new_session=True, **quiet)
    try:
        while process.poll() is None:
            with contextlib.suppress(OSError), urllib.request.urlopen(f"http://127.0.0.1:{port}/health"):
                break
            time.sleep(0.2)
        yield f"http://127.0.0.1:{port}"
    finally:
        os.killpg(process.pid, 15)
        process.wait()
