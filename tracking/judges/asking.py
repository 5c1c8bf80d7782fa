"""Asking the judge: paced, checked, asked again where it babbles, and never paid twice for one reply."""

import asyncio
import copy
import functools
import threading
import time
import uuid
import weakref
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import dspy
import pydantic
from deepeval.errors import DeepEvalError
from deepeval.metrics.utils import is_native_model, trimAndLoadJson
from deepeval.models import DeepEvalBaseLLM

from tracking.core.documents import shorten
from tracking.core.errors import MetricError
from tracking.core.fingerprint import fingerprint, is_user_code
from tracking.core.hooks import current_scope
from tracking.core.secrets import is_secret_name, remember, without_secrets
from tracking.core.usage import Usage

# DeepEval asks for these only of text that holds some, and gives full marks on two axes if there are none.
_NEVER_EMPTY = ("verdicts", "statements", "truths")
_SETTING_TYPES = (str, int, float, bool, dict, list, tuple)

_turns_lock = threading.Lock()
_turns: "weakref.WeakValueDictionary[str, Any]" = weakref.WeakValueDictionary()


class Pace:
    """Spaces calls evenly, across threads."""

    def __init__(self, calls_per_minute: float | None) -> None:
        if calls_per_minute is not None and not calls_per_minute > 0:
            raise MetricError(f"`calls_per_minute` must be above 0; got {calls_per_minute!r}.")
        self._gap = 60 / calls_per_minute if calls_per_minute else 0.0
        self._next = 0.0
        self._lock = threading.Lock()

    def call(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        with self._lock:
            now = time.monotonic()
            start = max(now, self._next)
            self._next = start + self._gap
        if start > now:
            time.sleep(start - now)
        return function(*args, **kwargs)


@dataclass(frozen=True)
class Policy:
    pace: Pace
    retries: int
    cache: bool
    accept_empty: bool


class DSPyModel(DeepEvalBaseLLM):
    """A `dspy.LM` as DeepEval's model. It sends what DeepEval's own client would: the prompt, at temperature 0."""

    def __init__(self, lm: Any) -> None:
        self.lm = lm
        self.name = lm.model

    def load_model(self) -> Any:
        return self.lm

    def get_model_name(self) -> str:
        return self.lm.model

    def generate(self, prompt: str, schema: Any = None) -> str:
        # DSPy renames the token limit for reasoning models, which refuse any temperature but their own.
        free = self.lm.kwargs.get("temperature") is None and "max_completion_tokens" not in self.lm.kwargs
        # DSPy's own entry would keep a babbled reply for good, and doesn't tell two servers apart.
        reply = self.lm(prompt, cache=False, **({"temperature": 0.0} if free else {}))[0]
        return (reply.get("text") if isinstance(reply, dict) else reply) or ""

    async def a_generate(self, prompt: str, schema: Any = None) -> str:
        return await asyncio.to_thread(self.generate, prompt, schema)


class Judge:
    """Stands between DeepEval's metrics and a model. `model` is what to hand them."""

    def __init__(self, model: Any, policy: Policy) -> None:
        self._policy = policy
        self._own_name = uuid.uuid4().hex
        self._inner = copy.copy(model)
        self.identity = model.lm if isinstance(model, DSPyModel) else _settings(model)
        # A copy keeps the class, by which DeepEval decides what a model returns and whether it has log-probabilities.
        self.model = copy.copy(model)
        calls: dict[str, Callable[..., Any]] = {"generate": self._ask, "generate_with_schema": self._ask}
        if raw := getattr(self._inner, "generate_raw_response", None):
            calls["generate_raw_response"] = functools.partial(policy.pace.call, raw)
        for name, call in calls.items():
            setattr(self.model, name, call)
            setattr(self.model, f"a_{name}", functools.partial(asyncio.to_thread, call))

    def _ask(self, prompt: Any, schema: Any = None, **media: Any) -> Any:
        if schema is None:  # Free text can't be told from babble, so it is not kept.
            return self._policy.pace.call(self._inner.generate, prompt, **media)
        if self._policy.cache and isinstance(prompt, str) and not media:
            reply = self._recall_or_ask(prompt, schema)
        else:
            reply = self._ask_until_usable(prompt, schema, media)
        return (reply, 0.0) if is_native_model(self._inner) else reply

    def _recall_or_ask(self, prompt: str, schema: Any) -> Any:
        """The prompt holds the row, the prediction and the axis's wording, so with the judge it is the whole key."""
        key = {
            "judge": self._cache_name(),
            "prompt": prompt,
            "schema": f"{schema.__module__}.{schema.__qualname__}",
            "accept_empty": self._policy.accept_empty,
        }
        with _turns_lock:  # Rows that share a prompt wait for one reply, so a re-score finds the one that they used.
            turn = _turns.setdefault(dspy.cache.cache_key(key), threading.Lock())
        with turn:
            if (kept := dspy.cache.get(key)) is not None:
                if (scope := current_scope()) and scope.meter:
                    scope.meter.add(Usage(cached_calls=1))
                return schema.model_validate_json(kept)
            reply = self._ask_until_usable(prompt, schema, {})
            dspy.cache.put(key, reply.model_dump_json(by_alias=True))
            return reply

    def _cache_name(self) -> str:
        """A judge that can't be told from another shares its replies with no other metric or process."""
        engine = getattr(self.identity, "engine", "")
        told = isinstance(engine, str) or hasattr(engine, "dump_state")
        state = [type(engine), engine.dump_state()] if hasattr(engine, "dump_state") else None
        found = fingerprint([self.identity, state])
        return found.digest + ("" if told and not found.unknown else self._own_name)

    def _ask_until_usable(self, prompt: Any, schema: Any, media: dict[str, Any]) -> Any:
        for _ in range(self._policy.retries + 1):
            reply = None
            try:
                reply = self._policy.pace.call(self._inner.generate_with_schema, prompt, schema=schema, **media)
                return self._read(reply[0] if isinstance(reply, tuple) else reply, schema)
            except (ValueError, DeepEvalError) as error:
                if reply is None and isinstance(self._inner, DSPyModel):
                    raise
                problem = "not of the shape asked for" if isinstance(error, pydantic.ValidationError) else error
        said = "" if reply is None else f" It said: {shorten(reply, 200)!r}"
        raise MetricError(f"The judge gave no usable reply in {self._policy.retries + 1} tries: {problem}{said}")

    def _read(self, reply: Any, schema: Any) -> Any:
        # Given text, DeepEval would drop the verdicts that it can't read and score the rest.
        parsed = reply if isinstance(reply, schema) else schema.model_validate(trimAndLoadJson(str(reply)))
        for name in () if self._policy.accept_empty else _NEVER_EMPTY:
            if getattr(parsed, name, None) == []:
                raise ValueError(f"It listed no {name}. To score that as DeepEval does, set accept_empty.")
        return parsed


def _settings(model: Any) -> dict[str, Any]:
    """What can change a DeepEval model's replies. The library's own keep that in plain values, beside a client."""
    settings = {"class": type(model), "name": model.get_model_name()}
    for name, value in sorted(vars(model).items()):
        if isinstance(value, pydantic.SecretStr):
            remember(value.get_secret_value())
        elif is_secret_name(name):
            remember(value)
        elif isinstance(value, _SETTING_TYPES):
            settings[name.strip("_")] = without_secrets(value)
        elif is_user_code(type(model)):
            settings[name] = value
    return settings
