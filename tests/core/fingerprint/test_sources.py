"""The version of a metric wherever its code comes from: files, other modules, notebooks and other processes."""

import ast
import importlib
import linecache
import os
import subprocess
import sys

import pytest

from tracking.core.fingerprint import fingerprint

METRIC = "import re\ndef metric(gold, pred):\n    assert pred\n    return re.match(gold, pred) or 1\n"


def metric(gold, pred):
    assert pred
    return gold


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Write modules to a new folder, and import the first in place of any earlier ones of those names."""
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    names = set()

    def forget():
        for name in names:
            sys.modules.pop(name, None)

    def load(**modules):
        forget()
        names.update(modules)
        folder = tmp_path / str(len(list(tmp_path.iterdir())))
        folder.mkdir()
        for name, text in modules.items():
            (folder / f"{name}.py").write_text(text)
        monkeypatch.syspath_prepend(folder)
        return importlib.import_module(next(iter(modules)))

    yield load
    forget()


@pytest.mark.parametrize(
    "text",
    [
        "import rules\ndef metric(g, p): return rules.check(p)",
        "from rules import check\ndef metric(g, p): return check(p)",
        "def metric(g, p):\n  import rules\n  return rules.check(p)",
        "def metric(g, p):\n  from rules import check as c\n  return c(p)",
        "def make():\n  import rules\n  return lambda g, p: rules.check(p)\nmetric = make()",
    ],
)
def test_of_another_module_only_what_is_used_counts(load, text):
    def found(limit, other):
        rules = f"LIMIT, OTHER, LOG = {limit}, {other}, []\ndef check(p):\n  LOG.append(p)\n  return p > LIMIT"
        metric = load(scoring=text, rules=rules).metric
        before = fingerprint(metric, import_missing=True)
        metric(1, 2)
        assert fingerprint(metric) == before
        assert not before.unknown
        return before.digest

    assert found(1, 1) == found(1, 2) != found(2, 1)


def test_a_module_that_is_passed_around_counts_whole(load):
    text = "import rules\ndef metric(g, p): return getattr(rules, g)"
    assert len({fingerprint(load(scoring=text, rules=f"A = {n}").metric).digest for n in (1, 2, 2)}) == 2


def test_a_module_not_yet_imported_is_not_run_and_counts_by_its_file(load):
    text = "def metric(g, p):\n  import rules\n  return rules.A"
    first, second = (fingerprint(load(scoring=text, rules=f"A = {n}").metric) for n in (1, 2))
    assert "rules" not in sys.modules
    assert first.digest != second.digest
    assert first.unknown == ("the module rules, which has not been imported yet",)


@pytest.mark.parametrize(
    "text",
    [
        "T = {'a': START}\ndef metric(g, p): return T.setdefault(p, 0)",
        "T = START\ndef metric(g, p):\n  global T\n  T = T or 5",
    ],
)
def test_the_literal_that_changing_state_starts_from_counts(load, text):
    first, second = (fingerprint(load(scoring=text.replace("START", start)).metric) for start in "12")
    assert first.digest != second.digest


def test_the_code_that_runs_counts_after_its_file_is_edited(load):
    edited = METRIC.replace("or 1", "or 2")
    original, new = (fingerprint(load(scoring=text).metric) for text in (METRIC, edited))

    def after_writing(text, *, seen):
        module = load(scoring=METRIC)
        if seen:
            fingerprint(module.metric)
        with open(module.__file__, "w") as file:
            file.write(text)
        linecache.clearcache()
        return fingerprint(module.metric)

    assert after_writing(edited, seen=True) == original
    assert after_writing(f"# A new first line.\n{METRIC}", seen=False) == original
    stale = after_writing(edited, seen=False)
    assert stale.digest != new.digest
    assert stale == after_writing("not even (Python", seen=False)
    assert "bytecode" in stale.sources["metric"]


def test_a_notebook_cell_agrees_with_a_file(load, monkeypatch):
    name, namespace = "<cell-1>", {"__name__": "__main__"}
    monkeypatch.setitem(linecache.cache, name, (len(METRIC), None, METRIC.splitlines(keepends=True), name))
    for statement in ast.parse(METRIC).body:
        exec(compile(ast.Module([statement], []), name, "exec"), namespace)
    assert fingerprint(namespace["metric"]) == fingerprint(load(scoring=METRIC).metric)


def test_rewritten_assertions_agree_with_plain_ones(load):
    assert "@pytest_ar" in metric.__code__.co_names
    plain = load(scoring="def metric(gold, pred):\n    assert pred\n    return gold").metric
    assert fingerprint(metric) == fingerprint(plain)


SCRIPT = """
import dataclasses, enum, dspy
from tracking.core.fingerprint import fingerprint

class Label(enum.Enum):
    A, B, C = "abc"

@dataclasses.dataclass(frozen=True)
class Rule:
    word: str

WORDS = {"a", "an", "the", ("of", frozenset("xyz"))}
RULES = {Rule("x"), Rule("y"), Rule("z"), *Label, lambda: 1, lambda: 2}
JUDGE = dspy.ChainOfThought("answer -> good: bool")

def metric(gold, pred):
    return pred in {"yes", "no", "maybe"} or pred in WORDS or pred in RULES or JUDGE(answer=f"{pred:>{gold}}")

print(fingerprint(metric).digest)
"""


def test_processes_agree(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    (tmp_path / "moved.py").write_text(f"# Moved, and imported.\n{SCRIPT}")
    commands = [["script.py"], ["-c", "import moved"], ["-c", SCRIPT], ["-"]]
    digests = [
        subprocess.run(
            [sys.executable, *command],
            input=SCRIPT,
            cwd=tmp_path,
            env={**os.environ, "PYTHONHASHSEED": str(seed)},
            capture_output=True,
            text=True,
            check=True,
        ).stdout.strip()
        for seed, command in enumerate(commands)
    ]
    assert len(digests[0]) == 64
    assert digests[0] == digests[1]
    assert digests[2] == digests[3]
