"""Recognising what an optimizer put into a program.

A saved program keeps nothing but its prompts, so lineage is tied to their content. Each piece that an optimizer
can write has a mark, a short digest. The registry knows which optimization first wrote each mark.
"""

import itertools
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from tracking.core.folding import fold
from tracking.core.programs import Contents
from tracking.core.records import PredictorRecord, ProgramRecord
from tracking.core.values import digest

LIVE_MARK = "_tracking_lineage"
_SENTENCE_END = re.compile(r"(?<=[.!?。])\s+|\n")
_SHORTEST_SENTENCE = 24  # Anyone might write a shorter one.


@dataclass(frozen=True)
class Lineage:
    """The optimizations behind a program, and the row sets that it learned from and was selected on."""

    optimizations: frozenset[str] = frozenset()
    learned: frozenset[str] = frozenset()
    selected: frozenset[str] = frozenset()

    def __or__(self, other: "Lineage") -> "Lineage":
        return Lineage(
            self.optimizations | other.optimizations, self.learned | other.learned, self.selected | other.selected
        )


def prompt_marks(program: ProgramRecord) -> frozenset[str]:
    return frozenset(_mark(*piece) for predictor in program.predictors.values() for piece in _pieces(predictor))


def model_marks(program: ProgramRecord) -> frozenset[str]:
    """Marks that only fine-tuning writes: choosing an existing model teaches it nothing."""
    return frozenset(_mark("model", model["model"]) for model in program.models)


def live_marks(contents: Contents) -> frozenset[str]:
    """Marks set on the objects themselves, where an optimizer's work shows in no prompt."""
    return frozenset(mark for module in contents.modules.values() for mark in vars(module).get(LIVE_MARK, ()))


def all_marks(program: ProgramRecord, contents: Contents) -> frozenset[str]:
    return prompt_marks(program) | model_marks(program) | live_marks(contents)


def _mark(*piece: Any) -> str:
    return digest(piece)[:16]


def _pieces(predictor: PredictorRecord) -> Iterator[tuple[Any, ...]]:
    """Pieces small enough that editing one leaves the others to be recognised."""
    yield "instructions", fold(predictor.instructions)
    for sentence in map(fold, _SENTENCE_END.split(predictor.instructions)):
        if len(sentence) >= _SHORTEST_SENTENCE:
            yield "instructions", sentence
    for name, field in predictor.fields.items():
        yield "field", name, field["prefix"], field["description"], fold(predictor.instructions)
    if decisions := predictor.settings.get("decisions"):
        yield "decisions", decisions
    demos = [digest(demo) for demo in predictor.demos]
    if demos:
        yield "demos", sorted(demos)
    # A labelled row could be picked by hand, so it counts only beside its neighbour. A bootstrapped one could not.
    yield from (("neighbours", *pair) for pair in itertools.pairwise(demos))
    yield from (("demo", key) for key, demo in zip(demos, predictor.demos, strict=True) if demo.get("augmented"))


def explain(writers: Mapping[str, Iterable[str]], local: Iterable[str]) -> set[str]:
    """The optimizations that account for a program, given those that wrote each of its marks.

    Several can write the same mark, as cross-validation folds do when they share rows. A mark needs only one
    origin: this experiment's own (`local`) where there is one, and never one whose marks are all among those of
    an optimization that accounts for more.
    """
    local = set(local)
    wrote: dict[str, set[str]] = {}
    for mark, optimizations in writers.items():
        for optimization in optimizations:
            wrote.setdefault(optimization, set()).add(mark)
    at_home = {mark for optimization in wrote.keys() & local for mark in wrote[optimization]}
    return {
        optimization
        for optimization, marks in wrote.items()
        if (optimization in local or not marks <= at_home) and not any(marks < other for other in wrote.values())
    }
