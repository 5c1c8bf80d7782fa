"""From a file to a job: everything is checked and constructed, and neither a model nor the store is called."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import dspy

from tracking.config.building import Builder
from tracking.config.data import Data, load_data
from tracking.config.document import Document
from tracking.config.imports import Importer
from tracking.config.job import Job
from tracking.config.judging import choose_metric
from tracking.config.optimizers import plan_optimizer
from tracking.config.problems import Problems
from tracking.config.schema import EvaluationSection, File
from tracking.config.search import plan_search
from tracking.core.errors import suggest

_SQLITE = "sqlite:///"


@contextmanager
def load_job(path: str | Path, overrides: Sequence[str] = ()) -> Iterator[Job]:
    """The job that a file declares. Run it inside the block, where the files that it names are importable.

    Raises `ConfigError` with every problem found.
    """
    document = Document(Path(path), overrides)
    with Importer(document) as importer:
        yield _build(document, importer)


def _build(document: Document, importer: Importer) -> Job:
    problems = Problems(document)
    values = document.values
    data = model = program = metric = plan = evaluation = search = None
    with problems.at(()):
        file = problems.validate(File, values, ())
    with problems.at(("evaluation",)):
        evaluation = problems.validate(EvaluationSection, values.get("evaluation") or {}, ("evaluation",))
    if "data" in values:
        with problems.at(("data",)):
            data = load_data(problems, values["data"])
    builder = Builder(problems, importer, data)
    if "model" in values:
        with problems.at(("model",)):
            model = builder.model(values["model"], ("model",))
    # Some constructors, MIPROv2's among them, keep the model that is configured when they run.
    with dspy.context(lm=model):
        if "program" in values:
            with problems.at(("program",)):
                program = builder.program(values["program"], ("program",))
        with problems.at(("metric",)):
            metric = choose_metric(builder, values.get("metric"), evaluation, data)
        if values.get("optimizer") is not None:
            with problems.at(("optimizer",)):
                plan = plan_optimizer(builder, values["optimizer"], ("optimizer",), metric if model else None)
                if program is not None and plan.needs_module and not isinstance(program, dspy.Module):
                    problems.add(("program",), f"{plan.kind.__name__} optimizes a dspy.Module, not a plain function.")
            if data and not data.has_validation:
                problems.add(("data", "val"), "Optimizing needs `train` with `val` or `fractions`, or else `rows`.")
    if data and program is not None:
        _check_inputs(problems, data, program)
    if values.get("search") is not None:
        with problems.at(("search",)):
            search = plan_search(builder, values["search"], importer, data)
        if data and not data.has_validation:
            problems.add(("data", "val"), "A search needs `train` with `val` or `fractions`, or else `rows`.")
    problems.raise_any()
    if search:
        # Only now, so that a problem of the file itself is not repeated for each value in the space.
        with dspy.context(lm=model):
            search.check(problems, metric)
        problems.raise_any()
    assert data and model and evaluation
    uri, adapter = _anchored(file.uri, document), getattr(dspy, file.adapter)() if file.adapter else None
    return Job(file.experiment, uri, data, model, program, metric, plan, evaluation.settings, adapter, search)


def _check_inputs(problems: Problems, data: Data, program: Any) -> None:
    """DSPy only warns of a missing input, and the model would answer without it on every row."""
    predictor = program.predict if type(program) is dspy.ChainOfThought else program
    if type(predictor) is dspy.Predict:
        for name, field in predictor.signature.input_fields.items():
            if name not in data.section.inputs and field.is_required():
                advice = suggest(name, data.section.inputs)
                problems.add(("program", "signature"), f"The input {name!r} is not in data.inputs. {advice}")


def _anchored(uri: str | None, document: Document) -> str | None:
    if uri and uri.startswith(_SQLITE):
        return f"{_SQLITE}{document.locate(uri.removeprefix(_SQLITE), ('uri',))}"
    return uri
