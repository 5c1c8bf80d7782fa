import shutil
from pathlib import Path

import pytest

from tracking import ConfigError
from tracking.config.loading import load_job

QUICKSTART = Path(__file__).parents[2] / "experiments" / "quickstart"

FILE = """\
experiment: trial
data:
  rows: tickets.csv
  inputs: [text]
  where: {intent: [refund, login]}
  limit: 12
  limit_per: intent
  fractions: [0.5, 0.25, 0.25]
  stratify: intent
model:
  name: stand-in/nearest-demo
  engine: parts.py:Counting
  settings: {cache: false}
program:
  signature: text -> intent
  choices: {intent: {values_of: intent}}
metric: parts.py:exact
"""

PARTS = """\
import zlib
from pathlib import Path

import dspy
import numpy as np
from stand_in import StandIn, words


class Counting(StandIn):
    def complete(self, request):
        with Path(__file__).with_name("calls").open("a") as calls:
            print(request.model, file=calls)
        return super().complete(request)


def exact(gold, pred):
    return gold.intent == pred.intent


def embed(texts):
    vectors = np.zeros((len(texts), 64))
    for vector, text in zip(vectors, texts):
        for word in words(text):
            vector[zlib.crc32(word.encode()) % 64] = 1
    return vectors
"""


class Folder:
    """A small experiment on disk, whose model notes each call."""

    def __init__(self, path):
        self.path = path
        self.file = path / "experiment.yaml"
        path.mkdir()
        for name in ("tickets.csv", "stand_in.py"):
            shutil.copy(QUICKSTART / name, path)
        self.write("parts.py", PARTS)
        self.write(self.file.name, FILE)

    def write(self, name, text):
        (self.path / name).parent.mkdir(exist_ok=True)
        (self.path / name).write_text(text)

    def append(self, text, name="experiment.yaml"):
        self.write(name, (self.path / name).read_text() + text)

    def replace(self, old, new):
        assert old in self.file.read_text()
        self.write(self.file.name, self.file.read_text().replace(old, new))

    @property
    def calls(self):
        log = self.path / "calls"
        return log.read_text().split() if log.exists() else []

    def load(self, *overrides):
        with load_job(self.file, overrides) as job:
            return job

    def refusal(self, *overrides):
        with pytest.raises(ConfigError) as caught:
            self.load(*overrides)
        assert not self.calls
        return str(caught.value)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Folder(tmp_path / "experiment")
