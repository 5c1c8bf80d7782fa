"""The audit of an experiment: its datasets, and what was done with them."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import TypeVar

from tracking.auditing.hygiene import examine
from tracking.auditing.splits import AuditedSplit, Settings, likely_labels
from tracking.core.documents import plural
from tracking.core.findings import Audit, Finding
from tracking.core.listings import RunOutline, when
from tracking.core.reading import Rows
from tracking.core.rows import SPLITS
from tracking.core.values import Json, decode
from tracking.store.entries import (
    Baseline,
    Budget,
    Cleaning,
    DatasetVersion,
    Entry,
    Learning,
    Refusal,
    Retirement,
    UseOfTest,
)
from tracking.store.experiment import Experiment
from tracking.store.registry import Registry

MANY_PROGRAMS = 5

Details = list[dict[str, Json]]
E = TypeVar("E", bound=Entry)


def audit_experiment(experiment: Experiment) -> Audit:
    """Findings on the newest version of each dataset in force, and on the whole history of the experiment."""
    experiment.registry.refresh()
    history = _History(experiment)
    scope = [f"Audit of the experiment {experiment.name!r}: {plural(len(history.runs), 'run')}, trials aside."]
    findings, overlaps = list(history.findings()), []
    for name, version in sorted(history.current.items()):
        splits = _splits(experiment.registry, version)
        sizes = "; ".join(f"{split.name}: {plural(len(split), 'row')}" for split in splits)
        scope.append(f"Dataset {name} v{version.version} ({sizes}). {splits[0].settings}")
        on_data, counts = examine(splits)
        findings += [replace(finding, dataset=name) for finding in on_data]
        overlaps += [replace(overlap, dataset=name) for overlap in counts]
    if not history.current:
        scope.append("No dataset is registered, so no split was examined.")
    return Audit(tuple(scope), tuple(findings), tuple(overlaps))


def _splits(registry: Registry, version: DatasetVersion) -> list[AuditedSplit]:
    found = {
        name: Rows([{field: decode(value, strict=False) for field, value in row.items()} for row in stored])
        for name in SPLITS
        if name in version.splits and (stored := registry.load(registry.row_set(version.splits[name]).rows))
    }
    labels = likely_labels(list(found.values()), [*version.inputs, *version.key, version.group_by])
    settings = Settings(version.inputs, version.key, labels, version.group_by, version.match, version.near_threshold)
    return [AuditedSplit(name, rows, settings) for name, rows in found.items()]


class _History:
    """Tables of what happened in an experiment, the newest first."""

    def __init__(self, experiment: Experiment) -> None:
        self._experiment = experiment
        self._registry = experiment.registry
        self.current = {version.name: version for version in reversed(self._registry.datasets(experiment.id))}
        runs = (
            run
            for kind in ("evaluation", "optimization")
            for run in experiment.reader.outlines([experiment.id], {"tracking.kind": kind})
        )
        self.runs = sorted(runs, key=lambda run: -run.started)

    def _entries(self, kind: type[E]) -> list[E]:
        return self._registry.entries(kind, self._experiment.id)[::-1]

    def findings(self) -> Iterator[Finding]:
        uses = self._test_uses()
        tables: dict[str, tuple[Details, str, str]] = {
            "test-reuse": (
                [use for use in uses if use["programs"] > MANY_PROGRAMS],
                f"Test splits that scored more than {MANY_PROGRAMS} programs",
                "Choosing among them makes the best score too high. Choose on val, and set a test_budget.",
            ),
            "selected-on-train": (
                [_run(run) for run in self.runs if run.selected_on_train and not run.rescored_from],
                "Optimizations that chose their result on training rows",
                "Their own scores are too high. Evaluate the result on val.",
            ),
            "stale-baseline": (
                self._stale_baselines(),
                "Baselines on an old dataset or metric version",
                "Evaluate or rescore them, and set the baseline again.",
            ),
            "unregistered": (
                [
                    _run(run)
                    for run in self.runs
                    if run.split in ("unregistered", "mixed") and run.dataset_name == "unregistered"
                ],
                "Runs on rows outside any one registered dataset",
                "Register the rows, so that the guard knows their split.",
            ),
            "allow-train": (
                [{**_run(run), "reason": run.allow_train} for run in self.runs if run.allow_train],
                "Diagnostic runs on training rows",
                "",
            ),
            "refusal": (self._events(Refusal, "action", "rule", "message"), "Refusals by the guard", ""),
            "cleaning": (self._events(Cleaning, "rows", "dropped"), "Times that without_leaks dropped rows", ""),
            "retirement": (self._events(Retirement, "name", "versions", "reason"), "Retirements of datasets", ""),
            "test-use": (uses, "Test splits that were used", ""),
            "learning": (self._learning(), "Optimizations, with the rows that their programs have seen", ""),
        }
        for kind, (details, what, advice) in tables.items():
            if details:
                yield Finding(kind, len(details), f"{what}: {len(details):,}. {advice}".strip(), details=tuple(details))

    def _events(self, kind: type[Entry], *fields: str) -> Details:
        return [
            {"when": when(entry.time), "user": entry.user, **entry.model_dump(mode="json", include=set(fields))}
            for entry in self._entries(kind)
        ]

    def _test_uses(self) -> Details:
        budgets = {entry.name: entry.uses for entry in reversed(self._entries(Budget))}
        by_split: dict[tuple[str, str], list[UseOfTest]] = {}
        for use in self._entries(UseOfTest):
            by_split.setdefault((use.name, use.hash), []).append(use)
        # A budget is spent across all versions of a dataset.
        spent = Counter(use.name for use in self._entries(UseOfTest))
        return [
            {
                "dataset": name,
                "hash": digest[:8],
                "uses": len(uses),
                "programs": len({use.program for use in uses}),
                "last_used": when(uses[0].time),
                "budget": budgets.get(name),
                "budget_left": max(budgets[name] - spent[name], 0) if name in budgets else None,
            }
            for (name, digest), uses in by_split.items()
        ]

    def _learning(self) -> Details:
        homes = {
            row_set: f"{version.name} v{version.version} {split}"
            for version in self._entries(DatasetVersion)
            for split, row_set in version.splits.items()
        }

        def described(row_sets: set[str]) -> list[str]:
            return sorted(
                f"{homes.get(rows.id, f'hash {rows.hash[:8]}')} ({plural(rows.size, 'row')})"
                for rows in map(self._registry.row_set, row_sets)
            )

        runs = {name: run for run in self.runs for name in (run.id, run.run_id)}
        by_optimization: dict[str, list[Learning]] = {}
        for entry in self._entries(Learning):
            by_optimization.setdefault(entry.optimization, []).append(entry)
        return [
            {
                "run": runs[name].run_id if name in runs else None,
                "when": when(entries[0].time),
                "optimizer": entries[0].optimizer,
                "program": (runs[name].program_hash or "")[:8] if name in runs else None,
                "learned_from": described({rows for entry in entries for rows in entry.learned}),
                "selected_on": described({rows for entry in entries for rows in entry.selected}),
            }
            for name, entries in by_optimization.items()
        ]

    def _stale_baselines(self) -> Details:
        metrics = {run.metric_name: run.metric_version for run in reversed(self.runs)}
        stale = []
        for baseline in {entry.name: entry for entry in reversed(self._entries(Baseline))}.values():
            reasons = list(self._dataset_changes(baseline))
            if (latest := metrics.get(baseline.metric_name)) not in (None, baseline.metric_version):
                reasons.append(f"the metric {baseline.metric_name} went from {baseline.metric_version} to {latest}")
            if reasons:
                stale.append({"baseline": baseline.name, "run": baseline.run_id, "reasons": reasons})
        return stale

    def _dataset_changes(self, baseline: Baseline) -> Iterator[str]:
        def holds(version: DatasetVersion) -> bool:
            return any(self._registry.row_set(rows).hash == baseline.dataset_hash for rows in version.splits.values())

        versions = [version for version in self._entries(DatasetVersion) if version.name == baseline.dataset_name]
        if not versions:
            return
        current = self.current.get(versions[0].name)
        if current is None:
            yield f"the dataset {baseline.dataset_name} was retired"
        # A baseline on a part of a split matches no version by its hash, so only its age can tell.
        elif not holds(current) and (any(map(holds, versions)) or current.time > baseline.time):
            yield f"the dataset {current.name} has other rows in version {current.version}"


def _run(run: RunOutline) -> dict[str, Json]:
    return {"run": run.run_id, "when": when(run.started), "name": run.name}
