"""Keeping keys, tokens and passwords out of everything that is stored."""

import os
import re
from collections.abc import Iterable, Mapping
from typing import Any

REDACTED = "[redacted]"
_SHORTEST = 8  # Shorter values ("local", "true") are ordinary words, and replacing them would mangle text.
_SECRET_NAME = re.compile(
    r"(^|_)((api|access|secret|private|subscription|license)_?key|secret|token|password|passwd|credentials?"
    r"|authorization|auth|cookies?|headers)($|_(id|value)$)",
    re.IGNORECASE,
)
_PATTERNS = [
    re.compile(r"(://[^/\s:@]*:)[^/\s]+(?=@)"),
    re.compile(r"(\b(?:Bearer|Basic) )(?=[\w.~+/=-]*\d)[\w.~+/=-]{12,}"),
    re.compile(r"([?&](?:api[_-]?key|key|token|access_token|password|sig)=)[^&\s'\"]+", re.IGNORECASE),
    re.compile(r"()\b(?:sk-|hf_|gsk_|ghp_|xai-|AIza|AKIA)(?=[\w-]*\d)[\w-]{16,}"),
    re.compile(r"""(\b\w*(?:api_?key|secret|password)['"]?\s*[=:]\s*['"])[^'"\n]{8,}(?=['"])""", re.IGNORECASE),
]
_known: set[str] = set()


def is_secret_name(name: str) -> bool:
    """Whether a setting, variable or header of this name holds a secret."""
    return bool(_SECRET_NAME.search(name.replace("-", "_")))


def remember(value: Any) -> None:
    """Have `scrub` remove this secret, or the secrets in this mapping, wherever they turn up later."""
    if isinstance(value, Mapping):
        for item in value.values():
            remember(item)
    elif isinstance(value, str):
        _known.update(part for part in (value, value.rpartition(" ")[2]) if len(part) >= _SHORTEST)


def scrub(text: str) -> str:
    """`text` without remembered secrets, secrets from the environment, or anything shaped like one."""
    for secret in sorted({*_known, *_from_environment()}, key=len, reverse=True):
        text = text.replace(secret, REDACTED)
    for pattern in _PATTERNS:
        text = pattern.sub(rf"\1{REDACTED}", text)
    return text


def _from_environment() -> Iterable[str]:
    names = (name for name in os.environ if name.upper().endswith("_KEY") or is_secret_name(name))
    return (value for name in names if len(value := os.environ[name]) >= _SHORTEST)


def without_secrets(settings: Any) -> Any:
    """Nested settings with their secret entries left out, and the remaining text scrubbed."""
    if isinstance(settings, Mapping):
        secret = [key for key in settings if isinstance(key, str) and is_secret_name(key)]
        for key in secret:
            remember(settings[key])
        return {key: without_secrets(item) for key, item in settings.items() if key not in secret}
    if isinstance(settings, list | tuple):
        return [without_secrets(item) for item in settings]
    return scrub(settings) if isinstance(settings, str) else settings
