import datetime

import dspy
import numpy
import pydantic
from hypothesis import given
from hypothesis import strategies as st

from tests.tickets import run_python
from tracking.core.matching import RowIndex
from tracking.core.rows import Row, Split
from tracking.core.values import decode, digest, encode

leaves = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text() | st.binary() | st.dates()
values = st.recursive(
    leaves,
    lambda inner: (
        st.lists(inner, max_size=3) | st.tuples(inner) | st.dictionaries(st.text() | st.integers(), inner, max_size=3)
    ),
    max_leaves=8,
)
records = st.lists(st.fixed_dictionaries({"text": st.text(), "extra": values}), min_size=1, max_size=6)


def split(rows, *inputs):
    return Split(dspy.Example(**row).with_inputs(*inputs or ["text"]) for row in rows)


def row(**inputs):
    return Row(inputs, inputs)


@given(values)
def test_values_come_back_with_their_types(value):
    assert repr(decode(encode(value))) == repr(value)


@given(records, st.randoms())
def test_row_order_and_key_order_do_not_count(rows, random):
    shuffled = [dict(reversed(row.items())) for row in random.sample(rows, len(rows))]
    assert split(shuffled).hash == split(rows).hash


@given(records, values)
def test_any_change_of_a_value_counts(rows, other):
    changed = [*rows[:-1], {**rows[-1], "extra": other}]
    same = other == rows[-1]["extra"] and digest(encode(other)) == digest(encode(rows[-1]["extra"]))
    assert (split(changed).hash == split(rows).hash) == same


def test_repeats_types_inputs_and_media_count_but_bookkeeping_does_not():
    base = {"text": "a", "n": 1}
    images = [dspy.Image(f"data:image/png;base64,{'A' * 400}{end}AAA") for end in "AB"]
    variants = [[base], [base, base], *([{**base, "n": n}] for n in ("1", 1.0, True, [1], (1,), *images))]
    hashes = [split(rows).hash for rows in variants] + [split([base], "text", "n").hash]
    assert len(set(hashes)) == len(hashes)
    assert split([{**base, "dspy_uuid": "x", "dspy_split": "train"}]).hash == hashes[0]


def test_a_deep_change_in_a_large_split_counts_in_every_process():
    source = """
        import dspy, random, sys
        from tracking.core.rows import Split
        rows = [dspy.Example(text=n, meta={"a": [{"b": {n, "x", "y"}}]}).with_inputs("text") for n in range(20000)]
        random.Random(sys.argv[1]).shuffle(shuffled := Split(rows))
        print(shuffled.hash)
        rows[14999].meta["a"][0]["b"].add("z")
        print(shuffled.hash)
    """
    first, second = run_python(source, 1).split(), run_python(source, 2).split()
    assert first == second
    assert first[0] != first[1]


@given(st.lists(st.text("abcXYZ-é", min_size=1), min_size=1, max_size=4), st.sampled_from(["  ", "\t", "\n", "\u00a0"]))
def test_case_and_whitespace_hide_no_row(words, gap):
    index = RowIndex.build([row(text=" ".join(words))])
    disguised = gap + gap.join(words).swapcase()
    assert row(text=disguised) in index
    assert row(renamed=disguised) in index
    assert row(text=disguised, context="added") in index
    assert row(text=" ".join(words) + "?") not in index


def test_what_is_the_same_row():
    index = RowIndex.build([row(premise="x-1", hypothesis=7)])
    assert row(premise="Ｘ-1", hypothesis="7") in index
    assert row(first=7, second="x-1") in index
    assert row(premise=7, hypothesis="x-1") not in index
    assert row(premise="x1", hypothesis=7) not in index
    assert row(premise="x-1") not in index


class Answer(pydantic.BaseModel):
    text: str
    sure: bool = False


def test_numpy_scalars_durations_and_unset_fields_come_back_as_they_were():
    given = [numpy.float32(0.1), numpy.bool_(True), numpy.int8(3), datetime.timedelta(days=-1, microseconds=5)]
    assert repr(decode(encode(given))) == repr(given)
    assert decode(encode(Answer(text="a"))).model_dump(exclude_unset=True) == {"text": "a"}
    assert digest(encode(Answer(text="a"))) == digest(encode(Answer(text="a", sure=False)))
