import csv
import datetime
import enum
import io
import json
import tempfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tracking import ConfigError, DataError
from tracking.core import cells, workbooks
from tracking.core.reading import read_rows
from tracking.core.rows import Row, hash_rows

ROWS = [
    {"text": "Où est ma carte, s'il vous plaît ?", "gold_label": "007"},
    {"text": 'He said "no"; twice\nand left', "gold_label": "NA"},
    {"text": " indented", "gold_label": "None"},
]


def table(rows=ROWS, header=None):
    return [header or list(rows[0]), *(list(row.values()) for row in rows)]


def delimited(lines, delimiter=",", **options):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator="\n", **options).writerows(lines)
    return text.getvalue()


def workbook(lines, edit=lambda sheet: None):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    for line in lines:
        book.active.append(line)
    edit(book.active)
    book.save(buffer)
    return buffer.getvalue()


def parquet(frame):
    buffer = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.Table.from_pandas(frame), buffer)
    return buffer.getvalue()


def read(name, content, fields=("text",), **options):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, name)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_rows(path, fields=fields, **options)


CSV = delimited(table())
JSONL = "".join(json.dumps(row) + "\n" for row in ROWS)
SAME_ROWS = {
    "clean.csv": CSV,
    "bom.csv": CSV.encode("utf-8-sig"),
    "utf16.csv": CSV.encode("utf-16"),
    "utf16-no-bom.csv": CSV.encode("utf-16-le"),
    "crlf.CSV": CSV.replace("\n", "\r\n"),
    "cr.csv": CSV.replace("\n", "\r"),
    "semicolons.csv": delimited(table(), ";"),
    "separator-hint.csv": "sep=;\n" + delimited(table(), ";"),
    "blank-rows.csv": "\n" + CSV + ",\n\n  \n",
    "title.csv": "Tickets, March\n\n" + CSV,
    "title-like-the-column.csv": "Text\n" + delimited(table(), ";"),
    "headers.csv": delimited(table(header=[" Text", "Gold  Label "])),
    "trailing-separator.csv": delimited([[*line, ""] for line in table()]),
    "pandas-index.csv": pd.DataFrame(ROWS).to_csv(),
    "tabs.tsv": delimited(table(), "\t"),
    "excel-unicode.txt": delimited(table(), "\t").encode("utf-16"),
    "list.json": json.dumps(ROWS, indent=2),
    "wrapped.json": json.dumps({"version": 1, "data": ROWS}),
    "lines.json": JSONL,
    "lines.jsonl": JSONL,
    "windows.jsonl": (JSONL.replace("\n", "\r\n\r\n")).encode("utf-16"),
    "keys.jsonl": JSONL.replace('"gold_label"', '"Gold Label"'),
    "plain.parquet": parquet(pd.DataFrame(ROWS)),
    "indexed.parquet": parquet(pd.DataFrame(ROWS, index=[7, 3, 4])),
    "plain.xlsx": workbook(table()),
    "title.xlsx": workbook([["Tickets"], [], *([None, *line] for line in table(header=["TEXT", "Gold label"]))]),
}


@pytest.mark.parametrize("name", SAME_ROWS)
def test_a_file_as_people_save_it_gives_the_same_rows_and_hash(name):
    rows = read(name, SAME_ROWS[name]).rows
    assert rows == ROWS
    assert hash_rows(Row(row, ["text"]) for row in rows) == hash_rows(Row(row, ["text"]) for row in ROWS)


def test_a_space_after_every_separator_is_no_part_of_the_cells():
    rows = read("a.csv", 'label, text\ncard, "Lost,or stolen"\nfees, Why\n').rows
    assert rows == [{"label": "card", "text": "Lost,or stolen"}, {"label": "fees", "text": "Why"}]
    assert read("a.csv", "label, text\ncode,  pass\nfees,Why\n").rows[0]["text"] == "  pass"


CELLS = st.text("ab é中😀,;\t|\"'\n=0#", max_size=8)
TABLES = st.lists(
    st.fixed_dictionaries({"text": CELLS.filter(str.strip), "label": CELLS, "note": CELLS}), min_size=1, max_size=6
)


@given(
    TABLES,
    st.sampled_from(",;\t|"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32"]),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(["", "Export\n", "\nExport, 2 of 3; final\n\n"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_any_table_survives_any_dialect(rows, delimiter, encoding, newline, title, quoting):
    lines = [["TEXT", " Label", "note "], *([row["text"], row["label"], row["note"]] for row in rows)]
    text = title + delimited(lines, delimiter, quoting=quoting)
    found = read("a.csv", text.replace("\n", newline).encode(encoding))
    assert found.rows == rows
    assert found.lines[0] == title.count("\n") + 2


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=6,
)


@given(st.lists(st.fixed_dictionaries({"text": VALUES}), min_size=1, max_size=4), st.booleans())
def test_json_values_keep_their_types(rows, escaped):
    lines = [json.dumps(row, ensure_ascii=escaped) for row in rows]
    assert repr(read("a.jsonl", "\n".join(lines)).rows) == repr(rows)
    assert repr(read("a.json", f"[{','.join(lines)}]").rows) == repr(rows)


@given(st.sampled_from(sorted(SAME_ROWS)), st.floats(0, 1), st.integers(0, 20), st.binary(max_size=3))
def test_a_damaged_file_gives_rows_or_our_error(name, where, removed, inserted):
    content = SAME_ROWS[name] if isinstance(SAME_ROWS[name], bytes) else SAME_ROWS[name].encode()
    at = int(where * len(content))
    try:
        rows = read(name, content[:at] + inserted + content[at + removed :]).rows
    except DataError as error:
        assert name in str(error)
    else:
        assert all("text" in row for row in rows)


BROKEN = {
    "short.csv": ("text,label\na,b\nc\n", "line 3 has 1 cell"),
    "long.csv": ('text,label\n"a\nb",c\nd,e,f\n', "line 4 has 3 cells"),
    "open-quote.csv": ('text,label\na,b\n"c,d\ne,f\n', "line 3 is broken"),
    "windows.csv": ("text\na\ncafé\n".encode("cp1252"), "line 3 is not valid UTF-8.*Windows encoding"),
    "twice.csv": ("text,a,a\n1,2,3\n", "names the column 'a' twice"),
    "case.csv": ("text,a,A\n1,2,3\n", "differ only in case"),
    "unnamed.csv": ("text,,b\n1,2,3\n", "column 2, which has no name"),
    "joined.csv": ("text,a\n1,2\ntext,a\n3,4\n", "line 3 repeats the header"),
    "other.csv": ("Title\nquery,label\na,b\n", "no column 'text'.*line 2.*'query'"),
    "empty.csv": ("", "is empty"),
    "cut.jsonl": ('{"text": "a"}\n{"text": "b"\n{"text": "c"}\n', "line 2 is not valid JSON"),
    "scalar.jsonl": ('{"text": "a"}\n\n7\n', "line 3 is not a JSON object"),
    "lacking.jsonl": ('{"text": "a"}\n{"label": "b"}\n', "line 2 has no 'text'"),
    "key-twice.jsonl": ('{"text": "a", "text": "b"}\n', "line 1.*'text' twice"),
    "deep.jsonl": ('{"text": ' + "[" * 101 + "]" * 101 + "}", "line 1.*more than 100 levels"),
    "deeper.jsonl": ('{"text": ' + "[" * 200_000 + "]" * 200_000 + "}", "line 1.*more than 100 levels"),
    "comma.json": ('[\n{"text": "a"}\n{"text": "b"}]', "line 3 is not valid JSON"),
    "columns.json": ('{"text": {"0": "a"}}', "not a list of rows"),
    "text.parquet": (CSV, "not a readable Parquet file"),
    "text.xlsx": (CSV, "not a readable workbook"),
    "formula.xlsx": (workbook([["text"], ["=1+1"]]), "row 2: cell A2 is a formula with no saved result"),
    "error.xlsx": (workbook([["text"], ["#DIV/0!"]]), "row 2: cell A2 holds the error"),
    "two.xlsx": (workbook(table(), lambda sheet: sheet.parent.copy_worksheet(sheet)), "rows on the sheets"),
    "stray.xlsx": (workbook(table(), lambda sheet: sheet.cell(1_000_000, 16_000, "x")), "limit of 10,000,000 cells"),
    "old.xls": (CSV, "Save it as .csv"),
}


@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_file_is_refused_with_the_place_and_the_cause(name):
    content, message = BROKEN[name]
    with pytest.raises(DataError, match=message) as caught:
        read(name, content)
    assert name in str(caught.value)


def test_a_title_is_not_taken_for_the_header_when_no_column_is_named():
    with pytest.raises(DataError, match="title"):
        read("a.csv", "Tickets\ntext;label\na;b\nc;d\n", fields=())


def test_a_missing_file_names_its_neighbour(tmp_path):
    (tmp_path / "train.csv").write_text(CSV, encoding="utf-8")
    with pytest.raises(DataError, match=r"Did you mean 'train\.csv'"):
        read_rows(tmp_path / "trian.csv")
    with pytest.raises(DataError, match="is a folder"):
        read_rows(tmp_path)


def test_a_long_document_fits_in_a_cell_up_to_the_limit(monkeypatch):
    content = "text\n" + "x" * 200_000
    assert len(read("a.csv", content).rows[0]["text"]) == 200_000
    monkeypatch.setattr(cells, "MAX_ROW_CHARACTERS", 199_999)
    with pytest.raises(DataError, match="line 2: the row is over the limit"):
        read("a.csv", content)


def test_a_workbook_that_unpacks_beyond_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(workbooks, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(DataError, match="unpacks to over the limit"):
        read("a.xlsx", workbook(table()))


def test_workbook_cells_are_text_as_the_sheet_shows_them():
    def edit(sheet):
        sheet["A2"].number_format, sheet["A3"].number_format = "000", "0.00"
        sheet.merge_cells("B2:B7")

    values = [7, 1.1, 0.1 + 0.2, 12, True, datetime.date(2024, 1, 31)]
    rows = read("a.xlsx", workbook([["text", "label"], *([value, "x"] for value in values)], edit)).rows
    assert rows == [{"text": text, "label": "x"} for text in ["007", "1.10", "0.3", "12", "TRUE", "2024-01-31"]]


class Colour(enum.Enum):
    RED = "red"


@pytest.mark.parametrize(
    ("kind", "cell", "value"),
    [
        (int, " 007", 7),
        ("int", "12.0", 12),
        (float, "-1.5E+01", -15.0),
        (bool, "No", False),
        ("json", '["a", 1]', ["a", 1]),
        (Colour, "red", Colour.RED),
        (int, "", None),
        (str, "", ""),
    ],
)
def test_types_convert_cells(kind, cell, value):
    [row] = read("a.csv", delimited([["text", "Value"], ["a", cell]]), types={"value": kind}).rows
    assert (row["value"], type(row["value"])) == (value, type(value))


@pytest.mark.parametrize(
    ("kind", "cell"), [(int, "1.000"), (int, "1_0"), (float, "1,5"), (float, "nan"), (bool, "maybe"), (Colour, "blue")]
)
def test_an_ambiguous_cell_is_refused_not_guessed(kind, cell):
    with pytest.raises(DataError, match=f"a.csv line 2: 'value' is '{cell}'"):
        read("a.csv", delimited([["text", "value"], ["a", cell]]), types={"value": kind})


def test_types_must_name_a_known_type_and_column():
    with pytest.raises(ConfigError, match="Did you mean 'float'"):
        read_rows(ROWS, types={"text": "flaot"})
    with pytest.raises(DataError, match="Did you mean 'text'"):
        read_rows(ROWS, types={"txt": int})


def test_a_column_keeps_the_spelling_that_the_caller_uses():
    assert read("a.csv", "USERTEXT,Gold Label\na,b\n", fields=["userText"]).rows == [
        {"userText": "a", "gold_label": "b"}
    ]


def test_containers_in_memory_give_plain_rows():
    rows = [{"n": 1, "tags": ["a"], "note": None}, {"n": 2, "tags": ["b"], "note": "x"}]
    with_numpy = ({**row, "n": np.int64(row["n"]), "tags": np.array(row["tags"])} for row in rows)
    for source in (pd.DataFrame(rows), pyarrow.Table.from_pylist(rows), with_numpy):
        assert repr(read_rows(source).rows) == repr(rows)


def test_examples_bring_their_inputs():
    import dspy

    examples = [dspy.Example(**row).with_inputs("text") for row in ROWS]
    found = read_rows(examples)
    assert (found.rows, found.inputs, found.where(1)) == (ROWS, ("text",), "row 2")
    with pytest.raises(DataError, match="row 4 has"):
        read_rows([*examples, examples[0].with_inputs("gold_label")])


@pytest.mark.parametrize(
    "source", [{"train": ROWS}, ["text"], 7, [{0: "a"}], pd.DataFrame([[1, 2]], columns=["a", "a"])]
)
def test_what_is_not_rows_is_refused(source):
    with pytest.raises(DataError):
        read_rows(source)
