"""Re-scoring every trial of an optimization, to see which would have won."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from tracking.baselines.lookup import Reference, find, original_of
from tracking.comparing.views import score_of
from tracking.core.documents import Block, Displayable, Heading, Table, plural
from tracking.core.errors import ConfigError
from tracking.core.records import TrialOutline
from tracking.core.results import Result
from tracking.core.values import Json
from tracking.evaluation.running import Settings
from tracking.evaluation.workflow import require_score
from tracking.rescoring.rows import StoredRows
from tracking.rescoring.runs import Rescorer
from tracking.store.entries import Reranking
from tracking.store.experiment import Experiment


@dataclass(frozen=True, repr=False)
class RescoredTrials(Displayable):
    """An optimization under two metric versions. `before` and `trials` are its trials, in the same order.

    `result` is the new parent run, with the returned program's score. A winner is the best trial on all of the
    optimization's rows; a tie goes to the one that won before.
    """

    result: Result
    before: Sequence[Result]
    trials: Sequence[Result]
    old_winner: Result | None
    winner: Result | None

    @property
    def winner_changed(self) -> bool:
        return bool(self.old_winner and self.winner and self.old_winner.name != self.winner.name)

    def blocks(self) -> Sequence[Block]:
        lines = [
            [new.name, score_of(old), score_of(new), new.run_id[:8]]
            for old, new in zip(self.before, self.trials, strict=True)
        ]
        blocks: list[Block] = [
            Heading(f"{self.result.name}: {plural(len(lines), 'trial')}, run {self.result.run_id}"),
            Table(["trial", "before", "now", "run"], lines),
        ]
        if not self.winner:
            return [*blocks, "No trial has a score on all of the rows, so none wins."]
        if self.old_winner and self.winner_changed:
            return [*blocks, f"The winner changes from {self.old_winner.name} to {self.winner.name}."]
        return [*blocks, f"The winner is {'still ' * bool(self.old_winner)}{self.winner.name}."]

    def to_json(self) -> Json:
        trials = [
            {"name": new.name, "run_id": new.run_id, "before": old.score, "score": new.score}
            | {"coverage": new.summary.coverage, "selection": new.is_selection_score}
            for old, new in zip(self.before, self.trials, strict=True)
        ]
        winners = {"old_winner": _name(self.old_winner), "winner": _name(self.winner)}
        return {"run_id": self.result.run_id, **winners, "winner_changed": self.winner_changed, "trials": trials}


def rescore_trials(
    experiment: Experiment,
    optimization: Reference,
    metric: Callable[..., Any],
    *,
    num_threads: int | None = None,
    progress: bool | None = None,
) -> RescoredTrials:
    """Score every trial of an optimization with `metric`, under a new parent run, and see which now wins.

    No program is called. The optimizer might have proposed other candidates under this metric; only those that it
    did propose are ranked.

    Raises:
        IncompleteEvaluationError: If the metric failed in any trial, since that trial might be the winner.
    """
    source = find(experiment, optimization)
    return rerank(experiment, Rescorer(experiment, metric, Settings(num_threads, progress=progress)), source)


def rerank(experiment: Experiment, rescorer: Rescorer, source: Result) -> RescoredTrials:
    outcome = source.summary.optimization
    if not outcome or not outcome.trials:
        raise ConfigError(f"The run {source.run_id} has no trials. Give an optimization, or use rescore.")
    before = [experiment.result(trial.run_id) for trial in outcome.trials]
    own, *theirs = (StoredRows(run, rescorer.record) for run in [source, *before])
    returned = next((trial.name for trial in outcome.trials if trial.run_id == outcome.winner_run_id), None)
    # The curve and the corrected score describe a choice that was made under the old metric.
    outcome = outcome.model_copy(
        update={"trials": (), "winner_run_id": None, "best_so_far": (), "corrected_score": None}
    )
    trials = []
    with rescorer.logging(own, optimization=outcome) as parent:
        for rows in theirs:
            with rescorer.logging(rows, parent.run) as draft:
                rescorer.score(rows)
                if rows.source.status == "KILLED":  # A pruned trial stays one.
                    draft.fields["status"] = "KILLED"
            trials.append(draft.result)
            if any(row.error and row.error.cause == "metric" for row in rows.results):
                require_score(draft.result)
        rescorer.score(own)
        twin = next((trial.run_id for trial in trials if trial.name == returned), None)
        outlines = tuple(TrialOutline.of(trial.run_id, trial.summary) for trial in trials)
        listed = outcome.model_copy(update={"trials": outlines, "winner_run_id": twin})
        parent.fields = {"optimization": listed} | ({} if own.results else {"status": "FINISHED"})
    old_winner = _best(source, before, returned)
    winner = _best(source, trials, _name(old_winner))
    entry = Reranking(
        experiment=experiment.id,
        original=original_of(source),
        run_id=parent.result.run_id,
        optimizer=outcome.optimizer,
        old_version=source.metric.version if source.metric else "",
        new_version=rescorer.record.version,
        old_winner=_name(old_winner),
        new_winner=_name(winner),
    )
    experiment.writer.enter(parent.run, entry)
    experiment.writer.wait(parent.run)
    return RescoredTrials(parent.result, before, trials, old_winner, winner)


def _name(trial: Result | None) -> str | None:
    return trial.name if trial else None


def _best(optimization: Result, trials: Sequence[Result], incumbent: str | None) -> Result | None:
    whole = optimization.dataset and optimization.dataset.hash
    scored = [trial for trial in trials if trial.score is not None and trial.summary.coverage != "minibatch"]
    ranked = [trial for trial in scored if trial.dataset and trial.dataset.hash == whole]
    return max(ranked, key=lambda trial: (round(trial.score or 0.0, 12), trial.name == incumbent), default=None)
