"""The value that a decorated metric returns."""

from collections.abc import Mapping
from typing import Any, Self

import dspy


class Score(float, dspy.Prediction):
    """A row's score with its axes, feedback and pass or fail, in the one shape that all of DSPy accepts.

    It is a float, because `Evaluate` sums it and writes it to JSON. It is a `Prediction`, because GEPA reads
    feedback and objectives only from those. It is true only when the row passed, because bootstrapping keeps
    every truthy row as a demo.
    """

    def __new__(cls, score: float, *_: Any) -> Self:
        return float.__new__(cls, score)

    def __init__(
        self,
        score: float,
        passed: bool,
        axes: Mapping[str, float],
        feedback: str | None,
        objectives: Mapping[str, float],
    ) -> None:
        dspy.Prediction.__init__(self, score=score, feedback=feedback, objective_scores=dict(objectives))
        self._passed = passed
        self._axes = dict(axes)

    @property
    def passed(self) -> bool:
        return self._passed

    @property
    def axes(self) -> dict[str, float]:
        return self._axes

    def __bool__(self) -> bool:
        return self._passed

    def __reduce__(self) -> tuple[Any, ...]:
        return Score, (float(self), self._passed, self._axes, self["feedback"], self["objective_scores"])
