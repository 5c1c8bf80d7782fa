"""What is recorded of a language model."""

from typing import Any

from pydantic_core import to_jsonable_python

from tracking.core.secrets import without_secrets
from tracking.core.values import Json


def plain(value: Any) -> Json:
    """A value as DSPy would save it in JSON, so that it reads the same after save and load."""

    def fallback(item: Any) -> Any:
        if hasattr(item, "toDict"):
            return dict(item.items())
        return item.tolist() if hasattr(item, "tolist") else getattr(item, "__name__", type(item).__name__)

    return to_jsonable_python(value, fallback=fallback, inf_nan_mode="strings", bytes_mode="base64", by_alias=False)


def describe_model(lm: Any) -> dict[str, Json]:
    """The model's name and the settings that can change its answers, without keys or headers."""
    settings = {name: value for name, value in lm.kwargs.items() if value is not None}
    if not isinstance(lm.engine, str):
        settings["engine"] = type(lm.engine or lm.async_engine).__name__
    return without_secrets({"model": lm.model, **{name: plain(value) for name, value in settings.items()}})
