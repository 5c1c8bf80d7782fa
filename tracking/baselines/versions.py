"""The metric versions that an experiment has seen, and what differs between two."""

from collections.abc import Sequence
from dataclasses import dataclass

from tracking.core.changes import metric_changes
from tracking.core.documents import Block, Code, Displayable, Heading, Table
from tracking.core.errors import NotFoundError, suggest
from tracking.core.listings import when
from tracking.core.records import MetricRecord
from tracking.core.values import Json
from tracking.store.entries import MetricVersion
from tracking.store.experiment import Experiment


class MetricVersions(Displayable, list[MetricVersion]):
    """Metric versions, in the order of their first use."""

    def blocks(self) -> Sequence[Block]:
        lines = [[entry.name, entry.version, when(entry.time), entry.user] for entry in self]
        return [Table(["metric", "version", "first used", "by"], lines)] if self else ["No metrics."]

    def to_json(self) -> Json:
        return [entry.model_dump(mode="json", exclude={"id", "experiment", "record"}) for entry in self]


@dataclass(frozen=True, repr=False)
class MetricDiff(Displayable):
    """Two versions, and the changes to their source, constants and weights."""

    old: MetricRecord
    new: MetricRecord

    @property
    def changes(self) -> str:
        return metric_changes(self.old, self.new)

    def blocks(self) -> Sequence[Block]:
        title = Heading(f"{self.old.name} {self.old.version} -> {self.new.name} {self.new.version}")
        return [title, Code(self.changes) if self.changes else "Nothing differs."]

    def to_json(self) -> Json:
        return {
            "old": self.old.model_dump(mode="json"),
            "new": self.new.model_dump(mode="json"),
            "changes": self.changes,
        }


def metrics(experiment: Experiment) -> MetricVersions:
    """Every metric version that this experiment has used, oldest first."""
    experiment.registry.refresh()
    return MetricVersions(experiment.registry.entries(MetricVersion, experiment.id))


def metric_diff(experiment: Experiment, old: str, new: str) -> MetricDiff:
    """What changed between two metric versions. Name each in full, by its label, or by its fingerprint's start."""
    entries = {entry.version: entry for entry in metrics(experiment)}

    def record(wanted: str) -> MetricRecord:
        found = [entry for entry in entries.values() if wanted in (entry.version, entry.label)]
        found = found or [entry for entry in entries.values() if entry.version[-8:].startswith(wanted)]
        if not found:
            raise NotFoundError(f"There is no metric version {wanted!r}. {suggest(wanted, list(entries))}")
        if len(found) > 1:
            raise NotFoundError(f"{wanted!r} could be {' or '.join(entry.version for entry in found)}. Name one.")
        return MetricRecord.model_validate(experiment.registry.load(found[0].record))

    return MetricDiff(record(str(old)), record(str(new)))
