"""Constructing the models, programs and metrics that a file declares."""

import functools
import inspect
import os
import re
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any, Literal

import dspy

from tracking.config.data import Data
from tracking.config.document import Key, resolve
from tracking.config.imports import Importer
from tracking.config.parameters import Parameters, parameters_of
from tracking.config.problems import LITERAL_SECRET, Problems, Reported
from tracking.config.schema import MetricSection, ModelSection, ObjectSection, ProgramSection
from tracking.core.errors import ConfigError, suggest
from tracking.core.metrics import Metric, as_metric
from tracking.core.secrets import is_secret_name, remember

_MODEL = re.compile(r"(\w+_)?lm|(prompt|task)_model")
_VARIABLE = re.compile(r"[A-Z_][A-Z0-9_]*")
_URL_SECRET = re.compile(r"://[^/]*:[^/]*@|[?&](api[_-]?key|key|token|access_token)=", re.IGNORECASE)

Special = Mapping[str, Callable[[Any, Key], Any]]


class Builder:
    """Each method takes a value of the file and its key. On a problem it notes that and raises `Reported`."""

    def __init__(self, problems: Problems, importer: Importer, data: Data | None) -> None:
        self.problems = problems
        self._document = problems.document
        self._importer = importer
        self._data = data

    def find(self, reference: str, key: Key) -> Any:
        with self.problems.required(key):
            found = self._importer.find(reference, key)
        return found

    def arguments(
        self,
        parameters: Parameters,
        values: Mapping[str, Any],
        key: Key,
        *,
        supplied: Collection[str] = (),
        special: Special | None = None,
    ) -> dict[str, Any]:
        """Keyword arguments, checked and converted. `special` builds those that are declared in a form of their own."""
        built = {}
        with self.problems.required(key):
            for name, value in values.items():
                with self.problems.at((*key, name)):
                    if refusal := parameters.refusal(name, supplied):
                        raise ConfigError(LITERAL_SECRET if is_secret_name(name) else refusal)
                    if special and name in special and value is not None:
                        built[name] = special[name](value, (*key, name))
                    else:
                        built[name] = parameters.convert(name, self._value(value, (*key, name)))
            for name in parameters.missing([*values, *supplied]):
                self.problems.add((*key, name), f"Missing; {parameters.owner} needs it.")
        return built

    def call(self, target: Any, values: Mapping[str, Any], key: Key) -> Any:
        arguments = self.arguments(parameters_of(target), values, key)
        with self.problems.required(key):
            made = target(**arguments)
        return made

    def object(self, value: Any, key: Key) -> Any:
        section = self.problems.validate(ObjectSection, value, key)
        found = self.find(section.use, _short(value, key, "use"))
        return found if section.arguments is None else self.call(found, section.arguments, (*key, "arguments"))

    def model(self, value: Any, key: Key) -> dspy.LM:
        return self.declared_model(self.problems.validate(ModelSection, value, key), key)

    def declared_model(self, section: ModelSection, key: Key, name_key: str = "name", **defaults: Any) -> dspy.LM:
        given: dict[str, Any] = {}
        with self.problems.required(key):
            with self.problems.at((*key, "engine")):
                if section.engine:
                    given["engine"] = self._engine(section, key, name_key)
                elif section.arguments:
                    self.problems.add((*key, "arguments"), "These are for an `engine`. Did you mean 'settings'?")
            if section.api_key_env:
                with self.problems.at((*key, "api_key_env")):
                    given["api_key"] = _environment(section.api_key_env)
                    remember(given["api_key"])
            if section.base_url:
                given["api_base"] = section.base_url
                if _URL_SECRET.search(section.base_url):
                    self.problems.add((*key, "base_url"), LITERAL_SECRET)
                elif not section.base_url.startswith(("http://", "https://")):
                    self.problems.add((*key, "base_url"), "Must start with http:// or https://.")
            takes = parameters_of(dspy.LM)
            given |= self.arguments(takes, section.settings, (*key, "settings"), supplied=["model", *given])
        with self.problems.required(key):
            model = dspy.LM(section.name, **(defaults | given))
        return model

    def program(self, value: Any, key: Key) -> Any:
        section = self.problems.validate(ProgramSection, value, key)
        at_module = _short(value, key, "module")
        signature = None
        with self.problems.required(key):
            with self.problems.at(_short(value, key, "signature")):
                if section.signature:
                    signature = self._signature(section, key)
                elif section.instructions or section.choices or section.module in ("Predict", "ChainOfThought"):
                    raise ConfigError("Missing. Give a signature such as `text -> label`, or a `module` of your own.")
            program = self._module(section.module, at_module)
            if constructed := inspect.isclass(program) or _is_factory(program, section):
                takes = parameters_of(program, skip=bool(section.signature))
                arguments = self.arguments(takes, section.arguments, (*key, "arguments"))
            elif section.signature or section.arguments:
                self.problems.add(at_module, "This is already a program, so it takes no signature or arguments.")
        with self.problems.required(at_module):
            if constructed:
                program = program(signature, **arguments) if signature else program(**arguments)
            if not callable(program):
                raise ConfigError(f"Must be a DSPy module or another callable, not {type(program).__name__}.")
        if section.load:
            with self.problems.required((*key, "load")):
                if not section.load.endswith(".json"):
                    raise ConfigError("Must be a .json file from `program.save`. A pickle can run code when read.")
                self._load(program, self._document.locate(section.load, (*key, "load")))
        return program

    def _load(self, program: Any, path: Path) -> None:
        self._document.require_file(path)
        if not isinstance(program, dspy.Module):
            raise ConfigError("Only a DSPy module can be loaded, and this program is a plain function.")
        try:
            program.load(path)
        except KeyError as error:
            name = type(program).__name__
            raise ConfigError(f"{path.name} has no {error}, so it was not saved from this {name}.") from None

    def metric(self, value: Any, key: Key) -> Metric:
        if isinstance(value, dict) and "use" in value:
            with self.problems.required(key):
                made = as_metric(self.object(value, key))
            return made
        section = self.problems.validate(MetricSection, value, key)
        function = self.find(section.name, _short(value, key, "name"))
        declared: dict[str, Any] = {}
        if isinstance(function, Metric):
            if section.model_fields_set == {"name"}:
                return function
            declared = {name: getattr(function, name) for name in ("name", "weights", "threshold", "axes")}
            declared["version"], function = function.label, function.function
        declared |= section.model_dump(include={"version", "weights", "threshold", "axes"}, exclude_none=True)
        with self.problems.required(key):
            if inspect.isclass(function):
                function = self.call(function, section.arguments, (*key, "arguments"))
            elif section.arguments:
                takes, supplied = parameters_of(function, skip=2), ("trace", "pred_name", "pred_trace")
                given = self.arguments(takes, section.arguments, (*key, "arguments"), supplied=supplied)
                function = functools.partial(function, **given)
            metric = Metric(function, **declared)
        return metric

    def _value(self, value: Any, key: Key) -> Any:
        """A setting's value, with the models, objects, variables and column values in it looked up."""
        name = str(key[-1])
        if isinstance(value, dict) and "use" in value:
            return self.object(value, key)
        if isinstance(value, dict) and list(value) == ["env"]:
            with self.problems.required(key):
                text = _environment(str(value["env"]))
            if any(is_secret_name(str(part)) for part in key):
                remember(text)
            return text
        if isinstance(value, dict) and list(value) == ["values_of"]:
            if self._data is None:
                raise Reported
            with self.problems.required(key):
                values = self._data.values_of(str(value["values_of"]))
            return values
        if value is not None and _MODEL.fullmatch(name):
            return self.model(value, key)
        if isinstance(value, dict):
            return {inner: self._value(item, (*key, inner)) for inner, item in value.items()}
        if isinstance(value, list):
            return [self._value(item, (*key, index)) for index, item in enumerate(value)]
        if isinstance(value, str) and is_secret_name(name) and not isinstance(resolve(value), bool):
            remember(value)
            raise self.problems.stop(key, LITERAL_SECRET)
        if isinstance(value, str) and name.endswith(("_dir", "_path", "_file")):
            return str(self._document.locate(value, key))
        return value

    def _engine(self, section: ModelSection, key: Key, name_key: str) -> Any:
        assert section.engine
        if section.engine in ("auto", "lm15", "litellm"):
            return section.engine
        if self._document.line((*key, name_key)) is None and self._document.line((*key, "engine")) is not None:
            whole = ".".join(map(str, key))
            raise self.problems.stop(
                (*key, name_key),
                f"The file's engine would answer under this name. To change the model, use --set {whole}=NAME;"
                f" to rename the engine, set {whole}.engine as well.",
            )
        engine = self.find(section.engine, (*key, "engine"))
        if inspect.isclass(engine) or not hasattr(engine, "complete") or section.arguments:
            return self.call(engine, section.arguments, (*key, "arguments"))
        return engine

    def _module(self, name: str, key: Key) -> Any:
        if ":" in name:
            found = self.find(name, key)
            if inspect.isclass(found) and issubclass(found, dspy.Signature):
                raise self.problems.stop(key, "This is a signature. Give it as `signature:`.")
            return found
        found = getattr(dspy, name.removeprefix("dspy."), None)
        if inspect.isclass(found) and issubclass(found, dspy.Module):
            return found
        known = ["Predict", "ChainOfThought", "ReAct", "ProgramOfThought"]
        raise self.problems.stop(key, f"Neither a DSPy module nor `file.py:Name`. {suggest(name, known)}")

    def _signature(self, section: ProgramSection, key: Key) -> Any:
        assert section.signature
        if "->" in section.signature:
            signature = dspy.Signature(section.signature)
        else:
            signature = self.find(section.signature, (*key, "signature"))
            if not (inspect.isclass(signature) and issubclass(signature, dspy.Signature)):
                raise ConfigError("Must be `inputs -> outputs` or a dspy.Signature. Give a program as `module:`.")
        # Always a copy: InferRules writes its rules into the class that it is given.
        signature = signature.with_instructions(section.instructions or signature.instructions)
        for name, listed in section.choices.items():
            with self.problems.at((*key, "choices", name)):
                if name not in signature.output_fields:
                    raise ConfigError(f"Not an output field. {suggest(name, list(signature.output_fields))}")
                labels = self._value(listed, (*key, "choices", name))
                if not labels or not isinstance(labels, list):
                    raise ConfigError("Must be a list of labels, or `{values_of: COLUMN}`.")
                textual = signature.output_fields[name].annotation is str
                labels = [str(label) for label in labels] if textual else resolve(labels)
                signature = signature.with_updated_fields(name, type_=Literal[tuple(labels)])
        return signature


def _short(value: Any, key: Key, name: str) -> Key:
    """Where a section's main entry stands: under its name, or at the section itself in the short form."""
    return key if isinstance(value, str) else (*key, name)


def _is_factory(found: Any, section: ProgramSection) -> bool:
    """Whether a function builds the program. One that needs inputs that the file doesn't give is the program."""
    if not inspect.isfunction(found):
        return False
    takes = parameters_of(found)
    return bool(section.signature or section.arguments) or not (takes.missing([]) or takes.open)


def _environment(name: str) -> str:
    if value := os.environ.get(name):
        return value
    if _VARIABLE.fullmatch(name):
        raise ConfigError(f"The environment variable {name} is not set.")
    raise ConfigError("No environment variable of this name is set. Give the variable's name here, not its value.")
