"""Calling the user's `build`."""

import contextlib
from collections.abc import Callable, Mapping
from typing import Any

import dspy
from dspy.dsp.utils.settings import main_thread_config
from optuna.trial import FixedTrial

from tracking.core import hooks
from tracking.core.errors import ConfigError, LeakageError
from tracking.core.programs import contents_of
from tracking.core.records import ProgramRecord
from tracking.core.snapshots import restore, snapshot
from tracking.search.trials import Building, TrialSession

Build = Callable[[Any], Any]


def build_candidate(build: Build, trial: Any, session: TrialSession, scope: type[Building] = Building) -> Any:
    """The program for a trial. DSPy's global model and adapter are left as they were."""
    before = {name: main_thread_config[name] for name in ("lm", "adapter")}
    try:
        with scope(session).active():
            program = build(trial)
    except ValueError as error:
        if "does not support dynamic value space" not in str(error):  # Optuna has no class for this error.
            raise
        raise ConfigError(
            "build offers other choices for a parameter than earlier trials of this study had, which Optuna doesn't "
            'allow. Give the parameter a new name, or start another study with study="NAME".'
        ) from error
    finally:
        configured = {name: main_thread_config[name] for name in before if main_thread_config[name] is not before[name]}
        main_thread_config.update(before)
    if session.problem:
        raise session.problem
    if not callable(program):
        raise ConfigError(f"build must return a DSPy module or a function; it returned {type(program).__name__}.")
    if not configured:
        return program
    if "adapter" in configured or session.compiled or not isinstance(program, dspy.Module):
        raise ConfigError(
            "build called dspy.configure, which would reach neither this candidate nor its optimizer, since a search "
            "keeps DSPy's settings fixed. Use program.set_lm(lm), or dspy.context(...) inside the program."
        )
    # The model goes with the program, so that neither the judge nor a later trial follows it.
    program = program.deepcopy()
    for module in contents_of(program).parameters.values():
        module.lm = module.lm or configured["lm"]
    return program


def is_program(record: ProgramRecord, program: Any) -> bool:
    """Whether nothing that can be seen of `program` differs from the record."""
    now = snapshot(program)
    return (now.hash, now.behaviour, now.models) == (record.hash, record.behaviour, record.models)


def rebuild(build: Build, params: Mapping[str, Any], record: ProgramRecord, session: TrialSession) -> Any:
    """The program of a trial that ran elsewhere, or None where `build` no longer makes it.

    Its prompts are stored, so it is compiled again only where that changes its structure.
    """
    for scope in (_WithoutCompiling, Building):
        try:
            program = build_candidate(build, FixedTrial(dict(params)), session, scope)
        except LeakageError:
            raise
        except Exception:  # Its choices may have changed, or it may rely on what `compile` returns.
            continue
        if is_program(record, program):
            return program
        with contextlib.suppress(ConfigError):
            if isinstance(program, dspy.Module) and is_program(record, program := restore(record, program.deepcopy())):
                return program
    return None


class _WithoutCompiling(Building):
    def on_compile(self, original: hooks.Call, owner: type, optimizer: Any, /, *args: Any, **kwargs: Any) -> Any:
        return (args[0] if args else kwargs["student"]).deepcopy()
