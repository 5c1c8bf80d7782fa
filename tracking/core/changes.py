"""What differs between two metrics or two programs, in words and diffs."""

import difflib
import json
from collections.abc import Iterator, Mapping
from typing import Any

from tracking.core.documents import shorten
from tracking.core.records import MetricRecord, PredictorRecord, ProgramRecord


def metric_changes(old: MetricRecord, new: MetricRecord) -> str:
    lines = list(changed_settings({"label": old.label, **old.values}, {"label": new.label, **new.values}))
    for name in dict.fromkeys([*old.sources, *new.sources]):
        lines += _diff(
            old.sources.get(name, ""), new.sources.get(name, ""), f"{name} {old.version}", f"{name} {new.version}"
        )
    if old.borrows_model or new.borrows_model:
        lines.append(
            "Its judge borrows the global model, so the version changes with that model. To pin it, call "
            "judge.set_lm(lm), or run the judge under `with dspy.context(lm=judge_lm)` inside the metric."
        )
    return "\n".join(lines)


def program_changes(old: ProgramRecord, new: ProgramRecord) -> str:
    absent = PredictorRecord(instructions="")
    lines: list[str] = []
    for path in dict.fromkeys([*old.predictors, *new.predictors]):
        before, after = (_prompt(program.predictors.get(path, absent)) for program in (old, new))
        lines += _diff(before, after, f"{path} before", f"{path} after")
    return "\n".join(lines)


def changed_settings(old: Mapping[str, Any], new: Mapping[str, Any]) -> Iterator[str]:
    for name in dict.fromkeys([*old, *new]):
        if old.get(name) != new.get(name):
            yield f"{name}: {shorten(old.get(name, 'unset'), 200)} -> {shorten(new.get(name, 'unset'), 200)}"


def _prompt(predictor: PredictorRecord) -> str:
    def line(label: str, value: Any) -> str:
        return f"{label}: {shorten(json.dumps(value, ensure_ascii=False), 300)}"

    fields = [
        line(f"field {name}", [field["prefix"], field["description"]]) for name, field in predictor.fields.items()
    ]
    demos = [line("demo", {name: v for name, v in demo.items() if name != "augmented"}) for demo in predictor.demos]
    settings = [line(name, value) for name, value in predictor.settings.items()]
    return "\n".join([predictor.instructions, *fields, *settings, *demos])


def _diff(old: str, new: str, old_name: str, new_name: str) -> Iterator[str]:
    return difflib.unified_diff(old.splitlines(), new.splitlines(), old_name, new_name, n=2, lineterm="")
