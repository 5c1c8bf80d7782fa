import csv
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import dspy
import pytest
from dspy.clients.cache import Cache

from experiments.rag.answering import Rag
from experiments.rag.stand_ins import Reader, judge
from tracking.judges.declaring import _import_deepeval

RAG = Path(__file__).parents[2] / "experiments" / "rag"

_import_deepeval()  # Before a test module imports it with its telemetry on.


class Server(ThreadingHTTPServer):
    """An OpenAI-compatible judge on the loopback. `fault(prompt)` may give a status or a text to send instead."""

    key = "the-judges-own-key-123"
    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests, self.keys, self.answered = [], set(), []
        self.fault = lambda prompt: None

    def lm(self, name="judge", **settings):
        return dspy.LM(
            f"openai/{name}", "chat", **{"api_base": self.url, "api_key": self.key, "num_retries": 0} | settings
        )


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        prompt = request["messages"][-1]["content"]
        self.server.requests.append(request)
        self.server.keys.add(self.headers["Authorization"])
        fault = self.server.fault(prompt)
        if isinstance(fault, int):
            return self.reply(fault, {"error": {"message": f"refused {self.headers['Authorization']}"}})
        if fault is None:
            self.server.answered.append(prompt)
        message = {"role": "assistant", "content": json.dumps(judge(prompt)) if fault is None else fault}
        choices = [{"index": 0, "message": message, "finish_reason": "stop"}]
        usage = {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15}
        self.reply(200, {"id": "1", "model": request["model"], "choices": choices, "usage": usage})

    def reply(self, status, body):
        content = json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.send_header("Retry-After", "0")
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server():
    with Server() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(autouse=True)
def fresh_cache(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LITELLM_LOCAL_MODEL_COST_MAP", "true")  # Or DSPy downloads its price list.
    monkeypatch.setattr(dspy, "cache", Cache(False, True, None))


@pytest.fixture
def reader():
    model = dspy.LM("stand-in/reader", engine=Reader(), cache=False)
    with dspy.context(lm=model):
        yield model


@pytest.fixture
def program(reader):
    return Rag(RAG / "corpus.jsonl")


@pytest.fixture
def rows():
    with (RAG / "questions.csv").open() as file:
        return [dspy.Example(**row).with_inputs("question") for row in csv.DictReader(file)]


@pytest.fixture
def row():
    gold = dspy.Example(question="Where do boats dock?", answer="north quay").with_inputs("question")
    passages = ["Tea is served at four.", "Boats dock at the north quay."]
    return gold, dspy.Prediction(answer="Boats dock at the north quay. Gulls are loud.", retrieved_context=passages)
