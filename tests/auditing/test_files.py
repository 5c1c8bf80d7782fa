import json
import random
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tracking import ConfigError, DataError
from tracking.auditing.files import audit
from tracking.core.near import near_pairs
from tracking.core.reading import read_rows

SUM = "A crate holds {} apples and the farmer fills it on every single day of the week. How many is that in all?"


def rows(*texts, label="a"):
    return [{"text": text, "label": label} for text in texts]


def found(report, kind):
    return [finding for finding in report.findings if finding.kind == kind]


def counts(report):
    return [(overlap.source, overlap.target, overlap.same, overlap.near) for overlap in report.overlaps]


def test_overlaps_count_target_rows_for_each_pair_of_splits():
    report = audit(
        train=rows("Where is my card", "Reset my password", "Close the account"),
        val=rows("where  is my CARD", "Change my address"),
        test=rows("Reset my password!", "Change my address", "Change my address"),
        inputs="text",
    )
    assert counts(report) == [("train", "val", 1, 0), ("train", "test", 0, 1), ("val", "test", 2, 0)]
    assert [finding.severity for finding in report.findings[:3]] == ["error", "error", "warning"]
    assert not report.passed


def test_examples_stand_side_by_side_with_file_and_line(tmp_path):
    (tmp_path / "a.csv").write_text('Title\ntext,label\n"two\nlines",x\nWhere is my card,card\n')
    (tmp_path / "b.jsonl").write_text('\n{"text": "WHERE is my card", "label": "card"}\n')
    report = audit(train=tmp_path / "a.csv", test=tmp_path / "b.jsonl", inputs=["text"])
    [same] = found(report, "same")
    assert (same.count, same.lines) == (1, (2,))
    assert re.search(r"a\.csv line 5 +b\.jsonl line 2\n +text: Where is my card +text: WHERE is my card", str(report))
    first = json.loads(json.dumps(report.to_json(), allow_nan=False))["findings"][0]
    assert [(row["file"], row["line"]) for row in first["examples"][0]["rows"]] == [("a.csv", 5), ("b.jsonl", 2)]


def test_near_rows_whose_numbers_or_labels_differ_are_likely_templates():
    train = [*rows(SUM.format(3)), *rows("Please close my account today")]
    test = [*rows(SUM.format(4), SUM.format(3) + "?"), *rows("Please close my account today.", label="b")]
    report = audit(train=train, test=test, inputs="text")
    [near] = found(report, "near")
    assert {case.rows[1].line: case.likely_template for case in near.examples} == {1: True, 2: False, 3: True}
    assert (report.overlaps[0].likely_templates, report.passed) == (2, True)


def test_one_copy_is_found_among_many_templates():
    train = rows(*(SUM.format(number) for number in range(3000)))
    report = audit(
        train=train, test=rows(*(SUM.format(number) + " Explain." for number in (7, 2998, 3001))), inputs="text"
    )
    assert (report.overlaps[0].near, report.overlaps[0].likely_templates) == (3, 1)
    assert {case.rows[0].line for case in found(report, "near")[0].examples[:2]} == {8, 2999}


def test_long_examples_are_shown_where_they_differ():
    report = audit(train=rows(f"{SUM * 3} alpha"), test=rows(f"{SUM * 3} omega"), inputs="text")
    assert "alpha" in str(report)


def test_repeats_and_conflicting_labels():
    train = [*rows("one", "One", "two"), *rows("ONE", label="b")]
    report = audit(train=train, test=[*rows("one", "two"), *rows("three")], inputs="text")
    assert [(finding.target, finding.lines) for finding in found(report, "repeat")] == [("train", (2, 4))]
    assert [(f.source, f.target, f.lines) for f in found(report, "conflict")] == [
        ("train", "test", (1,)),
        ("train", "train", (4,)),
    ]


def test_ids_are_not_taken_for_labels_unless_named():
    train, test = ([{"id": number, "Row_ID": number, "text": "one", "label": "a"}] for number in (1, 2))
    assert not found(audit(train=train, test=test, inputs="text"), "conflict")
    assert found(audit(train=train, test=test, inputs="text", labels="id"), "conflict")


def test_labels_missing_from_train_are_named_but_free_answers_are_not():
    train = [{"text": f"t{n}", "label": "ab"[n % 2], "answer": f"answer {n}"} for n in range(20)]
    test = [{"text": f"u{n}", "label": label, "answer": "new"} for n, label in enumerate(["a", "B", "c", "c", ""])]
    [unseen] = found(audit(train=train, test=test, inputs="text"), "unseen-label")
    assert unseen.lines == (2, 3, 4)
    assert "'B', 'c'" in unseen.message


def test_a_column_of_fractions_has_no_missing_labels():
    train = [{"text": f"t{n}", "confidence": ["0.9", "1.0"][n % 2]} for n in range(20)]
    assert found(audit(train=train, test=[{"text": "u", "confidence": "0.55"}], inputs="text"), "unseen-label") == []


def test_empty_inputs():
    [empty] = found(audit(train=rows("a", " ", None, [], 0), test=rows("b"), inputs="text"), "empty")
    assert (empty.target, empty.lines) == ("train", (2, 3, 4))


def test_a_split_is_small_by_its_distinct_rows_or_groups():
    test = [{"text": str(number), "user": number % 25} for number in range(100)]
    train = [{"text": "x", "user": -1}]
    assert not found(audit(train=train, test=test, inputs="text"), "small")
    assert found(audit(train=train, test=test[:50] * 2, inputs="text"), "small")[0].count == 50
    assert "25 groups in test" in str(audit(train=train, test=test, inputs="text", group_by="user"))


def test_a_shared_group_is_found_and_a_blank_is_no_group():
    train = [{"text": "one", "user": "ann"}, {"text": "two", "user": ""}]
    test = [{"text": "three", "user": ""}, {"text": "four", "user": "Ann"}]
    assert found(audit(train=train, test=test, inputs="text", group_by="user"), "group")[0].lines == (2,)


def test_a_shared_passage_is_no_near_row_and_a_shared_instruction_is_nothing():
    def asked(passage, question):
        return {"rules": SUM, "passage": SUM.format(passage), "question": question}

    train, test = [asked(1, "Who?"), asked(2, "What?")], [asked(1, "When?"), asked(3, "Why?")]
    report = audit(train=train, test=test, inputs=["rules", "passage", "question"])
    assert counts(report) == [("train", "test", 0, 0)]
    assert [finding.lines for finding in found(report, "passage")] == [(1,)]


def test_key_match_threshold_and_types_change_what_counts():
    train, test = [{"id": "007", "text": "def Foo(): pass"}], [{"id": "7", "text": "def foo(): pass"}]

    def overlap(**settings):
        return counts(audit(train=train, test=test, inputs="text", **settings))[0][2:]

    assert overlap() == (1, 0)
    assert overlap(match="exact") == (0, 0)
    assert overlap(match="exact", threshold=0.2) == (0, 1)
    assert overlap(key="id") == (0, 1)
    assert overlap(key="id", types={"id": int}) == (1, 0)


@pytest.mark.parametrize(
    ("fail_on", "passed"), [((), True), ("near", False), (["repeat"], True), ("warning", False), ("error", True)]
)
def test_fail_on_takes_kinds_and_severities(fail_on, passed):
    assert audit(train=rows("Hello there"), test=rows("Hello there!"), inputs="text", fail_on=fail_on).passed is passed


def test_same_rows_fail_whatever_else_is_named():
    assert not audit(train=rows("a"), test=rows("a"), inputs="text", fail_on="group").passed


def test_users_text_stays_text():
    text = "<script>x</script> [red]\x1b[2J | *a*"
    report = audit(train=rows(text), test=rows(text), inputs="text")
    assert "<script>" not in report._repr_html_()
    assert "[red]\\x1b[2J" in str(report)


@pytest.mark.parametrize(
    ("settings", "error", "message"),
    [
        ({"test": None}, ConfigError, "two or three"),
        ({"inputs": ()}, ConfigError, "There are: text, label"),
        ({"inputs": "txt"}, DataError, "Did you mean 'text'"),
        ({"test": []}, DataError, "test has no rows"),
        ({"fail_on": "naer"}, ConfigError, "Did you mean 'near'"),
        ({"threshold": 80}, ConfigError, "at most 1"),
        ({"examples": -1}, ConfigError, "0 or more"),
    ],
)
def test_bad_arguments_are_named(settings, error, message):
    with pytest.raises(error, match=message):
        audit(**{"train": rows("a"), "test": rows("b"), "inputs": "text", **settings})


@given(st.integers(0, 10**6), st.sampled_from([0.5, 0.8]))
def test_counts_agree_with_all_pairs(seed, threshold):
    rng = random.Random(seed)

    def row():
        words = ["the quick brown fox jumps", rng.choice(["", "over", "Over!", "dogs"]), rng.choice(["1", "2", ""])]
        return {"text": " ".join(words), "label": rng.choice("ab")}

    def facts(row):
        return re.findall(r"\d+", row["text"]), row["label"]

    train, test = ([row() for _ in range(8)] for _ in range(2))
    same = {j for j, b in enumerate(test) for a in train if a["text"].lower().split() == b["text"].lower().split()}
    pairs = [pair for pair in near_pairs(train, test, fields=["text"], threshold=threshold) if pair.target not in same]
    near = {j for _, j, _ in pairs}
    copies = {j for i, j, _ in pairs if facts(train[i]) == facts(test[j])}
    [overlap] = audit(train=train, test=test, inputs="text", threshold=threshold).overlaps
    assert (overlap.same, overlap.near, overlap.likely_templates) == (len(same), len(near), len(near - copies))


def test_banking77(public_data):
    folder = public_data / "banking77"
    report = audit(train=folder / "train.csv", test=folder / "test.csv", inputs="text")
    assert counts(report) == [("train", "test", 7, 127)]
    assert [(finding.target, finding.count) for finding in found(report, "repeat")] == [("train", 4), ("test", 1)]


def test_gsm8k(public_data):
    folder = public_data / "gsm8k"
    report = audit(train=folder / "train.jsonl", test=folder / "test.jsonl", inputs="question")
    assert (counts(report), report.findings) == ([("train", "test", 0, 0)], ())


def test_xquad(public_data):
    everything = read_rows(public_data / "xquad_en" / "rows.jsonl").rows
    articles = list(dict.fromkeys(row["article"] for row in everything))[4::5]
    by_row = [number % 5 == 4 for number in range(len(everything))]
    by_article = [row["article"] in articles for row in everything]
    for held_out, size, same, passages in [(by_row, 238, 1, [237]), (by_article, 199, 0, [])]:
        train, test = (
            [r for r, held in zip(everything, held_out, strict=True) if held is side] for side in (False, True)
        )
        report = audit(train=train, test=test, inputs=["passage", "question"])
        assert (len(test), counts(report)) == (size, [("train", "test", same, 0)])
        assert [finding.count for finding in found(report, "passage")] == passages
