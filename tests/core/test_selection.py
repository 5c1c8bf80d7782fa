import numpy as np
import pytest

from benchmarks import winner_bias
from tracking.core.selection import corrected_best


@pytest.fixture
def table():
    return (np.random.default_rng(0).random((20, 60)) < 0.6).astype(float)


@pytest.mark.parametrize("setting", [s for s in winner_bias.SETTINGS if s.target], ids=lambda s: s.name)
def test_at_least_half_of_the_bias_goes(setting):
    rng = np.random.default_rng(0)
    before, after = np.mean([winner_bias.errors(setting, 10, 30, rng) for _ in range(200)], axis=0)
    assert abs(after) < before / 2


def test_a_trial_that_wins_on_every_row_keeps_its_score():
    scores = np.random.default_rng(0).random(31)
    assert corrected_best([scores - 0.1, scores, scores / 2]) == pytest.approx(scores.mean())


def test_trials_that_each_give_one_label_to_every_row_keep_the_score_of_chance():
    assert corrected_best(np.tile(np.eye(4), 3)) == 0.25


@pytest.mark.parametrize("copies", [1, 3])
def test_one_candidate_needs_no_correction(copies):
    assert corrected_best([[1, 0, 1, 1]] * copies) == 0.75


def test_repeated_trials_change_nothing(table):
    assert corrected_best(np.vstack([table, table[:7], table[:7]])) == corrected_best(table)


def test_row_order_does_not_matter(table):
    groups = np.arange(60) // 3
    assert corrected_best(table[:, ::-1]) == corrected_best(table)
    assert corrected_best(table[:, ::-1], groups=list(groups[::-1])) == corrected_best(table, groups=list(groups))


def test_groups_stay_whole(table):
    assert corrected_best(np.tile(table, 4), groups=list(range(60)) * 4) == pytest.approx(corrected_best(table))


def test_the_estimate_follows_the_scale(table):
    assert corrected_best(100 * table + 5) == pytest.approx(100 * corrected_best(table) + 5)


def test_a_named_winner_is_never_raised_above_its_own_score():
    assert corrected_best([[1] * 8, [1, 0] * 4], winner=1) == 0.5


@pytest.mark.parametrize(
    ("scores", "groups"),
    [([], None), ([[]], None), ([[1], [0]], None), ([[1, 0], [0, 1]], "aa"), ([[1, np.nan], [0, 1]], None)],
)
def test_no_estimate_without_rows_to_hold_out(scores, groups):
    assert corrected_best(scores, groups=groups) is None


def test_bad_input_is_named():
    with pytest.raises(ValueError, match="same rows"):
        corrected_best([[1, 0], [1]])
    with pytest.raises(ValueError, match="numbered 0 to 1"):
        corrected_best([[1, 0], [0, 1]], winner=2)
