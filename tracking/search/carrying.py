"""Starting a study from the complete trials of another."""

from collections.abc import Sequence

import optuna
from optuna.trial import FrozenTrial

from tracking.core.errors import ConfigError
from tracking.core.lineage import prompt_marks
from tracking.core.programs import Contents
from tracking.core.results import Result
from tracking.guard.rules import Subject
from tracking.rescoring import rescore_trials
from tracking.search.pruning import row_reports
from tracking.search.shared import SharedSearch
from tracking.search.study import Note, find_study, state_of
from tracking.search.trials import trial_name


def carry(shared: SharedSearch, name: str) -> None:
    """On the same validation rows they are re-scored. On others their choices are queued, to be run again.

    A study that has trials already is left as it is.
    """
    study, experiment = shared.study, shared.experiment
    if study.optuna.get_trials(deepcopy=False):
        return
    old = find_study(experiment, study.storage, name)
    state, complete = state_of(old), old.get_trials(states=[optuna.trial.TrialState.COMPLETE])
    if not complete or state.phase == "open" or not state.parent:
        problem = "has not ended; run it again to end it" if complete else "has no complete trial"
        raise ConfigError(f"The study {name!r} {problem}, so from_study can't start from it.")
    runs = {}
    if state.terms.val == study.state.terms.val:
        settings = shared.rules.settings
        rescored = rescore_trials(
            experiment, state.parent, shared.rules.metric, num_threads=settings.num_threads, progress=settings.progress
        )
        runs = {trial.name: trial for trial in rescored.trials}
    with study.storage.lock():
        if study.optuna.get_trials(deepcopy=False):
            return
        if runs:
            _add(shared, [(trial, runs[trial_name(trial.number)]) for trial in complete])
            return
        sign = -1 if old.directions[0] == optuna.study.StudyDirection.MAXIMIZE else 1
        for trial in sorted(complete, key=lambda trial: sign * trial.values[0]):
            study.optuna.enqueue_trial(trial.params, skip_if_exists=True)


def _add(shared: SharedSearch, trials: Sequence[tuple[FrozenTrial, Result]]) -> None:
    """They cost no call of the program, so they don't count towards `n_trials`."""
    study = shared.study
    shared.open()
    for trial, source in trials:
        number, program = len(study.trials()), source.program_record
        scoring = shared.new_trial(number)
        scoring.admit(Subject(program, Contents(), prompt_marks(program)))
        scoring.take(source.rows)
        values = scoring.values(None)
        result = scoring.log(trial.params, lineage=source.summary.lineage)
        added = optuna.create_trial(
            params=trial.params,
            distributions=trial.distributions,
            values=values,
            intermediate_values=row_reports(study.optuna, study.objectives, scoring.results),
            user_attrs=Note.on(result.run_id, program, result.summary.usage, result.status).attributes,
        )
        study.optuna.add_trial(added)
        study.update(uncounted=study.state.uncounted | {number})
