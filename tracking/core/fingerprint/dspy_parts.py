"""Which parts of DSPy's objects decide what a model is asked."""

import typing
from collections.abc import Iterator
from typing import Any

import dspy
import pydantic
from pydantic_core import PydanticUndefined

from tracking.core.fingerprint.origin import package_of
from tracking.core.fingerprint.scope import own_dict
from tracking.core.models import describe_model

_CANDIDATES = frozenset({"candidate_programs", "mb_candidate_programs", "results_best", "results_latest"})
_BOOKKEEPING = _CANDIDATES | {
    *("history", "callbacks", "_compiled", "stage", "traces", "train", "metadata", "_tracking_lineage"),
    *("trial_logs", "score", "total_calls", "prompt_model_total_calls", "detailed_results", "simba_idx"),
    "flag_compilation_error_occurred",
}
_FIELD_SETTINGS = ("default", "default_factory", "alias", "validation_alias", "title", "description", "examples")


def is_bookkeeping(name: str, value: object) -> bool:
    """Whether this attribute of a `dspy.Module` says nothing of its behaviour."""
    if name not in _BOOKKEEPING:
        return False
    if callable(value):  # A sub-module, or the user's own `score` function.
        return False
    if name in _CANDIDATES or name in ("history", "trial_logs") or not isinstance(value, list | tuple | dict):
        return True
    return not any(isinstance(item, dspy.Module) for item in (value.values() if isinstance(value, dict) else value))


def is_signature(value: object) -> bool:
    return isinstance(value, type(dspy.Signature))


def asks_model(cls: type) -> bool:
    """Whether it is one of DSPy's modules that hold a predictor, or a subclass of one."""
    asks_none = (dspy.Module, dspy.Retrieve)
    return issubclass(cls, dspy.Module) and any(
        package_of(base) == "dspy" and issubclass(base, dspy.Module) and base not in asks_none for base in cls.__mro__
    )


def model_settings(lm: Any) -> dict[str, Any]:
    settings = describe_model(lm)
    if lm.model_type not in ("auto", "chat"):
        settings["model_type"] = lm.model_type
    if own_dict(lm).get("use_developer_role"):
        settings["use_developer_role"] = True
    return dict(sorted(settings.items()))


def example_fields(example: Any) -> Any:
    """A demo's fields. It is an Example when compiled, and a dict once saved and loaded."""
    fields = own_dict(example).get("_store", example)
    if not isinstance(fields, dict):
        return example
    return {name: fields[name] for name in sorted(fields, key=str) if name not in ("dspy_uuid", "dspy_split")}


def field_settings(info: Any) -> dict[str, Any]:
    """A pydantic field: its type, default, constraints and what DSPy says about it in the prompt."""
    settings = {"type": info.annotation}
    for name in _FIELD_SETTINGS:
        value = getattr(info, name)
        if value is not PydanticUndefined and (value is not None or name == "default"):
            settings[name] = value
    if info.metadata:
        settings["metadata"] = info.metadata
    if isinstance(extra := info.json_schema_extra, dict):
        settings.update({name.removeprefix("__dspy_"): extra[name] for name in sorted(extra)})
    return settings


def signature_settings(signature: Any) -> dict[str, Any]:
    fields = signature.__pydantic_fields__
    settings = {"instructions": signature.instructions, "field order": list(fields)}
    seen: set[type] = set()
    for name, info in fields.items():
        settings[f"field {name}"] = field_settings(info)
        if texts := list(_schema_descriptions(info.annotation, seen)):
            settings[f"field {name} schema"] = texts
    return settings


def _schema_descriptions(annotation: Any, seen: set[type]) -> Iterator[str]:
    """The docstrings of a field's types, which reach the prompt through its JSON schema."""
    if annotation is str:
        return
    for argument in typing.get_args(annotation):
        yield from _schema_descriptions(argument, seen)
    if isinstance(annotation, type) and issubclass(annotation, pydantic.BaseModel) and annotation not in seen:
        seen.add(annotation)
        if annotation.__doc__ and not annotation.__module__.startswith("dspy."):
            yield " ".join(annotation.__doc__.split())
        for info in annotation.model_fields.values():
            yield from _schema_descriptions(info.annotation, seen)
