"""From a row and its prediction to the fields of DeepEval's test case."""

from collections.abc import Collection, Mapping
from typing import Any

import dspy
from deepeval.test_case import LLMTestCase

from tracking.core.errors import MetricError, suggest

_DEFAULTS = {
    "input": "gold.question",
    "expected_output": "gold.answer",
    "actual_output": "pred.answer",
    "retrieval_context": "pred.retrieved_context",
}
_TEXTS = ("input", "expected_output", "actual_output")
_PASSAGES = ("retrieval_context", "context")
_ABSENT = object()


def sources(fields: Mapping[str, str]) -> dict[str, str]:
    """The default source of each field, with the user's in their place."""
    for field, source in fields.items():
        if field not in LLMTestCase.model_fields:
            raise MetricError(f"DeepEval's test case has no field {field!r}. {suggest(field, list(_DEFAULTS))}")
        side, _, name = str(source).partition(".")
        if side not in ("gold", "pred") or not name:
            raise MetricError(f"The source of {field!r} must be `gold.NAME` or `pred.NAME`; got {source!r}.")
    return dict(sorted({**_DEFAULTS, **fields}.items()))


def read_case(where: Mapping[str, str], needed: Collection[str], gold: Any, pred: Any) -> dict[str, Any]:
    """Every field that is there. A needed one that is missing is a fault of the mapping, not of the program."""
    case = {}
    for field, source in where.items():
        side, _, name = source.partition(".")
        holder = gold if side == "gold" else pred
        value = _get(holder, name)
        if value is not _ABSENT:
            case[field] = _text(value) if field in _TEXTS else _passages(value) if field in _PASSAGES else value
        elif field in needed:
            has = f" It has: {', '.join(holder.keys())}." if hasattr(holder, "keys") else ""
            raise MetricError(f"The judge reads {source}, which is not there.{has} Map {field!r} with `fields`.")
    return case


def _get(holder: Any, name: str) -> Any:
    return holder.get(name, _ABSENT) if isinstance(holder, Mapping | dspy.Example) else getattr(holder, name, _ABSENT)


def _text(value: Any) -> str:
    if isinstance(value, list | tuple):
        return "\n".join(map(_text, value))
    return "" if value is None or not str(value).strip() else str(value)


def _passages(value: Any) -> list[str]:
    items = [] if value is None else [value] if isinstance(value, str | Mapping) else value
    return [text for item in items if (text := _text(_passage(item)))]


def _passage(item: Any) -> Any:
    """Retrievers return texts, or records that hold one."""
    found = (_get(item, name) for name in ("long_text", "text", "page_content"))
    return next((text for text in found if isinstance(text, str)), item)
