"""Built-in axes. Each is a metric by itself, can be called inside one of yours, and joins others in `combine`."""

import enum
import functools
import math
import re
from collections.abc import Callable, Mapping
from decimal import Decimal
from typing import Any

import dspy
from dspy.evaluate.metrics import f1_score, normalize_text

from tracking.core.errors import MetricError
from tracking.core.measurement import measurement_of
from tracking.core.metrics import Metric, as_metric
from tracking.core.records import Axis

__all__ = ["combine", "contains", "exact_match", "latency_budget", "numeric", "token_budget", "token_f1"]

_FOLDED = "ignoring case, ASCII punctuation and the articles a, an and the"
_NUMBER = re.compile(r"[-+]?(\d{1,3}(,\d{3})+(\.\d*)?|\d+\.?\d*|\.\d+)([eE][-+]?\d{1,3})?")


def exact_match(field: str = "answer", *, gold: str | None = None) -> Metric:
    """1 if the prediction's `field` is the row's `gold` (by default of the same name), or one of a list of them."""
    return _comparing("exact_match", f"1 if it is the gold answer, {_FOLDED}.", _equal, field, gold)


def contains(field: str = "answer", *, gold: str | None = None) -> Metric:
    """1 if the gold answer occurs in the prediction as whole words."""
    return _comparing("contains", f"1 if it holds the gold answer as whole words, {_FOLDED}.", _holds, field, gold)


def token_f1(field: str = "answer", *, gold: str | None = None) -> Metric:
    """SQuAD's F1 over words."""
    return _comparing("token_f1", f"the F1 of its words against the gold answer's, {_FOLDED}.", _f1, field, gold)


def numeric(field: str = "answer", *, gold: str | None = None, absolute: float = 0, relative: float = 0) -> Metric:
    """1 if the prediction is a number within `absolute` of the gold one, or within `relative` times its size."""
    near = functools.partial(_near, _limit("absolute", absolute), _limit("relative", relative))
    definition = f"1 if it is a number within {absolute:g}, or {relative * 100:g}%, of the gold answer."
    return _comparing("numeric", definition, near, field, gold)


def latency_budget(seconds: float) -> Metric:
    """1 if the program answered within `seconds`."""
    within = functools.partial(_within, "seconds", _limit("seconds", seconds))
    return _declare("latency_budget", f"1 if the program took at most {seconds:g} s when it was first run.", within)


def token_budget(tokens: int) -> Metric:
    """1 if the program's model calls for the row read and wrote at most `tokens`."""
    within = functools.partial(_within, "tokens", _limit("tokens", tokens))
    return _declare("token_budget", f"1 if the program's calls read and wrote at most {tokens:,} tokens.", within)


def combine(parts: Mapping[str, Callable[..., Any]], **options: Any) -> Metric:
    """One metric whose axes are the scores of other metrics. `options` are those of `tracking.metric`."""
    metrics = {name: as_metric(part) for name, part in parts.items()}
    axes = {name: next(iter(part.axes.values())) for name, part in metrics.items() if len(part.axes) == 1}
    for name, declared in (options.pop("axes", None) or {}).items():
        given = Axis.of(name, declared).model_dump(exclude_unset=True)
        axes[name] = axes.get(name, Axis()).model_copy(update=given)
    return Metric(functools.partial(_combined, metrics), **{"name": "+".join(metrics), "axes": axes, **options})


def _combined(metrics: Mapping[str, Metric], gold: Any, pred: Any) -> dict[str, Any]:
    scores = {name: metric(gold, pred) for name, metric in metrics.items()}
    feedback = dict.fromkeys(score["feedback"] for score in scores.values() if score["feedback"])
    return {"objective_scores": scores, "feedback": "\n".join(feedback) or None}


def _declare(name: str, definition: str, function: Callable[..., Any]) -> Metric:
    return Metric(functools.partial(_as_axis, name, function), name=name, axes={name: definition})


def _as_axis(name: str, function: Callable[..., Any], gold: Any, pred: Any) -> dict[str, Any]:
    value, feedback = function(gold, pred)
    return {name: value, "feedback": feedback if value < 1 else None}


def _comparing(name: str, definition: str, rule: Callable[..., Any], field: str, column: str | None) -> Metric:
    return _declare(name, f"Of {field}: {definition}", functools.partial(_compare, rule, field, column or field))


def _compare(rule: Callable[..., Any], field: str, column: str, gold: Any, pred: Any) -> tuple[float, str]:
    wanted, given = _read(gold, column, "row"), _read(pred, field, "prediction")
    if isinstance(given, list | tuple) and isinstance(wanted, list | tuple):
        raise MetricError(f"{field!r} is a list on both sides, and a built-in axis compares one value. Write your own.")
    answers = [_text(answer) for answer in (wanted if isinstance(wanted, list | tuple) else [wanted])]
    if not any(answers):
        raise MetricError(f"The row's {column!r} is empty, so there is nothing to compare with.")
    best = max(rule(_text(given), answer) for answer in answers if answer)
    return best, f"The right {field} is {answers[0]}."


def _read(holder: Any, name: str, what: str) -> Any:
    fields = holder if isinstance(holder, Mapping | dspy.Example) else getattr(holder, "__dict__", {})
    if name not in fields:
        raise MetricError(f"The {what} has no {name!r}; it has {list(fields.keys())}. Name it with `field` or `gold`.")
    return fields[name]


def _text(value: Any) -> str:
    return "" if value is None else str(value.value if isinstance(value, enum.Enum) else value).strip()


def _equal(given: str, wanted: str) -> bool:
    # DSPy's folding leaves nothing of the choice "A", and makes 15 of -1.5.
    if None not in (numbers := (_number(given), _number(wanted))):
        return numbers[0] == numbers[1]
    if not normalize_text(wanted):
        return given.rstrip(".").casefold() == wanted.rstrip(".").casefold()
    return normalize_text(given) == normalize_text(wanted)


def _holds(given: str, wanted: str) -> bool:
    if (number := _number(wanted)) is not None:
        found = re.finditer(rf"(?<![\w.]){_NUMBER.pattern}", given)
        return any(_number(match[0]) == number for match in found)
    if not (words := normalize_text(wanted)):
        return wanted in [word.strip(".,()") for word in given.split()]
    return f" {words} " in f" {normalize_text(given)} "


def _f1(given: str, wanted: str) -> float:
    whole = not normalize_text(wanted) or None not in (_number(given), _number(wanted))
    return _equal(given, wanted) if whole else f1_score(given, wanted)


def _near(absolute: float, relative: float, given: str, wanted: str) -> bool:
    number, target = _number(given), _number(wanted)
    if target is None:
        raise MetricError(f"The gold answer {wanted!r} is not a number.")
    allowed = max(Decimal(str(absolute)), Decimal(str(relative)) * abs(target))
    return number is not None and abs(number - target) <= allowed


def _number(text: str) -> Decimal | None:
    """Decimal, so that 0.4 is within 0.1 of 0.3."""
    return Decimal(text.replace(",", "")) if _NUMBER.fullmatch(text) else None


def _within(unit: str, budget: float, gold: Any, pred: Any) -> tuple[bool, str]:
    used = getattr(measurement_of(pred), unit)
    if used is None:
        raise MetricError(
            f"The {unit} that this answer took are unknown: the call that first made it was not tracked, or the model "
            "did not report them. Evaluate with the tracker, and with dspy.LM(..., cache=False)."
        )
    return used <= budget, f"The answer took {used:g} {unit}, and the budget is {budget:g}."


def _limit(name: str, value: float) -> float:
    if not isinstance(value, int | float) or not 0 <= value < math.inf:
        raise MetricError(f"`{name}` is a number, 0 or more; got {value!r}.")
    return float(value)
