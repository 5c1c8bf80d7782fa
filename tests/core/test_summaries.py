import dspy
import pytest

from tests.tickets import tickets


def test_copies_of_a_row_are_one_draw(tracker):
    rows = tickets()[:6]
    scores = {row.text: number / 5 for number, row in enumerate(rows)}

    def interval(examples):
        return tracker.evaluate(lambda text: dspy.Prediction(), examples, lambda gold, pred: scores[gold.text]).interval

    assert interval(rows * 8) == pytest.approx(interval(rows))
