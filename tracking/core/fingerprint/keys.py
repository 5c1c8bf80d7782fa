"""Telling a key from an ordinary constant that happens to have a name like one."""

import functools
import re

from tracking.core.secrets import is_secret_name

_CERTAIN = re.compile(r"(key|authorization|credentials?)(_id|_value)?$", re.IGNORECASE)
_ONE_WORD = re.compile(r"(\w+ )?[^\s<>\[\]]{8,}")
_suspect = functools.lru_cache(maxsize=4096)(is_secret_name)


def is_key(name: object, value: object, *, in_table: bool = False) -> bool:
    """Whether `value`, held under `name`, must stay out of the fingerprint.

    The name alone won't do: `EOS_TOKEN = "</s>"`, `HEADERS = ["Summary"]` and `{"reset_password": "account"}` all
    change scores.
    """
    if type(name) is not str or not _suspect(name):
        return False
    if isinstance(value, dict):
        return name.lower().endswith(("headers", "cookies", "credentials")) and all(
            isinstance(item, str | None) for item in dict.values(value)
        )
    if _CERTAIN.search(name):
        return isinstance(value, str | bytes | None)
    if type(value) is not str:
        return value is None and not in_table
    return bool(_ONE_WORD.fullmatch(value)) and (not in_table or any(map(str.isdigit, value)))


def is_key_variable(name: str) -> bool:
    """Whether an environment variable of this name holds a secret."""
    return name.upper().endswith("_KEY") or _suspect(name)
