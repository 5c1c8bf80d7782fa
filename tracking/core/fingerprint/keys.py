"""Telling a key from an ordinary constant that happens to have a name like one."""

import re

from tracking.core.secrets import is_secret_name, remember

_CERTAIN = re.compile(r"(key|authorization|credentials?)(_id|_value)?$", re.IGNORECASE)
_ONE_WORD = re.compile(r"(\w+ )?[^\s<>\[\]]{8,}")
_LONGEST_WORD = 20


def is_key(name: object, value: object, *, in_table: bool = False) -> bool:
    """Whether `value`, held under `name`, must stay out of the fingerprint.

    The name alone won't do: `EOS_TOKEN = "</s>"`, `HEADERS = ["Summary"]` and `{"reset_password": "account"}` all
    change scores. A key is remembered, so that it is also withheld where feedback or an exception quotes it.
    """
    if found := _is_key(name, value, in_table):
        remember(value)
    return found


def _is_key(name: object, value: object, in_table: bool) -> bool:
    if type(name) is not str or not is_secret_name(name):
        return False
    if isinstance(value, dict):
        return name.lower().endswith(("headers", "cookies", "credentials")) and all(
            isinstance(item, str | None) for item in dict.values(value)
        )
    if _CERTAIN.search(name):
        return isinstance(value, str | bytes | None)
    if type(value) is not str:
        return value is None and not in_table
    # `STOP_TOKEN = "finished"` is a word of the task, and no one issues a token like it.
    may_be_word = in_table or (name.lower().endswith("token") and len(value) <= _LONGEST_WORD)
    return bool(_ONE_WORD.fullmatch(value)) and (not may_be_word or any(map(str.isdigit, value)))


def is_key_variable(name: str) -> bool:
    """Whether an environment variable of this name holds a secret."""
    return name.upper().endswith("_KEY") or is_secret_name(name)
