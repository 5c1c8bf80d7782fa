"""When two values count as the same text."""

import json
import re
import unicodedata
from typing import Any, Literal

from tracking.core.cells import plain_value
from tracking.core.values import TYPE, Json, digest, encode

Match = Literal["folded", "exact"]

_WHOLE_FLOAT = re.compile(r"-?\d+\.0")
_MEDIA = {"Image", "Audio", "File"}


def fold(value: Any, match: Match = "folded") -> str:
    """A field's value as the text that rows are matched on.

    Text goes through NFKC, case folding and whitespace folding, unless `match` is "exact". 7, 7.0 and "7" agree,
    as do NaN and None. Nested values are folded leaf by leaf, and media stand as their digest.
    """
    if type(value) is not str:
        leaves = _fold_leaves(encode(plain_value(value)), match)
        return leaves if isinstance(leaves, str) else json.dumps(leaves, sort_keys=True, ensure_ascii=False)
    if match == "exact":
        return value
    if not value.isascii():
        value = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", value).casefold())
    text = " ".join(value.casefold().split())
    return text[:-2] if text.endswith(".0") and _WHOLE_FLOAT.fullmatch(text) else text


def _fold_leaves(data: Json, match: Match) -> Json:
    if isinstance(data, list):
        return [_fold_leaves(item, match) for item in data]
    if not isinstance(data, dict):
        return fold("" if data is None else str(data), match)
    if TYPE not in data:
        return {key: _fold_leaves(item, match) for key, item in data.items()}
    if data[TYPE] in ("bytes", "image") or (data.get("class") in _MEDIA and data["module"].startswith("dspy.")):
        return digest(data)
    return _fold_leaves(data["value"], match)
