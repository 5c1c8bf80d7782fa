"""Giving a name to a run, and listing the names."""

import re
from collections.abc import Sequence

from tracking.baselines.lookup import Reference, as_file, find, in_force, original_of
from tracking.comparing.obstacles import flaw
from tracking.core.documents import Block, Displayable, Table, printable, shorten
from tracking.core.errors import ConfigError, MetricVersionWarning, StoreError, warn
from tracking.core.listings import when
from tracking.core.results import Result
from tracking.core.secrets import scrub
from tracking.core.values import Json
from tracking.core.views import qualified_score
from tracking.guard.refusals import refuse
from tracking.store.entries import Baseline
from tracking.store.experiment import Experiment
from tracking.store.saved_views import mark_baseline

_LONGEST_NAME = 100


class Baselines(Displayable, list[Baseline]):
    """Names, each with the run that it was moved to, and who moved it when."""

    def blocks(self) -> Sequence[Block]:
        header = ["baseline", "run", "score", "dataset", "metric", "set", "by", "note"]
        return [Table(header, list(map(_cells, self)))] if self else ["No baselines."]

    def to_json(self) -> Json:
        return [entry.model_dump(mode="json", exclude={"id", "experiment"}) for entry in self]


def set_baseline(experiment: Experiment, name: str, run: Reference, *, note: str = "") -> Result:
    """Move a name to a run, and give that run. Who moved it and when is kept, with `note`.

    Raises:
        LeakageError: If the run was scored on training rows.
        ConfigError: If it is incomplete, or was scored on a minibatch.
    """
    check_name(name)
    if as_file(run):
        raise ConfigError(f"{run} is a file. Import it with import_baseline, or `tracking baseline import`.")
    # Read back, since a result at hand may be from another store.
    result = experiment.result(find(experiment, run).run_id)
    pin(experiment, name, result, note)
    return result


def baselines(experiment: Experiment) -> Baselines:
    """The baselines in force. `tracker.result(name)` gives the run of one."""
    experiment.registry.refresh()
    found = Baselines(in_force(experiment).values())
    if len(versions := dict.fromkeys(entry.metric_version for entry in found)) > 1:
        warn(
            f"These baselines were scored by different metric versions ({', '.join(versions)}), so their scores can't "
            "be ranked together. `tracking rescore --baselines` brings them to the current metric.",
            MetricVersionWarning,
        )
    return found


def check_name(name: str) -> None:
    if not isinstance(name, str) or not 0 < len(name) <= _LONGEST_NAME or name != printable(" ".join(name.split())):
        raise ConfigError(f"A baseline's name is one line of at most {_LONGEST_NAME} characters; got {name!r}.")
    if re.fullmatch("[0-9a-f]{8,32}", name) or as_file(name):
        raise ConfigError(f"The name {name!r} would be taken for a run id or a file. Choose another.")


def pin(experiment: Experiment, name: str, run: Result, note: str = "", imported: str | None = None) -> None:
    """Move a name to a run of this store, unless it is there already."""
    if problem := flaw(run):
        message = f"Refused to set the baseline {name!r}. {problem}"
        on_train = run.summary.coverage == "train"
        raise refuse(experiment, "baseline", "train rows", message) if on_train else ConfigError(message)
    assert run.dataset and run.metric
    experiment.registry.refresh()
    if (held := in_force(experiment).get(name)) and held.run_id == run.run_id and note in ("", held.note):
        return
    experiment.registry.add(
        Baseline(
            experiment=experiment.id,
            name=name,
            run_id=run.run_id,
            original=original_of(run),
            program=f"{shorten(run.program_record.name, 40)} {run.program_record.hash[:8]}",
            dataset_name=run.dataset.name,
            dataset_hash=run.dataset.hash,
            metric_name=run.metric.name,
            metric_version=run.metric.version,
            score=run.score,
            score_without_near=run.score_without_near,
            selection=run.is_selection_score,
            note=scrub(str(note)),
            imported=imported,
        )
    )
    try:
        mark_baseline(experiment, run.run_id)
    except StoreError as error:
        warn(f"The baseline {name!r} is set, but MLflow's UI won't show its badge. {error}")


def data_of(entry: Baseline) -> str:
    return f"{entry.dataset_name or 'unregistered'} {entry.dataset_hash[:8]}"


def _cells(entry: Baseline) -> list[str]:
    return [
        entry.name,
        entry.run_id[:8],
        qualified_score(entry.score, "full", entry.selection, entry.score_without_near),
        data_of(entry),
        f"{entry.metric_name} {entry.metric_version}",
        when(entry.time),
        entry.user,
        shorten(entry.note, 60),
    ]
