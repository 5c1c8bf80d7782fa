"""Collecting everything that is wrong with a file, to report it at once."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from tracking.config.document import SHORT_FORM, Document, Key
from tracking.core.documents import printable, shorten
from tracking.core.errors import ConfigError, TrackingError, suggest
from tracking.core.secrets import is_secret_name, scrub

Model = TypeVar("Model", bound=BaseModel)

LITERAL_SECRET = (
    "A secret doesn't belong in this file. Put it in an environment variable, and name that with `api_key_env: NAME`"
    " for a model or `{env: NAME}` for any other setting."
)


class Reported(Exception):
    """Stops building a part whose problems are already on the list."""


class Problems:
    def __init__(self, document: Document) -> None:
        self.document = document
        self._found: list[tuple[int | None, Key, str]] = [
            (again, key, f"Repeated; it is also on line {first}.") for key, first, again in document.repeats
        ]

    def add(self, key: Key, message: str) -> None:
        self._found.append((self.document.line(key), key, message))

    def stop(self, key: Key, message: str) -> Reported:
        self.add(key, message)
        return Reported()

    @contextmanager
    def at(self, key: Key) -> Iterator[None]:
        """Note an error of this block against a key, and carry on after the block."""
        try:
            yield
        except Reported:
            pass
        except (Exception, SystemExit) as error:  # Importing and constructing run the user's code.
            self.add(key, explain(error, self.document.folder))

    @contextmanager
    def required(self, key: Key) -> Iterator[None]:
        """Like `at`, but go no further with this part if the block found any problem."""
        before, finished = len(self._found), False
        with self.at(key):
            yield
            finished = True
        if not finished or len(self._found) > before:
            raise Reported

    def validate(self, model: type[Model], value: Any, key: Key) -> Model:
        try:
            return model.model_validate(value)
        except ValidationError as error:
            details = error.errors()
        unknown = [detail["loc"] for detail in details if detail["type"] == "extra_forbidden"]
        meant = {
            (*loc[:-1], name)
            for loc in unknown
            for name in get_close_matches(str(loc[-1]), _names(model, loc[:-1]), n=1)
        }
        for detail in details:
            if not (detail["type"] == "missing" and detail["loc"] in meant):
                self.add((*key, *detail["loc"]), _describe(model, detail))
        raise Reported

    def raise_any(self) -> None:
        if not self._found:
            return
        lines = [
            f"  {'--set' if line is None else f'line {line}'}: {'.'.join(map(str, key)).rstrip('.')}: {message}"
            for line, key, message in sorted(dict.fromkeys(self._found), key=lambda found: found[0] or 0)
        ]
        count = "1 problem" if len(lines) == 1 else f"{len(lines)} problems"
        raise ConfigError(printable(scrub("\n".join([f"{self.document.path} has {count}:", *lines]))))


def explain(error: BaseException, folder: Path) -> str:
    """An error in one line, with the last place in the user's `folder` that it passed through."""
    if isinstance(error, TrackingError):
        return str(error)
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if frame.filename.startswith(str(folder))]
    own = [frame for frame in own if "site-packages" not in frame.filename]
    where = f" ({own[-1].filename}, line {own[-1].lineno})" if own else ""
    return f"{type(error).__name__}: {shorten(scrub(str(error)), 500)}{where}"


def _describe(model: type[BaseModel], detail: ErrorDetails) -> str:
    """pydantic's finding in the file's terms, and never with the value."""
    kind, loc = detail["type"], detail["loc"]
    if loc[-1:] == (SHORT_FORM,):
        return "Must be a mapping of keys and values."
    if kind == "extra_forbidden":
        name = str(loc[-1])
        return LITERAL_SECRET if is_secret_name(name) else f"Unknown key. {suggest(name, _names(model, loc[:-1]))}"
    if kind == "missing":
        return "Missing."
    if kind in ("model_type", "dict_type"):
        return "Must be a mapping of keys and values."
    return detail["msg"].removeprefix("Value error, ").rstrip(".") + "."


def _names(model: type[BaseModel], loc: Key) -> list[str]:
    """The keys that the section at `loc` takes."""
    for part in loc:
        if field := model.model_fields.get(str(part)):
            model = _section(field.annotation) or model
    return list(model.model_fields)


def _section(annotation: Any) -> type[BaseModel] | None:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_section, get_args(annotation))), None)
