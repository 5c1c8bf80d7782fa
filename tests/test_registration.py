import enum
import random

import dspy
import pandas
import pytest

import tracking
from tests.tickets import run_python, tickets
from tracking.store.entries import Refusal, Retirement


def numbered(start, stop, **more):
    return [{"text": f"ticket number {n}", "label": f"label {n % 3}", **more} for n in range(start, stop)]


def texts(split):
    return {row.text for row in split}


def test_every_kind_of_source_gives_the_same_version(tracker, tmp_path):
    rows = numbered(0, 5)
    frame = pandas.DataFrame(rows)
    frame.to_csv(tmp_path / "rows.csv", index=False)
    frame.to_parquet(tmp_path / "rows.parquet")
    examples = [dspy.Example(**row).with_inputs("text") for row in rows]
    sources = [rows, rows[::-1], frame, tmp_path / "rows.csv", str(tmp_path / "rows.parquet"), examples]
    found = [tracker.register("d", train=source, inputs=["text"]) for source in sources]
    found.append(tracker.register("d", train=examples))
    assert {(data.version, data.hash, data.train.hash) for data in found} == {(1, found[0].hash, found[0].train.hash)}


def test_changed_content_is_a_new_version_and_the_old_one_stays(tracker):
    first = tracker.register("d", train=numbered(0, 5), test=numbered(5, 8), inputs=["text"])
    second = tracker.register("d", train=numbered(0, 5), test=numbered(5, 9), inputs=["text"])
    assert (first.version, second.version) == (1, 2)
    assert tracker.dataset("d").test == second.test
    assert tracker.dataset("d", 1).test.hash == first.test.hash != second.test.hash
    assert tracker.dataset("d").val == []


def test_a_dataset_opens_in_another_process(tracker, data):
    printed = run_python(
        "import sys, tracking; d = tracking.Tracker('tickets', sys.argv[1]).dataset('tickets');"
        "print(d.train.hash, d.test.hash, list(d.test[0].inputs().keys()))",
        tracker.uri,
    )
    assert printed.split() == [data.train.hash, data.test.hash, "['text']"]


class Mood(enum.Enum):
    GOOD = "good"
    BAD = "bad"


def test_types_convert_columns_and_survive_the_store(tracker, tmp_path):
    (tmp_path / "rows.csv").write_text("text,n,mood,code\nhello,7,good,007\n")
    tracker.register("d", test=tmp_path / "rows.csv", inputs=["text"], types={"n": int, "mood": Mood})
    assert tracker.dataset("d").test[0].toDict() == {"text": "hello", "n": 7, "mood": Mood.GOOD, "code": "007"}


def test_shared_rows_are_refused_by_name_and_recorded(tracker):
    test = [*numbered(5, 8), {"text": "  TICKET  Number 2", "label": "another"}]
    with pytest.raises(tracking.LeakageError, match=r"share 1 row:\n  train row 3 and test row 4: text='TICKET"):
        tracker.register("d", train=numbered(0, 5), test=test, inputs=["text"])
    assert [entry.action for entry in tracker.experiment.registry.entries(Refusal, tracker.experiment.id)] == [
        "register"
    ]
    with pytest.raises(tracking.NotFoundError):
        tracker.dataset("d")


def test_dropping_takes_from_the_less_protected_side(tracker):
    splits = {"train": numbered(0, 6), "val": numbered(4, 9), "test": numbered(5, 6) + numbered(8, 11)}
    data = tracker.register("d", **splits, inputs=["text"], on_overlap="drop")
    numbers = {name: [int(row.text.split()[-1]) for row in split] for name, split in data.splits.items()}
    assert numbers == {"train": [0, 1, 2, 3], "val": [4, 6, 7], "test": [5, 8, 9, 10]}


def test_exact_matching_and_a_key_change_what_is_the_same_row(tracker):
    tracker.register("code", train=[{"src": "X = 1"}], test=[{"src": "x = 1"}], inputs=["src"], match="exact")
    train, test = [{"id": 1, "text": "hello there"}], [{"id": "1", "text": "something else"}]
    with pytest.raises(tracking.LeakageError):
        tracker.register("keyed", train=train, test=test, inputs=["text"], key=["id"])


@pytest.mark.parametrize(("was", "becomes"), [("train", "test"), ("val", "test"), ("train", "val")])
def test_a_row_never_becomes_more_protected_until_retired(tracker, was, becomes):
    tracker.register("old", **{was: numbered(0, 3)}, inputs=["text"])
    with pytest.raises(tracking.LeakageError, match=f"now {becomes}, was {was} in old v1"):
        tracker.register("new", **{becomes: numbered(2, 5)}, inputs=["text"], on_overlap="drop")
    tracker.retire("old", "wrong file")
    assert tracker.register("new", **{becomes: numbered(2, 5)}, inputs=["text"]).version == 1
    [entry] = tracker.experiment.registry.entries(Retirement, tracker.experiment.id)
    assert entry.reason == "wrong file"
    with pytest.raises(tracking.NotFoundError, match="retired"):
        tracker.dataset("old")
    assert len(getattr(tracker.dataset("old", 1), was)) == 3


def test_a_test_row_may_become_train(tracker):
    tracker.register("d", train=numbered(0, 3), test=numbered(3, 6), inputs=["text"])
    assert tracker.register("d", train=numbered(0, 6), test=numbered(6, 9), inputs=["text"]).version == 2
    with pytest.warns(tracking.TrackingWarning, match="held out in 'd'"):
        tracker.register("other", train=numbered(6, 7), inputs=["text"])


def test_splitting_follows_the_fractions_and_strata_whatever_the_order(tracker, uri):
    rows = tickets()
    options = {"fractions": (0.5, 0.2, 0.3), "stratify": "intent", "seed": 3}
    data = tracker.register("d", rows=rows, **options)
    assert [len(split) for split in data.splits.values()] == [100, 40, 60]
    assert set(pandas.Series([row.intent for row in data.val]).value_counts()) == {5}
    assert tracking.Tracker("b", uri).register("d", rows=rows[::-1], **options).hash == data.hash
    assert tracking.Tracker("c", uri).register("d", rows=rows, **options | {"seed": 4}).hash != data.hash


def test_old_rows_and_groups_keep_their_split_as_the_data_grows(tracker):
    def rows(count):
        made = [{"text": f"question {n}", "article": f"article {n % 23 + n // 100 * 11}"} for n in range(count)]
        made += [{"text": f"QUESTION {n}", "article": f"copy {n}"} for n in range(0, count, 10)]
        random.Random(count).shuffle(made)
        return made

    before = tracker.register("d", rows=rows(100), inputs=["text"], group_by="article")
    after = tracker.register("d", rows=rows(300), inputs=["text"], group_by="article", seed=9)
    for name, split in before.splits.items():
        assert texts(split) < texts(after.splits[name])
    for field in ("article", "text"):
        values = [{row[field].lower() for row in split} for split in after.splits.values()]
        assert sum(map(len, values)) == len(set.union(*values))


def test_new_fractions_for_old_rows_say_that_they_have_no_effect(tracker):
    first = tracker.register("d", rows=numbered(0, 50), inputs=["text"])
    with pytest.warns(tracking.TrackingWarning, match="keep the splits"):
        assert (
            tracker.register("d", rows=numbered(0, 50), inputs=["text"], fractions=(0.2, 0.2, 0.6)).hash == first.hash
        )


def test_two_fractions_carve_val_out_of_train(tracker):
    data = tracker.register("d", train=numbered(0, 20), test=numbered(20, 25), inputs=["text"], fractions=(0.8, 0.2))
    assert [len(split) for split in data.splits.values()] == [16, 4, 5]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "Pass either"),
        ({"rows": numbered(0, 9), "train": numbered(9, 12)}, "Pass either"),
        ({"train": []}, "holds no rows"),
        ({"train": numbered(0, 3), "inputs": None}, "Which fields are the inputs"),
        ({"train": numbered(0, 3), "inputs": ["txet"]}, "Did you mean 'text'"),
        ({"train": numbered(0, 3), "on_overlap": "ignore"}, "on_overlap"),
        ({"train": numbered(0, 3), "match": "fuzzy"}, "match"),
        ({"train": numbered(0, 3), "test_budget": -1}, "test_budget"),
        ({"rows": numbered(0, 9), "fractions": (0.5, 0.2, 0.2)}, "add up to 1"),
        ({"rows": numbered(0, 2)}, "too few"),
        ({"train": numbered(0, 3), "test": numbered(0, 3), "on_overlap": "drop"}, "leaves none"),
    ],
)
def test_bad_arguments_name_the_cause(tracker, arguments, message):
    with pytest.raises(tracking.TrackingError, match=message):
        tracker.register("d", **{"inputs": ["text"], **arguments})


def test_banking77_is_refused_for_its_seven_shared_rows(tracker, public_data):
    files = {split: public_data / "banking77" / f"{split}.csv" for split in ("train", "test")}
    with pytest.raises(tracking.LeakageError, match="share 7 rows") as refusal:
        tracker.register("banking77", **files, inputs=["text"])
    assert str(refusal.value).count("and test.csv line") == 7
    data = tracker.register("banking77", **files, inputs=["text"], on_overlap="drop")
    assert len(data.test) == 3080
    assert 9990 <= len(data.train) <= 10003 - 7


@pytest.mark.parametrize(
    "option", [{"fractions": 0.8}, {"fractions": "abc"}, {"group_by": ["label"]}, {"types": int}, {"key": 3}]
)
def test_an_option_of_the_wrong_shape_is_named(tracker, option):
    with pytest.raises(tracking.ConfigError, match=f"{next(iter(option))} is "):
        tracker.register("odd", rows=numbered(0, 10), inputs=["text"], **option)


def test_options_may_come_from_pandas(tracker):
    frame = pandas.DataFrame(numbered(0, 10))
    data = tracker.register("frame", rows=frame, inputs=frame.columns[:1], fractions=pandas.Series([0.5, 0.3, 0.2]))
    assert (data.inputs, len(data.train), len(data.val)) == (("text",), 5, 3)


def test_given_splits_that_share_a_group_are_warned_of(tracker):
    with pytest.warns(UserWarning, match="share 3 values of 'label'"):
        tracker.register("mixed", train=numbered(0, 6), test=numbered(6, 12), inputs=["text"], group_by="label")


def test_a_value_that_cannot_be_read_back_is_named_at_once(tracker):
    with pytest.warns(UserWarning, match="won't be able to read 'month' back"):
        tracker.register("months", test=numbered(0, 2, month=pandas.Period("2024-01")), inputs=["text"])
