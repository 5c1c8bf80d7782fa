"""Constructing the optimizer that a file declares, with the arguments of its `compile`."""

import inspect
from dataclasses import dataclass
from typing import Any

import dspy
import dspy.experimental
from dspy.teleprompt import Teleprompter

from tracking.config.building import Builder, Special
from tracking.config.document import Key
from tracking.config.parameters import Parameters, parameters_of
from tracking.config.problems import Reported
from tracking.config.schema import OptimizerSection
from tracking.core.errors import ConfigError, suggest


@dataclass(frozen=True)
class Plan:
    """An optimizer, ready to compile.

    `members` are the programs of an Ensemble, which stand for the student. `metric` is the job's, where the optimizer
    has none of its own.
    """

    kind: Any
    settings: dict[str, Any]
    compile: dict[str, Any]
    members: list[Any] | None
    instance: Any
    metric: Any

    @property
    def needs_module(self) -> bool:
        """An optimizer of the user's own may take any callable, and an ensemble brings its own programs."""
        return self.kind in known_optimizers().values() and not self.members

    def student(self, program: Any, model: dspy.LM) -> Any:
        """What to compile. Optimizers that can fine-tune refuse a predictor that borrows the global model."""
        if issubclass(self.kind, dspy.BetterTogether | dspy.BootstrapFinetune) and isinstance(program, dspy.Module):
            program = program.deepcopy()
            for predictor in program.predictors():
                predictor.lm = predictor.lm or model
        return self.members or program

    def optimizer(self, data: Any) -> Any:
        """The optimizer for this dataset. KNNFewShot embeds the training rows as it is made, so it waits until now."""
        if isinstance(self.instance, dspy.MIPROv2) and self.instance.auto is None:
            size = (
                self.compile.get("minibatch_size") or parameters_of(self.kind.compile).named["minibatch_size"].default
            )
            if self.compile.get("minibatch", True) and size > len(data.val):
                raise ConfigError(
                    f"MIPROv2's minibatch of {size} is larger than the {len(data.val)} validation rows."
                    " Under optimizer.compile, lower `minibatch_size` or set `minibatch: false`."
                )
        return self.kind(trainset=data.train, **self.settings) if self.instance is None else self.instance


def known_optimizers() -> dict[str, type]:
    exported = {name: getattr(dspy.teleprompt, name) for name in dspy.teleprompt.__all__}
    return {name: kind for name, kind in exported.items() if inspect.isclass(kind)} | {
        "ReAnchor": dspy.experimental.ReAnchor
    }


def plan_optimizer(builder: Builder, value: Any, key: Key, metric: Any) -> Plan:
    """`metric` is None when it or the model has a problem. The settings are then checked, and nothing is made."""
    problems = builder.problems
    section = problems.validate(OptimizerSection, value, key)
    kind = _find(builder, section.name, key if isinstance(value, str) else (*key, "name"))
    takes, compile_takes = parameters_of(kind), parameters_of(kind.compile, skip=2)
    special = _special(builder)
    settings: dict[str, Any] = {}
    compiling: dict[str, Any] = {}
    members = None
    with problems.required(key):
        with problems.at(key):
            supplied = ["trainset"] if "metric" in section.settings else ["trainset", "metric"]
            settings |= builder.arguments(
                takes, section.settings, (*key, "settings"), supplied=supplied, special=special
            )
        with problems.at(key):
            if issubclass(kind, dspy.Ensemble):
                compile_takes = parameters_of(kind.compile, skip=1)
            supplied = ["student", "trainset", "valset"]
            compiling |= builder.arguments(
                compile_takes, section.compile, (*key, "compile"), supplied=supplied, special=special
            )
            members = compiling.pop("programs") if issubclass(kind, dspy.Ensemble) else None
        if issubclass(kind, dspy.BetterTogether):
            _nest(builder, section, key, metric, settings, compiling, compile_takes)
        elif section.optimizers:
            problems.add((*key, "optimizers"), "Only BetterTogether takes other optimizers.")
    if issubclass(kind, dspy.MIPROv2):
        with problems.required((*key, "settings", "auto")):
            _check_budget(settings, compiling)
    if metric is None:
        raise Reported
    # KNNFewShot without a metric keeps every neighbour as a demo, which is its documented default.
    if "metric" in takes.named and not issubclass(kind, dspy.KNNFewShot):
        settings.setdefault("metric", metric)
    with problems.required(key):
        instance = None if "trainset" in takes.named else kind(**settings)
    return Plan(kind, settings, compiling, members, instance, None if "metric" in settings else metric)


def _find(builder: Builder, name: str, key: Key) -> Any:
    if ":" in name:
        kind = builder.find(name, key)
        if not (inspect.isclass(kind) and hasattr(kind, "compile")):
            raise builder.problems.stop(key, "Must be a class with a `compile` method.")
        return kind
    known = known_optimizers()
    bare = name.removeprefix("dspy.").removeprefix("experimental.").removeprefix("teleprompt.")
    if bare not in known:
        spelled = {other.lower(): other for other in known}.get(bare.lower(), bare)
        raise builder.problems.stop(key, f"Unknown optimizer. {suggest(spelled, list(known))}")
    return known[bare]


def _special(builder: Builder) -> Special:
    def programs(value: Any, key: Key) -> list[Any]:
        if not value or not isinstance(value, list):
            raise ConfigError("Must be a list of programs, each declared like `program`.")
        return [builder.program(item, (*key, index)) for index, item in enumerate(value)]

    def teacher(value: Any, key: Key) -> Any:
        return programs(value, key) if isinstance(value, list) else builder.program(value, key)

    def vectorizer(value: Any, key: Key) -> Any:
        found = builder.object(value, key) if isinstance(value, dict) or ":" in str(value) else str(value)
        # DSPy's cache keys a function by its name and source, which misses the state behind it.
        return found if isinstance(found, dspy.Embedder) else dspy.Embedder(found, caching=isinstance(found, str))

    return {
        "metric": builder.metric,
        "programs": programs,
        "teacher": teacher,
        "vectorizer": vectorizer,
        "reduce_fn": builder.object,
        "instruction_proposer": builder.object,
        "code_proposer": builder.object,
    }


def _nest(
    builder: Builder,
    section: OptimizerSection,
    key: Key,
    metric: Any,
    settings: dict[str, Any],
    compiling: dict[str, Any],
    takes: Parameters,
) -> None:
    """Add BetterTogether's own optimizers to its settings, and their arguments to those of its `compile`."""
    names = list(section.optimizers) or ["p", "w"]
    strategy = str(section.compile.get("strategy") or takes.named["strategy"].default)
    for step in strategy.split(dspy.BetterTogether.STRAT_SEP):
        if step not in names:
            message = f"The strategy {strategy!r} has a step {step!r}, which is no optimizer. {suggest(step, names)}"
            builder.problems.add((*key, "compile", "strategy"), message)
    for name, value in section.optimizers.items():
        with builder.problems.at((*key, "optimizers", name)):
            inner = plan_optimizer(builder, value, (*key, "optimizers", name), metric)
            if inner.members or not isinstance(inner.instance, Teleprompter):
                raise ConfigError("BetterTogether needs a DSPy Teleprompter whose `compile` takes a trainset.")
            settings[name] = inner.instance
            if inner.compile:
                compiling.setdefault("optimizer_compile_args", {})[name] = inner.compile


def _check_budget(settings: dict[str, Any], compiling: dict[str, Any]) -> None:
    """MIPROv2 checks this only in `compile`, after the starting program's evaluation has been paid for."""
    counts = [settings.get("num_candidates"), compiling.get("num_trials")]
    if settings.get("auto", "light") is not None and counts != [None, None]:
        raise ConfigError("Must be null when `num_candidates` or `num_trials` is given.")
    if settings.get("auto", "light") is None and None in counts:
        raise ConfigError("When it is null, give both `settings.num_candidates` and `compile.num_trials`.")
