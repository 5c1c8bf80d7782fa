import pytest

from tracking import ConfigError
from tracking.config.document import Document, resolve


def read(tmp_path, text, *overrides):
    path = tmp_path / "file.yaml"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return Document(path, overrides)


def test_only_plain_numbers_and_booleans_convert(tmp_path):
    values = read(tmp_path, "a: [yes, no, on, 007, 12:30, 2024-01-01, '3', 3, -0.5, 1e-3, true, null]").values
    assert resolve(values["a"]) == ["yes", "no", "on", "007", "12:30", "2024-01-01", "3", 3, -0.5, 0.001, True, None]


def test_an_override_of_a_merged_anchor_changes_one_place(tmp_path):
    text = "a: &base {x: {n: 1}, y: 2}\nb: {y: 3, <<: *base}\n"
    document = read(tmp_path, text, "b.x.n=9")
    assert resolve(document.values) == {"a": {"x": {"n": 1}, "y": 2}, "b": {"x": {"n": 9}, "y": 3}}
    assert not document.repeats


def test_overrides_take_lists_indexes_and_awkward_text(tmp_path):
    document = read(tmp_path, "a: [1, 2]", "a.1=5", "b.c=[x, 2]", "d=q -> n: int #1", "e=null")
    assert resolve(document.values) == {"a": [1, 5], "b": {"c": ["x", 2]}, "d": "q -> n: int #1", "e": None}


@pytest.mark.parametrize("override", ["a", "=1", "a..b=1", "a.2=1", "b=[1"])
def test_a_malformed_override_is_refused(tmp_path, override):
    with pytest.raises(ConfigError, match="--set"):
        read(tmp_path, "a: [1, 2]", override)


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12))
MERGES = "a0: &a0 {x: 1}\n" + "".join(f"a{n}: &a{n} {{<<: [{', '.join([f'*a{n - 1}'] * 9)}]}}\n" for n in range(1, 12))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        pytest.param(BOMB, "aliases expanded", id="aliases"),
        pytest.param(MERGES, "aliases expanded", id="merges"),
        pytest.param("a: " + "[" * 50_000 + "]" * 50_000, "nested more than", id="deep"),
        pytest.param("a: &a [*a]", "holds itself", id="cycle"),
        pytest.param("a: " + "x" * 1_000_001, "larger than", id="large"),
        pytest.param("a: !!python/name:os.getcwd", "tags", id="tag"),
        pytest.param("a: 1\n---\nb: 2", "line 2", id="two documents"),
        pytest.param("", "must hold sections", id="empty"),
        pytest.param(b"a: \xff\xfe\x00", "UTF-8", id="binary"),
    ],
)
def test_an_unusable_file_is_refused_at_once(tmp_path, text, message):
    with pytest.raises(ConfigError, match=message):
        read(tmp_path, text)


def test_a_syntax_error_gives_the_line_without_quoting_it(tmp_path):
    with pytest.raises(ConfigError, match="line 2") as caught:
        read(tmp_path, "a: 1\nkey: hunter2hunter2: x\n")
    assert "hunter2" not in str(caught.value)
    assert caught.value.__suppress_context__


@pytest.mark.parametrize("line", ["\trows: a.csv", "  rows:\xa0a.csv"])
def test_a_space_that_cannot_be_seen_is_named(tmp_path, line):
    (file := tmp_path / "a.yaml").write_text(f"data:\n{line}\n  inputs: [text]\n", encoding="utf-8")
    with pytest.raises(ConfigError, match="Line 2 has a tab or a no-break space"):
        Document(file)
