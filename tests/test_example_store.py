"""The committed example must stay readable, whole and free of its builder's machine."""

import contextlib
import gzip
import re
import shutil
import sqlite3

import pytest

import tracking
from tests.tickets import ROOT
from tracking.store.serving import example_copy

FOLDER = ROOT / "mlruns_example"
FILES = [FOLDER / "mlflow.db", *filter(lambda path: path.is_file(), (FOLDER / "mlartifacts").rglob("*"))]


@pytest.fixture(scope="module")
def example():
    with example_copy() as uri:
        yield lambda name: tracking.Tracker(name, uri, create=False)


def test_it_is_small_and_names_no_place_person_or_commit():
    assert sum(path.stat().st_size for path in FILES) < 5_000_000
    for path in FILES:
        content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        assert not re.search(rb"file:/|/(home|Users|tmp|root|usr|var)/|site-packages|source\.git", content), path
        assert set(re.findall(rb'"user": ?"(.*?)"', content)) <= {b"example"}, path
    with contextlib.closing(sqlite3.connect(f"{FILES[0].as_uri()}?immutable=1", uri=True)) as database:
        assert database.execute("PRAGMA freelist_count").fetchall() == [(0,)]
        assert database.execute("SELECT DISTINCT value FROM tags WHERE key = 'mlflow.user'").fetchall() == [
            ("example",)
        ]


def test_it_holds_an_optimization_a_search_and_a_refused_leak(example):
    tracker = example("tickets-stand-in")
    assert {run.name for run in tracker.runs("optimization")} == {"MIPROv2", "Optuna"}
    assert "refusal" in {finding.kind for finding in tracker.audit().findings}


def test_it_holds_a_baseline_across_two_metric_versions(example):
    with pytest.warns(tracking.MetricVersionWarning):
        assert len(example("sentiment-stand-in").baseline_history().versions) == 2


def test_it_holds_an_optimization_by_a_real_model(example, tmp_path):
    tracker = example("tickets-real-model")
    [run] = tracker.runs("optimization")
    assert "SmolLM2" in run.model and tracker.report(run.run_id, path=tmp_path / "report.html").verdict


def schema(path):
    with contextlib.closing(sqlite3.connect(path)) as database:
        return database.execute("SELECT version_num FROM alembic_version").fetchall()


def test_a_copy_in_an_older_schema_is_migrated(tmp_path, monkeypatch, empty_database):
    from alembic import command
    from mlflow.store.db.utils import _get_alembic_config

    older = shutil.copytree(FOLDER, tmp_path / "mlruns_example") / "mlflow.db"
    command.downgrade(_get_alembic_config(f"sqlite:///{older}"), "-1")
    monkeypatch.chdir(tmp_path)
    with example_copy() as uri:
        assert schema(older) != schema(uri.removeprefix("sqlite:///")) == schema(empty_database)
        assert tracking.Tracker("tickets-stand-in", uri).runs()
