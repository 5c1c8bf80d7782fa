"""Python values as strict JSON that keeps their types, and back again without pickle or imports."""

import base64
import dataclasses
import datetime
import decimal
import enum
import fractions
import functools
import hashlib
import io
import json
import math
import pathlib
import sys
import uuid
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from tracking.core.errors import DataError
from tracking.core.secrets import is_secret_name, remember

Json = Any
TYPE = "$type"
MAX_DEPTH = 100
MAX_SIZE = 32_000_000
# Fewer than a setting's secret names, since a "token" or a "password" may be just what a program is to extract.
_CREDENTIALS = frozenset({"api_key", "access_token", "secret_key", "client_secret", "authorization", "Authorization"})

_TEXTUAL: dict[str, tuple[type, Callable[[str], Any]]] = {
    "datetime": (datetime.datetime, datetime.datetime.fromisoformat),
    "date": (datetime.date, datetime.date.fromisoformat),
    "time": (datetime.time, datetime.time.fromisoformat),
    "decimal": (decimal.Decimal, decimal.Decimal),
    "fraction": (fractions.Fraction, fractions.Fraction),
    "uuid": (uuid.UUID, uuid.UUID),
    "path": (pathlib.PurePath, pathlib.Path),
    "complex": (complex, complex),
}
_COLLECTIONS: dict[str, type] = {"tuple": tuple, "set": set, "frozenset": frozenset}
_canonical = json.JSONEncoder(sort_keys=True, separators=(",", ":"), allow_nan=False).encode


def encode(value: Any) -> Json:
    """`value` as JSON. Anything that JSON would change becomes an object with a `$type`."""
    data = _encode(value, 0)
    size = len(data) if type(data) is str else len(repr(data)) if type(data) in (list, dict) else 0
    if size > MAX_SIZE:
        raise DataError(
            f"A value takes {size / 1e6:,.0f} MB as JSON, and the limit is {MAX_SIZE / 1e6:.0f} MB for a field of a "
            "row or a prediction. Keep it in a file, and put its path or URL in the row."
        )
    return data


def _encode(value: Any, depth: int) -> Json:
    kind = type(value)
    if value is None or kind in (str, int, bool):
        return value
    if kind is float:
        return value if math.isfinite(value) else {TYPE: "float", "value": repr(value)}
    if depth > MAX_DEPTH:
        raise DataError(f"A value is nested more than {MAX_DEPTH} levels deep, or contains itself. Flatten it.")
    depth += 1
    if kind is list:
        return [_encode(item, depth) for item in value]
    if kind is dict and all(type(key) is str and key != TYPE for key in value):
        for name in _CREDENTIALS.intersection(value):
            remember(value[name])
        return {key: _encode(item, depth) for key, item in value.items()}
    return _encode_typed(value, depth)


def _encode_typed(value: Any, depth: int) -> Json:
    def instance(tag: str, content: Any, **more: Json) -> Json:
        cls = type(value)
        return {TYPE: tag, "class": cls.__name__, "module": cls.__module__, "value": _encode(content, depth), **more}

    if isinstance(value, enum.Enum):
        return instance("enum", value.value)
    if _is(value, "numpy", "ndarray") or _is(value, "numpy", "generic"):
        tag = "array" if _is(value, "numpy", "ndarray") else "scalar"
        return {TYPE: tag, "dtype": str(value.dtype), "value": _encode(value.tolist(), depth)}
    if _is(value, "dspy.primitives.prediction", "Prediction"):
        several = value.completions is not None and bool(value.completions.items()) and len(value.completions) > 1
        more = {"completions": _encode(dict(value.completions.items()), depth)} if several else {}
        return {TYPE: "prediction", "value": _encode(dict(value.items()), depth), **more}
    if _is(value, "dspy.primitives.example", "Example"):
        return {TYPE: "example", "value": _encode(dict(value.items()), depth)}
    if _is(value, "pydantic.main", "BaseModel"):
        private = value.__pydantic_private__
        fields = {**vars(value), **(value.__pydantic_extra__ or {})}  # Iterating `dspy.Reasoning` gives characters.
        fields = {name: item for name, item in fields.items() if not name.startswith("_")}
        notes = {"private": _encode(private, depth), "unset": sorted(fields.keys() - value.model_fields_set)}
        return instance("model", fields, **{name: note for name, note in notes.items() if note})
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return instance("dataclass", {field.name: getattr(value, field.name) for field in dataclasses.fields(value)})
    if _is(value, "PIL.Image", "Image"):
        return {TYPE: "image", "mode": value.mode, "size": list(value.size), "value": _png(value)}
    if type(value) is dict:
        return {TYPE: "dict", "value": [[_encode(key, depth), _encode(item, depth)] for key, item in value.items()]}
    if type(value) in _COLLECTIONS.values():
        items = [_encode(item, depth) for item in value]
        return {TYPE: type(value).__name__, "value": items if type(value) is tuple else sorted(items, key=_canonical)}
    if isinstance(value, bytes):
        return {TYPE: "bytes", "value": base64.b64encode(value).decode()}
    if isinstance(value, datetime.timedelta):
        return {TYPE: "timedelta", "value": [value.days, value.seconds, value.microseconds]}
    for tag, (cls, _) in _TEXTUAL.items():
        if isinstance(value, cls):
            return {TYPE: tag, "value": str(value)}
    if isinstance(value, tuple) and hasattr(value, "_asdict"):
        return instance("namedtuple", value._asdict())
    return instance("object", _visible_state(value))


def _visible_state(value: Any) -> Any:
    """What can be recorded of an object that can't be rebuilt."""
    if hasattr(type(value), "get_secret_value"):  # Pydantic's SecretStr and its kin print as stars.
        return repr(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, list | tuple):
        return list(value)
    if _is(value, "pandas", "DataFrame") or _is(value, "pandas", "Series"):
        return value.to_dict()
    if not isinstance(value, str | int | float) and not callable(value) and getattr(value, "__dict__", None):
        for name, item in vars(value).items():
            if is_secret_name(name):
                remember(item)
        return vars(value)
    return repr(value)


def _is(value: Any, module: str, name: str) -> bool:
    # A value can only be of a class that is already imported, and importing these libraries takes seconds.
    cls = getattr(sys.modules.get(module), name, None)
    return cls is not None and isinstance(value, cls)


def _png(image: Any) -> str:
    buffer = io.BytesIO()
    image.save(buffer, "TIFF" if image.mode in ("CMYK", "F", "YCbCr") else "PNG")
    return base64.b64encode(buffer.getvalue()).decode()


def decode(data: Json, *, strict: bool = True) -> Any:
    """The value that `encode` was given. One that can't be rebuilt raises, or with `strict=False` stays JSON."""
    if isinstance(data, list):
        return [decode(item, strict=strict) for item in data]
    if not isinstance(data, dict):
        return data
    if TYPE not in data:
        return {key: decode(item, strict=strict) for key, item in data.items()}
    try:
        return _decode_typed(data, decode(data["value"], strict=strict))
    except DataError:
        if strict:
            raise
        return data


def _decode_typed(data: Json, content: Any) -> Any:
    tag = data[TYPE]
    if tag in _TEXTUAL:
        return _TEXTUAL[tag][1](content)
    if tag in _COLLECTIONS:
        return _COLLECTIONS[tag](content)
    match tag:
        case "float":
            return float(content)
        case "dict":
            return dict(content)
        case "bytes":
            return base64.b64decode(content)
        case "timedelta":
            return datetime.timedelta(*content)
        case "array" | "scalar":
            import numpy

            array = numpy.array(content, dtype=data["dtype"])
            return array if tag == "array" else array[()]
        case "image":
            import PIL.Image

            return PIL.Image.open(io.BytesIO(base64.b64decode(content)), formats=["PNG", "TIFF"])
        case "example" | "prediction":
            import dspy

            if tag == "example":
                return dspy.Example(content)
            several = decode(data.get("completions"))
            prediction = dspy.Prediction.from_completions(several or {key: [item] for key, item in content.items()})
            prediction._store = content
            return prediction
        case "enum" | "model" | "dataclass" | "namedtuple":
            return _rebuild(data, content)
    raise DataError(
        f"A stored {data.get('class', tag)} can't be rebuilt without pickle. "
        "Use plain values, enums, dataclasses or pydantic models."
    )


def _rebuild(data: Json, content: Any) -> Any:
    tag = data[TYPE]
    cls: Any = _find_class(data)
    changed = DataError(f"The class {data['class']} has changed since this value was stored: {str(content)[:200]}.")
    if tag == "enum":
        try:
            return cls(content)
        except ValueError:
            raise changed from None
    if tag == "model":
        declared = set(cls.model_fields)
        if not declared <= set(content) or (declared != set(content) and cls.model_config.get("extra") != "allow"):
            raise changed
        # Validators have already run on these values, and running them again could change them.
        model = cls.model_construct()
        vars(model).update({name: content[name] for name in cls.model_fields})
        model.__pydantic_fields_set__.update(content.keys() - set(data.get("unset", ())))
        if model.__pydantic_extra__ is not None:
            model.__pydantic_extra__.update({name: item for name, item in content.items() if name not in declared})
        if "private" in data:
            object.__setattr__(model, "__pydantic_private__", decode(data["private"]))
        return model
    if set(content) != set(cls._fields if tag == "namedtuple" else (field.name for field in dataclasses.fields(cls))):
        raise changed
    if tag == "namedtuple":
        return cls(**content)
    record = object.__new__(cls)
    for name, item in content.items():
        object.__setattr__(record, name, item)
    return record


def _find_class(data: Json) -> Any:
    """Look among the classes that this process has defined: a store never chooses what is imported."""
    import dspy
    import pydantic

    name, module = data["class"], data["module"]
    fits: Callable[[type], bool] = {
        "enum": lambda cls: issubclass(cls, enum.Enum),
        "model": lambda cls: issubclass(cls, pydantic.BaseModel),
        "dataclass": dataclasses.is_dataclass,
        "namedtuple": lambda cls: issubclass(cls, tuple) and hasattr(cls, "_fields"),
    }[data[TYPE]]
    home = dspy if module.partition(".")[0] == "dspy" and name in dspy.__all__ else sys.modules.get(module)
    if isinstance(found := getattr(home, name, None), type) and fits(found):
        return found
    named: set[type] = {cls for cls in _all_classes(object, set()) if cls.__name__ == name and fits(cls)}
    candidates = {cls for cls in named if cls.__module__ == module} or named
    if len(candidates) != 1:
        problem = "has several classes of that name" if candidates else "has not defined it"
        raise DataError(f"A stored value is a {module}.{name}, and this process {problem}. Import it from {module}.")
    return candidates.pop()


def _all_classes(root: type, seen: set[int]) -> Iterator[type]:
    subclasses: list[type] = type.__subclasses__(root)
    for cls in subclasses:
        if id(cls) not in seen:
            seen.add(id(cls))
            yield cls
            yield from _all_classes(cls, seen)


def digest(data: Json) -> str:
    """SHA-256 of encoded data. Key order doesn't count, nor the module that a value's class was defined in."""
    text = _canonical(data)
    if TYPE in text:
        text = _canonical(_portable(data))
    return hashlib.sha256(text.encode()).hexdigest()


def _portable(data: Json) -> Json:
    if isinstance(data, list):
        return [_portable(item) for item in data]
    if not isinstance(data, dict):
        return data
    result = {key: _portable(item) for key, item in data.items() if key not in ("module", "unset") or TYPE not in data}
    if result.get(TYPE) == "dict":
        result["value"].sort(key=_canonical)
    return result


def to_bytes(data: Json, indent: int | None = None) -> bytes:
    """Strict JSON in UTF-8. A lone surrogate is written as its JSON escape."""
    return _encoder(indent)(data).encode(errors="backslashreplace")


@functools.cache
def _encoder(indent: int | None) -> Callable[[Json], str]:
    return json.JSONEncoder(ensure_ascii=False, allow_nan=False, check_circular=False, indent=indent).encode
