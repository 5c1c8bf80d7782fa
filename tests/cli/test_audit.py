import json
import os
import subprocess
import sys

import pytest


@pytest.fixture
def files(tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    texts = {"train": ["Where is my card", "Hello"], "same": ["where is my CARD"], "near": ["Where is my card?"]}
    for name, rows in texts.items():
        with open(f"{name}.csv", "w") as file:
            file.write("text,topic,label\n" + "".join(f"{text},cards,a\n" for text in rows))
    return "audit", "--train", "train.csv", "--inputs", "text, topic"


def test_same_rows_exit_1_with_the_overlaps_as_json(cli, files):
    done = cli(*files, "--val", "near.csv", "--test", "same.csv", "--json")
    assert done.exit_code == 1
    found = [
        [one[name] for name in ("source", "target", "same", "near")] for one in json.loads(done.stdout)["overlaps"]
    ]
    assert found == [["train", "val", 0, 1], ["train", "test", 1, 0], ["val", "test", 0, 1]]


@pytest.mark.parametrize(
    ("options", "status"),
    [([], 0), (["--fail-on", "group,near"], 1), (["--fail-on", "warning"], 1), (["--fail-on", "group"], 0)],
)
def test_fail_on_makes_it_stricter(cli, files, options, status):
    done = cli(*files, "--test", "near.csv", *options)
    assert done.exit_code == status
    assert "near.csv line 2" in done.stdout


def test_clean_copies_pass(cli, files):
    assert cli(*files, "--test", "same.csv", "--write-clean", "clean").exit_code == 1
    assert cli("audit", "--train", "clean/train.csv", "--test", "clean/test.csv", "--inputs", "text").exit_code == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--train train.csv --inputs text", "two or three"),
        ("--train train.csv --test sane.csv --inputs text", "Did you mean 'same.csv'"),
        ("--train train.csv --test same.csv", "There are: text, topic, label"),
        ("--write-clean clean", "--write-clean applies to files"),
        ("--fail-on naer", "Did you mean 'near'"),
    ],
)
def test_bad_input_exits_2(cli, files, arguments, message):
    done = cli("audit", *arguments.split())
    assert (done.exit_code, done.stdout) == (2, "")
    assert message in done.stderr


def test_files_need_no_store_and_neither_mlflow_nor_dspy(files):
    before = sorted(os.listdir())
    command = [sys.executable, "-X", "importtime", "-m", "tracking", *files, "--test", "near.csv"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "tracking.core.near" in imported
    assert not {"mlflow", "dspy", "pandas"} & imported
    assert sorted(os.listdir()) == before


def test_without_files_it_audits_the_experiment(cli, data):
    done = cli("audit", "--json")
    assert done.exit_code == 0
    assert {overlap["dataset"] for overlap in json.loads(done.stdout)["overlaps"]} == {"tickets"}
    assert cli("audit", "-e", "tickets", "--fail-on", "small").exit_code == 1
