import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize, stats

from benchmarks import exact_coverage, intervals
from tracking.core.statistics import holm, mean_interval, paired_difference

seeded = settings(derandomize=True, deadline=None, max_examples=150, database=None)


@st.composite
def comparisons(draw):
    score = draw(
        st.sampled_from(
            [st.integers(0, 1), st.sampled_from([0, 0.1, 0.3, 0.7, 1]), st.floats(0, 1), st.floats(-1e4, 1e4)]
        )
    )
    size = draw(st.integers(2, 40))
    rows = draw(st.lists(st.tuples(score, score, st.integers(0, 11)), min_size=size, max_size=size))
    a, b, groups = map(list, zip(*rows, strict=True))
    if draw(st.booleans()):
        b = [max(pair) for pair in zip(a, b, strict=True)]
    return a, b, groups if draw(st.booleans()) and len(set(groups)) > 1 else None


def flipped(fixed, broken, rows):
    counts = (fixed, broken, rows - fixed - broken)
    return np.repeat([0, 1, 1], counts), np.repeat([1, 0, 1], counts)


@pytest.mark.parametrize(("passed", "rows"), [(0, 1), (0, 20), (20, 20), (17, 20), (81, 263)])
@pytest.mark.parametrize("confidence", [0.8, 0.95])
def test_a_pass_rate_gets_wilsons_interval(passed, rows, confidence):
    expected = stats.binomtest(passed, rows).proportion_ci(confidence, method="wilson")
    assert mean_interval([True] * passed + [False] * (rows - passed), confidence=confidence) == pytest.approx(expected)


def test_evenly_spread_scores_get_students_interval():
    values = np.random.default_rng(0).uniform(200, 900, 25)
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    assert mean_interval(values) == pytest.approx(expected, rel=1e-4)


def test_the_interval_leans_towards_a_long_tail():
    values = np.random.default_rng(0).lognormal(5, 1, 30)
    low, high = mean_interval(values)
    student = stats.ttest_1samp(values, 0).confidence_interval()
    assert low == pytest.approx(student.low, rel=1e-4)
    assert high > 1.02 * student.high


@pytest.mark.parametrize(
    ("values", "groups"),
    [([], None), ([0.4], None), ([250, 250], None), ([0, 1, 1], "aaa"), ([1, np.nan], None), ([1, np.inf], None)],
)
def test_no_interval_where_the_spread_is_unknown(values, groups):
    assert mean_interval(values, groups) is None


@pytest.mark.parametrize("value", [0, 0.7, 1])
@pytest.mark.parametrize("groups", [None, list(range(10)) * 3])
def test_constant_scores_leave_room_for_doubt(value, groups):
    low, high = mean_interval([value] * 30, groups)
    assert 0 <= low <= value <= high <= 1
    assert high - low > 0.1


def test_copies_within_a_group_add_no_evidence():
    a, b = np.random.default_rng(0).random((2, 12))
    groups = list(range(12)) * 5
    assert mean_interval(np.tile(a, 5), groups) == pytest.approx(mean_interval(a))
    copied, plain = paired_difference(np.tile(a, 5), np.tile(b, 5), groups), paired_difference(a, b)
    assert copied.interval == pytest.approx(plain.interval)
    assert copied.p_value == pytest.approx(plain.p_value)


def test_evenly_spread_changes_get_the_paired_t_test():
    rng = np.random.default_rng(1)
    a = rng.uniform(200, 900, 25)
    b = a + rng.uniform(-40, 60, 25)
    expected, result = stats.ttest_rel(b, a), paired_difference(a, b)
    assert result.p_value == pytest.approx(expected.pvalue, rel=0.01)
    assert result.interval == pytest.approx(expected.confidence_interval(), abs=0.01)


@pytest.mark.parametrize(("fixed", "broken", "rows"), [(3, 1, 50), (2, 2, 30), (6, 2, 100)])
def test_rare_flips_get_tangos_interval_plus_a_quarter_row(fixed, broken, rows):
    def score(delta):
        linear = (2 * rows - fixed + broken) * delta - fixed - broken
        rate = (np.sqrt(linear**2 + 8 * rows * broken * delta * (1 - delta)) - linear) / (4 * rows)
        return (fixed - broken - rows * delta) / np.sqrt(rows * (2 * rate + delta * (1 - delta)))

    low, high = (optimize.brentq(lambda d, z=z: score(d) - z, -0.9, 0.9) for z in stats.norm.ppf([0.975, 0.025]))
    result = paired_difference(*flipped(fixed, broken, rows))
    assert result.interval == pytest.approx((low - 0.25 / rows, high + 0.25 / rows))


@pytest.mark.parametrize("fixed", range(1, 8))
def test_a_few_fixed_rows_count_no_more_than_coin_tosses(fixed):
    p_value = paired_difference(*flipped(fixed, 0, 100)).p_value
    assert p_value >= stats.binomtest(fixed, fixed).pvalue - 1e-12
    assert (p_value < 0.05) == (fixed >= 6)


@pytest.mark.parametrize(("a", "b", "groups"), [([0], [1], None), ([0] * 9, [1] * 9, "g" * 9)])
def test_one_draw_settles_nothing(a, b, groups):
    result = paired_difference(a, b, groups)
    assert (result.delta, result.interval, result.p_value) == (1, None, 1)
    assert result.rows_needed > len(a)


@pytest.mark.parametrize(("a", "b"), [([1] * 30, [1] * 30), ([0] * 30, [0] * 30), ([0.3] * 30, [0.1 + 0.2] * 30)])
def test_identical_scores_differ_by_nothing_but_prove_no_equality(a, b):
    result = paired_difference(a, b)
    assert (result.delta, result.p_value, result.rows_needed) == (0, 1, None)
    assert result.interval[0] < -0.01 and result.interval[1] > 0.01


@pytest.mark.parametrize(("rows", "significant"), [(2, False), (5, False), (20, True)])
def test_five_more_tokens_on_every_row(rows, significant):
    tokens = np.linspace(100, 2000, rows).round()
    result = paired_difference(tokens, tokens + 5)
    assert result.delta == 5
    assert (result.p_value < 0.05) == significant
    assert result.interval[0] < 5 <= result.interval[1]


@pytest.mark.parametrize("unit", [1e-6, 1e6])
def test_the_unit_does_not_matter(unit):
    a, b = np.random.default_rng(0).integers(2, 6, (2, 30))
    plain, scaled = paired_difference(a, b), paired_difference(a * unit, b * unit)
    assert scaled.p_value == pytest.approx(plain.p_value)
    assert np.divide(scaled.interval, unit) == pytest.approx(plain.interval)


@pytest.mark.parametrize(("fixed", "broken", "rows"), [(6, 3, 30), (3, 1, 50), (2, 0, 40)])
def test_the_rows_needed_give_about_80_percent_power(fixed, broken, rows):
    needed = paired_difference(*flipped(fixed, broken, rows)).rows_needed
    samples = np.random.default_rng(0).multinomial(needed, np.array([fixed, broken, rows - fixed - broken]) / rows, 300)
    assert 0.75 < np.mean([paired_difference(*flipped(f, b, needed)).p_value < 0.05 for f, b, _ in samples]) < 0.9


@seeded
@given(comparisons(), st.sampled_from([0.5, 0.8, 0.95, 0.99]))
def test_the_interval_and_the_test_agree(comparison, confidence):
    result = paired_difference(*comparison, confidence)
    low, high = result.interval
    assert low - 1e-9 <= result.delta <= high + 1e-9
    assert (result.p_value < round(1 - confidence, 2)) == (low > 0 or high < 0)
    if confidence == 0.95 and result.delta and result.p_value >= 0.05:
        assert result.rows_needed > len(comparison[0])


@seeded
@given(comparisons(), st.randoms(use_true_random=False))
def test_row_order_does_not_matter(comparison, random):
    order = random.sample(range(len(comparison[0])), len(comparison[0]))
    a, b, groups = (column and [column[i] for i in order] for column in comparison)
    assert paired_difference(a, b, groups) == paired_difference(*comparison)
    assert mean_interval(a, groups) == mean_interval(comparison[0], comparison[2])


@seeded
@given(comparisons())
def test_swapping_the_programs_mirrors_the_result(comparison):
    a, b, groups = comparison
    forward, backward = paired_difference(a, b, groups), paired_difference(b, a, groups)
    assert backward.p_value == pytest.approx(forward.p_value)
    assert backward.interval == pytest.approx((-forward.interval[1], -forward.interval[0]))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: paired_difference([], []), "0 and 0 scores"),
        (lambda: paired_difference([1], [1, 0]), "1 and 2 scores"),
        (lambda: paired_difference([1, np.nan], [1, 0]), "NaN"),
        (lambda: paired_difference([1, 0], [1, 0], ["a"]), "1 group labels for 2 rows"),
        (lambda: mean_interval([1, 0], confidence=95), "between 0 and 1"),
        (lambda: mean_interval([[1, 0]]), "flat list"),
        (lambda: holm([0.1, np.nan]), "between 0 and 1"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_holm_steps_down_and_keeps_the_order():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert holm([0.6, 0.7]) == [1, 1]
    assert holm([]) == []


def test_every_pass_fail_outcome_of_20_rows_meets_the_targets():
    coverage, false_verdicts = exact_coverage.paired(20)
    assert coverage.min() >= 0.93
    assert false_verdicts.max() <= 0.05


@pytest.mark.parametrize("name", ["continuous", "binary, groups of 5"])
def test_simulated_coverage_holds_without_a_wide_interval(name):
    (setting,) = (setting for setting in intervals.TARGETS if setting.name == name)
    rng = np.random.default_rng(0)
    cell = intervals.measure(setting, 100, 600, intervals.true_means(setting, rng), rng)
    assert 0.93 <= cell["coverage"] <= 0.98
    assert cell["false verdicts"] <= 0.07


def test_the_benchmarks_bootstrap_is_scipys():
    rng = np.random.default_rng(0)
    changes = rng.lognormal(0, 1, 30)
    expected = stats.bootstrap((changes,), np.mean, method="BCa", rng=rng).confidence_interval
    repeated = np.mean([intervals.bca(changes[None], rng)[0] for _ in range(10)], axis=0)
    assert repeated == pytest.approx(expected, rel=0.015)
