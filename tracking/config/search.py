"""The `search` section: each trial is the file with some of its values replaced."""

import copy
import functools
import inspect
import json
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import dspy

from tracking.config.building import Builder
from tracking.config.data import Data
from tracking.config.document import SHORT_FORM, Key, resolve
from tracking.config.imports import Importer
from tracking.config.optimizers import Plan, plan_optimizer
from tracking.config.problems import Problems
from tracking.config.schema import PartSection, Range, SearchSection
from tracking.core.errors import ConfigError, suggest
from tracking.core.hooks import current_scope
from tracking.core.metrics import Metric
from tracking.core.programs import contents_of

_SECTIONS = ("model", "program", "optimizer")
_SPACE = ("search", "space")
_URL_PASSWORD = re.compile(r"://[^/]*:[^/]*@|[?&]password=")


@dataclass(frozen=True)
class Dimension:
    """One key of the file, and its range or its values by the labels that Optuna knows them by."""

    name: str
    key: Key
    values: Range | Mapping[Any, Any]

    def suggest(self, trial: Any) -> Any:
        span = self.values
        if not isinstance(span, Range):
            return span[trial.suggest_categorical(self.name, list(span))]
        if all(type(number) is int for number in (span.low, span.high, span.step or 1)):
            return trial.suggest_int(self.name, span.low, span.high, step=span.step or 1, log=span.log)
        return trial.suggest_float(self.name, span.low, span.high, step=span.step, log=span.log)

    @property
    def samples(self) -> list[Any]:
        return [self.values.low, self.values.high] if isinstance(self.values, Range) else list(self.values.values())


class SearchPlan:
    def __init__(self, builder: Builder, section: SearchSection, importer: Importer, data: Data | None) -> None:
        self._document, self._importer, self._data = builder.problems.document, importer, data
        self._dimensions = []
        self._candidates: list[Any] = []
        self._options = section.model_dump(exclude={"space", "sampler", "pruner"}, exclude_none=True)
        problems = builder.problems
        with problems.required(("search",)):
            for name, (key, value) in dict(_flattened(section.space, _SPACE)).items():
                with problems.at(key):
                    self._dimensions.append(_dimension(problems, name, key, value))
            for kind, part in (("sampler", section.sampler), ("pruner", section.pruner)):
                with problems.at(("search", kind)):
                    self._options[kind] = part and _optuna_part(builder, kind, part, section.seed)
            if not (section.n_trials or section.max_calls or section.max_tokens or section.timeout):
                problems.add(("search", "n_trials"), "Missing. Give this, max_calls, max_tokens or timeout.")
            if _URL_PASSWORD.search(section.storage or ""):
                advice = "A password doesn't belong in this file. Put it in PGPASSWORD, or the URL in OPTUNA_STORAGE."
                problems.add(("search", "storage"), advice)
        # A whole section goes in before a key within it.
        self._dimensions.sort(key=lambda dimension: dimension.name.count("."))
        self._varies_model = any(dimension.name.partition(".")[0] == "model" for dimension in self._dimensions)

    def check(self, problems: Problems, metric: Any) -> None:
        """Construct a candidate for each listed value and each end of a range, so that none fails after paid trials."""
        first = {dimension.name: dimension.samples[0] for dimension in self._dimensions}
        found: set[str] = set()
        for dimension in self._dimensions:
            for value in dimension.samples:
                try:
                    model, program, plan = self._parts(first | {dimension.name: value}, metric)
                    self._candidates += [model, program, plan and (plan.kind, plan.compile, plan.members)]
                except ConfigError as error:
                    lines = [re.sub(r"^ +(line \d+|--set): ", "", line) for line in str(error).splitlines()[1:]]
                    for line in set(lines) - found:
                        owner = next((known for known in self._dimensions if line.startswith(known.name)), dimension)
                        problems.add(owner.key, line.removeprefix(f"{owner.name}: "))
                    found.update(lines)

    def options(self, study: str | None = None) -> dict[str, Any]:
        """The arguments of `tracker.search`, after `check`. An unnamed study lasts while what it searches is the same.

        The file's words don't tell that: the code and the saved programs that they name count too.
        """
        from tracking.search.workflow import default_name

        if study := study or self._options.get("study"):
            return {**self._options, "study": study}
        values = self._document.values
        declared = [resolve(values.get(name)) for name in _SECTIONS]
        declared += [resolve(values["search"].get(name)) for name in ("sampler", "pruner")]
        space = {dimension.name: repr(dimension.values) for dimension in self._dimensions}
        identity = json.dumps([declared, space, self._options["objectives"], self._options["seed"]], sort_keys=True)
        return {"study": default_name("search", identity, self._candidates), **self._options}

    def build(self, data: Any, metric: Metric) -> Callable[[Any], Any]:
        if self._varies_model and metric.describe().borrows_model:
            # An optimizer runs under the trial's model, and its judge must not follow.
            metric = Metric(functools.partial(_judged_by, dspy.settings.lm, metric), name=metric.name)

        def build(trial: Any) -> Any:
            chosen = {dimension.name: dimension.suggest(trial) for dimension in self._dimensions}
            model, program, plan = self._parts(chosen, metric)
            if plan:
                with dspy.context(lm=model):
                    program = _compile(plan, program, model, data)
            # After compiling, since DSPy's optimizers clear each predictor's model.
            for module in contents_of(program).parameters.values() if self._varies_model else ():
                module.lm = module.lm or model
            return program

        return build

    def _parts(self, chosen: Mapping[str, Any], metric: Any) -> tuple[dspy.LM, Any, Plan | None]:
        document = copy.copy(self._document)
        document.values = values = copy.deepcopy(document.values)
        for name, value in chosen.items():
            _put(values, name.split("."), copy.deepcopy(value))
        problems = Problems(document)
        builder, plan = Builder(problems, self._importer, self._data), None
        with problems.at(()):
            model = builder.model(values["model"], ("model",))
            with dspy.context(lm=model):
                program = builder.program(values["program"], ("program",))
                if values.get("optimizer") is not None:
                    plan = plan_optimizer(builder, values["optimizer"], ("optimizer",), metric)
            if self._varies_model and (not isinstance(program, dspy.Module) or (plan and plan.kind is dspy.KNNFewShot)):
                problems.add(("model",), "A plain function or KNNFewShot uses the global model, so it can't be varied.")
        problems.raise_any()
        # The file may name a module that exists already, which every trial would then share.
        return model, program.deepcopy() if isinstance(program, dspy.Module) else program, plan


def _compile(plan: Plan, program: Any, model: dspy.LM, data: Any) -> Any:
    from tracking.optimization.arguments import takes

    optimizer, student = plan.optimizer(data), plan.student(program, model)
    given = {"trainset": list(data.train), "valset": list(data.val), "metric": plan.metric}
    options = {name: value for name, value in given.items() if value is not None and takes(optimizer, name)}
    scope = current_scope()
    if scope and not isinstance(optimizer, dspy.teleprompt.Teleprompter):  # Nothing stands in front of its `compile`.
        return scope.on_compile(plan.kind.compile, plan.kind, optimizer, student, **(options | plan.compile))
    return optimizer.compile(student, **(options | plan.compile))


def plan_search(builder: Builder, value: Any, importer: Importer, data: Data | None) -> SearchPlan:
    return SearchPlan(builder, builder.problems.validate(SearchSection, value, ("search",)), importer, data)


def _judged_by(
    model: dspy.LM, metric: Metric, gold: Any, pred: Any, trace: Any, pred_name: Any, pred_trace: Any
) -> Any:
    with dspy.context(lm=model):
        return metric(gold, pred, trace, pred_name, pred_trace)


def _flattened(space: Mapping[str, Any], key: Key) -> Iterator[tuple[str, tuple[Key, Any]]]:
    """`a: {b: …}`, which is what `--set` makes, is the same as `a.b: …`."""
    for name, value in space.items():
        if isinstance(value, dict) and value and not {"low", "high"} & value.keys():
            yield from _flattened(value, (*key, name))
        else:
            yield ".".join(map(str, (*key, name)[len(_SPACE) :])), ((*key, name), value)


def _dimension(problems: Problems, name: str, key: Key, value: Any) -> Dimension:
    if (section := name.partition(".")[0]) not in _SECTIONS:
        raise ConfigError(f"A search varies keys under model, program and optimizer. {suggest(section, _SECTIONS)}")
    if isinstance(value, dict):
        span = problems.validate(Range, resolve(value), key)
        if span.low > span.high or (span.log and (span.low <= 0 or span.step)):
            raise ConfigError("`low` must not be above `high`. With `log`, it is above 0 and there is no `step`.")
        return Dimension(name, key, span)
    if not value or not isinstance(value, list):
        raise ConfigError("Must be a list of values, or a range such as {low: 0, high: 8}.")
    for short in (True, False):
        if len(labelled := {_label(item, short): item for item in value}) == len(value):
            return Dimension(name, key, labelled)
    raise ConfigError("Lists a value twice.")


def _label(value: Any, short: bool) -> Any:
    """Optuna stores only scalars. A model or an optimizer goes by its name, where that tells them apart."""
    if short and isinstance(value, dict) and isinstance(value.get("name"), str):
        return str(value["name"])
    return json.dumps(resolve(value), ensure_ascii=False) if isinstance(value, dict | list) else resolve(value)


def _put(values: dict[str, Any], path: list[str], value: Any) -> None:
    for name in path[:-1]:
        if not isinstance(inner := values.get(name), dict):
            values[name] = {} if inner is None else {SHORT_FORM: inner}
        values = values[name]
    values[path[-1]] = value


def _optuna_part(builder: Builder, kind: str, section: PartSection, seed: int) -> Any:
    import optuna

    module, key = getattr(optuna, f"{kind}s"), ("search", kind)
    known = [name for name in module.__all__ if name.endswith(kind.title()) and not name.startswith("Base")]
    if ":" in section.name:
        found = builder.find(section.name, key)
    elif section.name in known:
        found = getattr(module, section.name)
    else:
        raise ConfigError(f"Unknown {kind}. {suggest(section.name, known)}")
    seeded = {"seed": seed} if "seed" in inspect.signature(found).parameters else {}
    return builder.call(found, seeded | section.settings, (*key, "settings"))
