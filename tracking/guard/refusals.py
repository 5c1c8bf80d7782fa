"""Refusing, and the permission that lifts a refusal."""

import contextlib
from collections.abc import Iterator

import dspy

from tracking.core.errors import ConfigError, LeakageError, StoreError
from tracking.core.overrides import overriding
from tracking.core.secrets import scrub
from tracking.store.entries import Refusal
from tracking.store.experiment import Experiment

_SETTING = "tracking_allow_train"


def refuse(experiment: Experiment, action: str, rule: str, message: str) -> LeakageError:
    """Record a refusal, and give the error to raise."""
    error = LeakageError(message)
    try:
        experiment.registry.add(Refusal(experiment=experiment.id, action=action, rule=rule, message=scrub(message)))
    except StoreError as problem:
        error.add_note(f"This refusal was not recorded. {problem}")
    return error


@contextlib.contextmanager
def allowing_train(experiment: Experiment, reason: str) -> Iterator[None]:
    """It holds for this experiment, on this thread and the workers that DSPy starts from it."""
    if not isinstance(reason, str) or not reason.strip():
        raise ConfigError("Give the reason for evaluating on training rows. It goes into the audit.")
    with overriding(_SETTING, {**dspy.settings.get(_SETTING, {}), _key(experiment): reason}):
        yield


def train_allowance(experiment: Experiment) -> str | None:
    """The reason given to the enclosing `allow_train`, if any."""
    return dspy.settings.get(_SETTING, {}).get(_key(experiment))


def _key(experiment: Experiment) -> tuple[str, str]:
    return experiment.registry.id, experiment.id
