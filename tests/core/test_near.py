import random
import subprocess
import sys
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tracking import ConfigError, DataError
from tracking.core import gram_index, gram_join, grams
from tracking.core.folding import fold
from tracking.core.near import near_pairs, near_rows
from tracking.core.reading import read_rows

THRESHOLDS = st.sampled_from([0.1, 0.3, 0.5, 2 / 3, 0.8, 0.9, 1.0])
ALPHABETS = ["ab ", "abcdefgh  AB.,-\n", "абвгд Ёё«»", "天地玄黄宇宙。、 ", "a😀é́ßﬁ\ud800\x00 ’"]


def gram_set(text):
    text = " ".join("".join(c for c in text if not unicodedata.category(c).startswith("P")).split())
    return {text[i : i + 5] for i in range(max(1, len(text) - 4))}


def check_against_brute_force(source, target, fields, threshold, match="folded"):
    keys = [[[fold(row[name], match) for name in fields] for row in rows] for rows in (source, target)]
    sets = [[[gram_set(text) for text in key] for key in side] for side in keys]
    pairs = []
    for j, theirs in enumerate(sets[1]):
        for i, ours in enumerate(sets[0]):
            score = min(len(a & b) / len(a | b) for a, b in zip(ours, theirs, strict=True))
            if score >= threshold and keys[0][i] != keys[1][j]:
                pairs.append((i, j, score))
    settings = {"fields": fields, "threshold": threshold, "match": match}
    assert near_pairs(source, target, **settings) == pairs
    assert near_rows(source, target, **settings) == sorted({j for _, j, _ in pairs if keys[1][j] not in keys[0]})
    return pairs


def edited(rng, text, alphabet, edits):
    for _ in range(rng.randint(0, edits)):
        at = rng.randint(0, len(text))
        text = text[:at] + "".join(rng.choices(alphabet, k=rng.randint(0, 4))) + text[at + rng.randint(0, 4) :]
    return text


def families(rng, alphabet, length, count, rows, fields=("a",), edits=4):
    """Two splits of edited copies of a few texts, so that many pairs lie close to any threshold."""
    bases = ["".join(rng.choices(alphabet, k=rng.randint(length // 2, length))) for _ in range(count)]
    return [
        [{name: edited(rng, rng.choice(bases), alphabet, edits) for name in fields} for _ in range(rows)]
        for _ in range(2)
    ]


@given(
    st.integers(0, 10**6),
    st.sampled_from(ALPHABETS),
    st.sampled_from([3, 12, 60, 400]),
    st.sampled_from([1, 2, 6]),
    st.sampled_from([("a",), ("a", "b")]),
    st.sampled_from(["folded", "exact"]),
)
def test_agrees_with_brute_force_on_edited_copies(seed, alphabet, length, count, fields, match):
    source, target = families(random.Random(seed), alphabet, length, count, 14, fields)
    for threshold in (0.3, 0.6, 0.8, 1.0):
        check_against_brute_force(source, target, fields, threshold, match)


VALUES = st.text(max_size=12) | st.none() | st.integers(0, 20) | st.dictionaries(st.text("a \u2003"), st.text("ab"))
ROWS = st.lists(st.fixed_dictionaries({"a": VALUES}), max_size=8)


@given(ROWS, ROWS, THRESHOLDS)
def test_agrees_with_brute_force_on_any_values(source, target, threshold):
    check_against_brute_force(source, target, ["a"], threshold)


@pytest.mark.parametrize("count", [1, 2, 8])
@pytest.mark.parametrize("fields", [("a",), ("a", "b")])
@pytest.mark.parametrize("crowded", [0, 10**9])
def test_agrees_with_brute_force_across_blocks_and_batches(monkeypatch, count, fields, crowded):
    monkeypatch.setattr(gram_index, "_CROWDED", crowded)
    monkeypatch.setattr(grams, "BLOCK_CHARACTERS", 300)
    monkeypatch.setattr(gram_join, "BLOCK_CHARACTERS", 3000)
    monkeypatch.setattr(gram_join, "_VISITS", 200)
    source, target = families(random.Random(count), "abcdefghij ", 150, count, 100, fields)
    assert check_against_brute_force(source, target, fields, 0.8)


@pytest.mark.parametrize("letters", [3000, 9000])
def test_agrees_with_brute_force_on_a_large_alphabet(letters):
    alphabet = "".join(map(chr, range(0x4E00, 0x4E00 + letters)))
    source, target = families(random.Random(0), alphabet, 120, 6, 40)
    assert check_against_brute_force([*source, {"a": alphabet}], target, ["a"], 0.8)


def test_similarity_equal_to_the_threshold_is_near():
    source, target = [{"a": "abcdefgh"}], [{"a": "abcdefghi"}]
    assert near_pairs(source, target, fields=["a"]) == [(0, 0, 0.8)]
    assert near_pairs(source, target, fields=["a"], threshold=0.8000001) == []


def test_a_row_that_is_the_same_as_one_row_is_not_counted_as_near_another():
    source, target = [{"a": "Where is it"}, {"a": "where is it?"}], [{"a": "WHERE  is it"}, {"a": "where is it!"}]
    assert near_rows(source, target, fields=["a"]) == [1]


@pytest.mark.parametrize("templates", [1, 4])
def test_rows_that_share_a_template_take_linear_work(monkeypatch, templates):
    compared = []
    similarities = gram_index.GramIndex.similarities

    def counting(self, sets, sources, targets):
        compared.append(len(sources))
        return similarities(self, sets, sources, targets)

    monkeypatch.setattr(gram_index.GramIndex, "similarities", counting)
    rng = random.Random(0)
    texts = ["".join(rng.choices("abcdefghijklmnop ", k=200)) for _ in range(templates)]
    rows = [{"a": f"{rng.choice(texts)} {number}"} for number in range(6000)]
    assert near_rows(rows[:3000], rows[3000:], fields=["a"]) == list(range(3000))
    assert sum(compared) < 3000 * 3000 / 50


@pytest.mark.parametrize(
    "settings", [{"threshold": 0}, {"threshold": 80}, {"threshold": float("nan")}, {"match": "loose"}, {"fields": []}]
)
def test_wrong_settings_are_refused(settings):
    with pytest.raises(ConfigError):
        near_rows([], [], **{"fields": ["a"], **settings})


def test_a_missing_field_is_named():
    with pytest.raises(DataError, match="no field 'b'"):
        near_rows([{"a": "x"}], [{"a": "y"}], fields=["b"])


def test_importing_loads_no_heavy_library():
    code = "import sys, tracking.core.near, tracking.core.reading; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"numpy", "pandas", "dspy", "mlflow"} & set(loaded)


def test_gsm8k_is_most_similar_at_0_704(public_data):
    train, test = (read_rows(public_data / "gsm8k" / f"{name}.jsonl").rows for name in ("train", "test"))
    pairs = near_pairs(train, test, fields=["question"], threshold=0.7)
    assert round(max(pair.similarity for pair in pairs), 3) == 0.704
