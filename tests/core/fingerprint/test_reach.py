"""How far a fingerprint reaches, and what it says of the rest."""

import sys
import textwrap

import dspy
import pytest

from tracking.core.fingerprint import fingerprint, is_user_code, names_used, referenced


@pytest.mark.parametrize(
    "read",
    [
        "os.environ['LIMIT']",
        "os.environ.get('LIMIT', '1').strip()",
        "int(os.getenv('LIMIT'))",
        "os.getenv(NAME)",
        "'LIMIT' in os.environ",
        "environ['LIMIT']",
    ],
)
def test_environment_variables_count_except_keys(build, monkeypatch, read):
    metric = build(f"from os import environ\nNAME = 'LIMIT'\ndef m(g, p): return {read}, os.environ['JUDGE_KEY']")
    monkeypatch.setenv("LIMIT", "1")
    before = fingerprint(metric)
    monkeypatch.setenv("JUDGE_KEY", "rotated")
    assert fingerprint(metric) == before
    monkeypatch.setenv("LIMIT", "2")
    assert fingerprint(metric).digest != before.digest
    assert before.values["environment LIMIT"] == "'1'"
    assert not before.unknown


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("def m(g, p): return os.environ[p]", "environment variables"),
        ("def m(g, p): return os.getenv(p)", "environment variables"),
        ("def m(g, p): return open('labels').read()", "files"),
        ("def m(g, p): return globals()[p]", "globals()"),
        ("G = (x for x in [1])\ndef m(g, p): return next(G)", "generator"),
        ("import random\nR = random.Random(1)\ndef m(g, p): return R.random()", "Random"),
        ("T = []\nfor _ in range(5000): T = [T]\ndef m(g, p): return T", "nested"),
        ("class M:\n  def __fingerprint__(self): raise KeyError\nm = M()", "KeyError"),
    ],
)
def test_what_cannot_be_covered_is_named(build, text, words):
    assert any(words in entry for entry in fingerprint(build(text)).unknown)


def test_a_file_that_a_constructor_has_read_counts_by_what_was_kept(build, tmp_path):
    path = tmp_path / "labels"
    text = f"class M:\n  def __init__(self): self.t = open({str(path)!r}).read()\n  def __call__(s, g, p): return s.t\n"
    found = []
    for contents in "ab":
        path.write_text(contents)
        found.append(fingerprint(build(text + "m = M()")))
    assert found[0].digest != found[1].digest and not found[0].unknown
    assert fingerprint(build(text + "def m(g, p): return M()(g, p)")).unknown
    assert fingerprint(build(text + "first = M()\ndef m(g, p): return type(first)()(g, p)")).unknown


def test_no_method_of_a_users_object_runs():
    ran = []

    def record(*_):
        ran.append(True)
        raise RuntimeError

    names = ["__repr__", "__eq__", "__iter__", "__len__", "__bool__", "__getitem__", "__call__", "items", "values"]
    odd = [
        type("Odd", (base,), {**dict.fromkeys(names, record), "t": property(record)})() for base in (object, dict, list)
    ]
    for item in odd:
        assert not fingerprint(lambda g, p, item=item: (item.t, item[0], item())).unknown
    assert not ran


def test_cycles_and_repeats_are_walked_once():
    def holding(leaf):
        table = [leaf]
        for _ in range(50):
            table = [table, table]
        table.append(table)
        return fingerprint(table)

    assert holding(1).digest == holding(1).digest != holding(2).digest
    assert not holding(1).unknown


def test_values_are_read_afresh_each_time():
    table = {"a": 1}

    def metric(gold, pred):
        return table[pred]

    before = fingerprint(metric)
    table["a"] = 2
    assert (before.values["table"], fingerprint(metric).values["table"]) == ("{'a' -> 1}", "{'a' -> 2}")


def test_libraries_count_by_name_and_version():
    found = fingerprint(dspy.evaluate.answer_exact_match)
    assert found.values["library dspy"] == dspy.__version__
    assert not found.sources
    assert found.digest != fingerprint(dspy.evaluate.answer_passage_match).digest


class Program(dspy.Module):
    def forward(self, text):
        return text


def test_user_code_is_told_from_libraries():
    assert all(map(is_user_code, (lambda: 0, Program, Program().forward, sys.modules[__name__])))
    assert not any(map(is_user_code, (textwrap.dedent, textwrap, sys, len, dict, dspy, dspy.Predict, fingerprint, 3)))


def test_what_a_function_refers_to():
    cell = object()

    def function(limit=3):
        return [(cell, Program, item.label, len) for item in range(limit)]

    assert referenced(function) == {"cell": cell, "Program": Program, "limit": 3}
    assert names_used(function) == {"Program", "label", "len", "range"}
    assert (referenced(len), names_used(len)) == ({}, frozenset())
