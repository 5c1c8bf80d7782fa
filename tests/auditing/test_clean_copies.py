import datetime
import json

import openpyxl
import pandas as pd
import pytest

from tracking import ConfigError, DataError, TrackingWarning
from tracking.auditing import overlaps
from tracking.auditing.files import audit
from tracking.core.reading import read_rows

TRAIN = [
    {"Text": "Where is my card", "Gold Label": "007"},
    {"Text": 'Zoë said "no",\ntwice', "Gold Label": "-1.5"},
    {"Text": "Reset my password", "Gold Label": "NA"},
]
TEST = [{"Text": "where is my card", "Gold Label": "007"}, {"Text": "Reset my password!", "Gold Label": "NA"}]


def save(rows, path):
    frame = pd.DataFrame(rows)
    match path.suffix:
        case ".csv" | ".tsv":
            frame.to_csv(path, index=False, sep=";" if path.suffix == ".csv" else "\t", encoding="utf-16")
        case ".json" | ".jsonl":
            frame.to_json(path, orient="records", lines=path.suffix == ".jsonl")
        case ".parquet":
            frame.to_parquet(path)
        case ".xlsx":
            with pd.ExcelWriter(path, engine="openpyxl") as writer:
                frame.to_excel(writer, index=False)
                for cell in writer.book.active["A"]:
                    cell.data_type = "s"
    return path


def texts(report):
    return {file.split: [row["text"] for row in read_rows(file.path).rows] for file in report.written}


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".json", ".jsonl", ".parquet", ".xlsx"])
def test_copies_keep_the_format_and_every_row_but_the_leak(tmp_path, suffix):
    train, test = save(TRAIN, tmp_path / f"a{suffix}"), save(TEST, tmp_path / f"b{suffix}")
    before = train.read_bytes(), test.read_bytes()
    report = audit(train=train, test=test, inputs="text", write_clean=tmp_path / "clean")
    clean = {name: tmp_path / "clean" / f"{name}{suffix}" for name in ("train", "test")}
    assert read_rows(clean["train"]).rows == read_rows(train).rows[1:]
    assert read_rows(clean["test"]).rows == read_rows(test).rows
    assert read_rows(clean["train"]).headers == {"text": "Text", "gold_label": "Gold Label"}
    assert [(file.kept, file.dropped) for file in report.written] == [(2, 1), (2, 0)]
    assert (train.read_bytes(), test.read_bytes()) == before
    assert "Near rows were kept" in str(report)
    assert audit(**clean, inputs="text").passed


def test_whatever_fails_the_audit_leaves_the_less_protected_side(tmp_path, monkeypatch):
    monkeypatch.setattr(overlaps, "_INDEXED_AT_ONCE", 2)
    splits = {
        "train": [("in test", 1), ("in test!", 2), ("in val", 3), ("by group", 9), ("dropped from val", 5), ("ok", 6)],
        "val": [("in val", 7), ("In test", 8), ("dropped from val", 9)],
        "test": [("in test", 9)],
    }
    splits = {name: [{"text": text, "user": user} for text, user in rows] for name, rows in splits.items()}
    settings = {"inputs": "text", "group_by": "user", "fail_on": ["near", "group"]}
    report = audit(**splits, **settings, write_clean=tmp_path)
    assert texts(report) == {"train": ["dropped from val", "ok"], "val": ["in val"], "test": ["in test"]}
    assert audit(**{file.split: file.path for file in report.written}, **settings).passed


def test_nothing_is_overwritten(tmp_path):
    train, test = save(TRAIN, tmp_path / "train.csv"), save(TEST, tmp_path / "test.csv")
    (tmp_path / "linked").mkdir()
    (tmp_path / "linked" / "test.csv").symlink_to(train)
    before = train.read_bytes()
    for folder in (tmp_path, tmp_path / "linked", train):
        with pytest.raises(ConfigError, match=r"overwrites nothing|Can't write"):
            audit(train=train, test=test, inputs="text", write_clean=folder)
    assert train.read_bytes() == before
    assert not (tmp_path / "linked" / "train.csv").exists()


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=A1"])
def test_a_csv_that_would_hold_a_formula_is_written_as_json_lines(tmp_path, text):
    train = save([{"text": text}], tmp_path / "a.csv")
    with pytest.warns(TrackingWarning, match="formula"):
        audit(train=train, test=[{"text": "b"}], inputs="text", write_clean=tmp_path / "clean")
    assert sorted(path.name for path in (tmp_path / "clean").iterdir()) == ["test.jsonl", "train.jsonl"]
    assert json.loads((tmp_path / "clean" / "train.jsonl").read_text()) == {"text": text}


def test_a_workbook_holds_formulas_as_text(tmp_path):
    train = save([{"text": "=1+1"}, {"text": "#N/A"}, {"text": "a_x001B_b"}], tmp_path / "a.xlsx")
    report = audit(train=train, test=[{"text": "b"}], inputs="text", write_clean=tmp_path / "clean")
    assert {cell.data_type for cell in openpyxl.load_workbook(report.written[0].path).active["A"]} == {"s"}
    assert texts(report)["train"] == ["=1+1", "#N/A", "a\x1bb"]


def test_copies_hold_cells_as_typed_not_as_converted(tmp_path):
    train = save([{"text": "007"}, {"text": "008"}], tmp_path / "a.csv")
    report = audit(train=train, test=[{"text": 8}], inputs="text", types={"text": int}, write_clean=tmp_path / "clean")
    assert texts(report)["train"] == ["007"]


def test_rows_that_json_cannot_hold_leave_no_file(tmp_path):
    with pytest.raises(DataError, match="date"):
        audit(train=[{"text": "a"}], test=[{"text": datetime.date(2024, 1, 1)}], inputs="text", write_clean=tmp_path)
    assert not list(tmp_path.iterdir())
