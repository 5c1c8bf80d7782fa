"""Keeping keys, tokens and passwords out of everything that is stored."""

import functools
import json
import os
import re
from collections.abc import Callable, Mapping
from typing import Any
from urllib.parse import unquote

REDACTED = "[redacted]"
WITHHELD = "[secret withheld by dspy-tracking]"
"""Marks stored data that was altered, and so can't be scored again. A program may honestly answer `REDACTED`."""
_SHORTEST = 8  # Shorter values ("local", "true") are ordinary words, and replacing them would mangle text.
_SECRET_NAME = re.compile(
    r"(^|_)((api|access|secret|private|subscription|license)_?key|secret|token|password|passwd|credentials?"
    r"|authorization|auth|cookies?|headers)($|_(id|value)$)",
    re.IGNORECASE,
)
_IN_URLS = [
    re.compile(r"(://[^/\s:@]*:)([^/\s]+)(?=@)"),
    re.compile(r"([?&](?:api[_-]?key|key|token|access_token|password|sig)=)([^&\s'\"]+)", re.IGNORECASE),
]
_PATTERNS = [
    *_IN_URLS,
    re.compile(r"(\b(?:Bearer|Basic) )(?=[\w.~+/=-]*\d)[\w.~+/=-]{12,}"),
    re.compile(r"()\b(?:sk-|hf_|gsk_|ghp_|xai-|AIza|AKIA)(?=[\w-]*\d)[\w-]{16,}"),
    re.compile(r"""(\b\w*(?:api_?key|secret|password)['"]?\s*[=:]\s*['"])[^'"\n]{8,}(?=['"])""", re.IGNORECASE),
]
_known: set[str] = set()


@functools.lru_cache(maxsize=4096)
def is_secret_name(name: str) -> bool:
    """Whether a setting, variable or header of this name holds a secret."""
    return bool(_SECRET_NAME.search(name.replace("-", "_")))


def remember(value: Any) -> None:
    """Have this secret, or the secrets in these headers, removed wherever they turn up later."""
    if isinstance(value, Mapping):
        for name, item in value.items():
            if str(name).lower() not in ("accept", "content-type", "user-agent", "http-referer", "x-title"):
                remember(item)
    elif isinstance(value, str):
        _known.update(part for part in (value, value.rpartition(" ")[2]) if len(part) >= _SHORTEST)


def remember_url(text: str) -> None:
    """Remember the password or key that a URL holds."""
    _known.update(_in_url(text))


def _in_url(text: str) -> set[str]:
    found = [match[2] for pattern in _IN_URLS for match in pattern.finditer(text)] if "://" in text else []
    return {form for secret in found for form in (secret, unquote(secret)) if len(form) >= _SHORTEST} - {REDACTED}


def scrub(text: str) -> str:
    """A message or a setting without remembered secrets, secrets from the environment, or anything shaped like one."""
    for secret in _secrets():
        text = text.replace(secret, REDACTED)
    for pattern in _PATTERNS:
        text = pattern.sub(rf"\1{REDACTED}", text)
    return text


def redactor() -> Callable[[bytes], bytes]:
    """A function that removes the secrets known by now from JSON text.

    That text holds predictions and prompts, which must stay as they were to be scored again. So nothing goes for its
    shape alone, nor a secret that could be an ordinary word, such as the password "postgres".
    """
    return _redactor(_secrets())


@functools.lru_cache(maxsize=1)
def _redactor(secrets: tuple[str, ...]) -> Callable[[bytes], bytes]:
    forms = [
        json.dumps(secret, ensure_ascii=escaped)[1:-1].encode(errors="backslashreplace")
        for secret in secrets
        if len(secret) >= 16 or (re.search(r"\d", secret) and re.search("[A-Za-z]", secret))
        if not re.fullmatch(r"[\d.eE+-]+", secret) and " " not in secret
        for escaped in {False, not secret.isascii()}
    ]

    def redact(content: bytes) -> bytes:
        for form in forms:
            content = content.replace(form, WITHHELD.encode())
        return content

    return redact


def _secrets() -> tuple[str, ...]:
    """Longest first, since one may hold another."""
    # Going through `os.environ` decodes every variable, which takes longer than all the rest.
    variables = tuple(getattr(os.environ, "_data", os.environ).items())
    return tuple(sorted(_known | _from_environment(variables), key=len, reverse=True))


@functools.lru_cache(maxsize=1)
def _from_environment(variables: tuple[tuple[Any, Any], ...]) -> set[str]:
    found = set()
    for name, value in (map(os.fsdecode, variable) for variable in variables):
        # Plenty of other things are called a key: SORT_KEY, CACHE_KEY.
        if (is_secret_name(name) and len(value) >= _SHORTEST) or (name.upper().endswith("_KEY") and len(value) >= 16):
            found.add(value)
        found |= _in_url(value)
    return found


def without_secrets(settings: Any) -> Any:
    """Nested settings with their secret entries left out, and the remaining text scrubbed."""
    if isinstance(settings, Mapping):
        secret = [key for key in settings if isinstance(key, str) and is_secret_name(key)]
        for key in secret:
            remember(settings[key])
        return {key: without_secrets(item) for key, item in settings.items() if key not in secret}
    if isinstance(settings, list | tuple):
        return [without_secrets(item) for item in settings]
    if isinstance(settings, str):
        remember_url(settings)
        return scrub(settings)
    return settings
