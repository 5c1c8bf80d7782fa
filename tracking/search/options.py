"""What a search is asked to do."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from optuna.pruners import BasePruner
from optuna.samplers import BaseSampler

from tracking.core.errors import ConfigError
from tracking.core.usage import Usage
from tracking.core.values import Json


@dataclass(frozen=True)
class Budget:
    """`timeout` limits one call. The others limit the whole study, over all workers and restarts."""

    n_trials: int | None = None
    max_calls: int | None = None
    max_tokens: int | None = None
    timeout: float | None = None

    def __post_init__(self) -> None:
        if not self.limits:
            raise ConfigError("A search needs a budget: give n_trials, max_calls, max_tokens or timeout.")
        for name, value in self.limits.items():
            kinds, wanted = ((int, float), "seconds") if name == "timeout" else ((int,), "a whole number")
            if type(value) not in kinds or not 0 < value < math.inf:
                raise ConfigError(f"{name} is {value!r}. Use {wanted}, above zero.")

    @property
    def limits(self) -> dict[str, Json]:
        return {name: value for name, value in vars(self).items() if value is not None}

    def is_touched_by(self, usage: Usage) -> bool:
        """Whether a trial that used this much brought the end any nearer."""
        by_usage = (self.max_calls and usage.calls) or (self.max_tokens and usage.tokens)
        return bool(self.n_trials or self.timeout or by_usage)

    def spent(self, usage: Usage, seconds: float) -> str | None:
        """The name of a limit that this much has reached, if any."""
        used = {"max_calls": usage.calls, "max_tokens": usage.tokens, "timeout": seconds}
        return next((name for name, amount in used.items() if amount >= (getattr(self, name) or math.inf)), None)


@dataclass(frozen=True)
class Strategy:
    """How candidates are proposed and given up, and which errors of `build` end a trial rather than the search."""

    sampler: BaseSampler | None = None
    pruner: BasePruner | None = None
    seed: int = 0
    catch: Sequence[type[Exception]] = ()

    def __post_init__(self) -> None:
        for name, kind in (("sampler", BaseSampler), ("pruner", BasePruner)):
            if not isinstance(value := getattr(self, name), kind | None):
                raise ConfigError(f"{name} is {value!r}. Give an instance of a class in optuna.{name}s.")
        if type(self.seed) is not int or not 0 <= self.seed < 2**32:
            raise ConfigError(f"seed is {self.seed!r}. Use a whole number from 0 to 2**32 - 1.")
        if not isinstance(self.catch, list | tuple) or not all(isinstance(kind, type) for kind in self.catch):
            raise ConfigError(f"catch is {self.catch!r}. Give a list of exception classes.")

    @property
    def identity(self) -> tuple[int, str, str]:
        """What makes another search. A sampler's settings are left out, since each worker may seed its own."""
        return self.seed, type(self.sampler).__name__, type(self.pruner).__name__
