"""A study together with its runs, as any of its workers sees them."""

import dataclasses
from collections.abc import Mapping
from typing import Any

from optuna.trial import FrozenTrial, TrialState

from tracking.core.errors import OptimizationError
from tracking.core.results import Optimization, Result
from tracking.core.values import Json
from tracking.optimization.material import Material
from tracking.search.candidates import Build, is_program, rebuild
from tracking.search.parent import Parent, ranked_front
from tracking.search.result import Search
from tracking.search.scoring import Rules, Scoring
from tracking.search.selecting import mark_selected, record_selection
from tracking.search.study import Note, Study
from tracking.search.trials import TrialSession, Unlogged
from tracking.store import studies
from tracking.store.writer import Run


class SharedSearch:
    """`open`, `bury_dead` and `close` need the storage's lock."""

    def __init__(self, study: Study, material: Material, rules: Rules, settings: Mapping[str, Json]) -> None:
        self.study, self.rules = study, rules
        self.material, self.experiment = material, material.guard.experiment
        self._settings, self.run_of = settings, study.state.run_of
        self._parent: Parent | None = None
        self._results: dict[int, Result] = {}
        self._programs: dict[int, Any] = {}

    def open(self) -> Parent:
        """The parent run. One that has ended is never changed, as a baseline may rest on it: a new one takes over."""
        state = self.study.state
        if state.phase == "open" and state.parent:
            if self._parent is None or self._parent.run.id != state.parent:
                run = Run(self.experiment.id, id=state.parent, shared=True, begun=True)
                self._parent = Parent(self.material, self.rules.metric, self._settings, run, state.started)
            return self._parent
        run = Run(self.experiment.id, shared=True)
        self._parent = Parent(self.material, self.rules.metric, self._settings, run)
        self._parent.begin()
        for trial in self.study.trials():
            studies.adopt(self.experiment, Run(self.experiment.id, id=self.run_of(trial.number)), run)
        self.study.update(parent=run.id, started=self._parent.started, phase="open")
        return self._parent

    def new_trial(self, number: int, *, begun: bool = False) -> Scoring:
        """Its run is `shared`, since it is Optuna's heartbeat that tells when its worker has died."""
        assert self._parent
        run = Run(self.experiment.id, self._parent.run, id=self.run_of(number), shared=True, begun=begun)
        session = TrialSession(self.material, run, self.rules.metric)
        session.name(number)
        return Scoring(session, self.rules)

    def bury_dead(self) -> None:
        """Mark as failed the runs of workers that died, and queue their trials again."""
        for trial in self.study.dead():
            self.open()
            scoring, note = self.new_trial(trial.number, begun=True), Note.of(trial) or Note()
            scoring.record = dataclasses.replace(scoring.record, program=note.program)
            scoring.session.meter.add(note.usage)
            scoring.log(trial.params, OptimizationError("The trial's worker stopped answering."))
            self.study.retry(trial)
            self.study.update(buried=self.study.state.buried | {trial.number})

    def keep(self, number: int, result: Result, program: Any) -> None:
        self._results[number], self._programs[number] = result, program

    def result(self, trial: FrozenTrial) -> Result:
        if trial.number not in self._results:
            run_id = (Note.of(trial) or Note()).run_id or self.run_of(trial.number)
            self._results[trial.number] = self.experiment.result(run_id)
        return self._results[trial.number]

    def alike(self, behaviour: str | None) -> Result | None:
        """A logged trial of the same program: a complete one, or else the newest, which holds what it reused."""
        notes = [
            (trial, note) for trial in self.study.trials() if (note := Note.of(trial)) and note.status != "RUNNING"
        ]
        same = [trial for trial, note in notes if behaviour and note.program.behaviour == behaviour]
        best = max(same, key=lambda trial: (trial.state == TrialState.COMPLETE, trial.number), default=None)
        return self.result(best) if best else None

    def _trials(self) -> dict[int, Result]:
        return {trial.number: self.result(trial) for trial in self.study.trials()}

    def close(self, **failure: Any) -> Optimization:
        """End the parent run: with the winner, or with the summary's fields for a `failure`."""
        parent, trials, names = self.open(), self._trials(), self.study.state.terms.objectives
        front = ranked_front(self.study.optuna)
        if front:  # Even a stopped search has shown which candidate is best.
            numbers = [trial.number for trial in (front if len(names) > 1 else front[:1])]
            winners = [(self.run_of(number), trials[number]) for number in numbers]
            record_selection(self.material, parent.run, winners, trials.values())
        parent.decorate(self.study.optuna, names, trials)
        closed = parent.close(trials, None if failure else trials[front[0].number], **failure)
        self.study.update(phase="stopped" if failure else "finished")
        return closed

    def outcome(self, parent: Result, parent_id: str, front: list[FrozenTrial], build: Build) -> Search:
        """The result of a search that has ended, with the winner's program, whichever worker ran it."""
        winner, record = front[0], self.result(front[0]).program_record
        program = self._programs.get(winner.number)
        if program is None or not is_program(record, program):  # `build` may change one object for every trial.
            run = Run(self.experiment.id, id=self.run_of(winner.number), run_id=self.result(winner).run_id)
            program = rebuild(build, winner.params, record, Unlogged(self.material, run, self.rules.metric))
            self.experiment.writer.wait(run)
        mark_selected(program, parent_id)
        assert parent.summary.optimization
        known = {result.run_id: result for result in self._results.values()}
        trials = [known.get(t.run_id) or self.experiment.result(t.run_id) for t in parent.summary.optimization.trials]
        names = self.study.state.terms.objectives
        values = {self.result(trial).run_id: dict(zip(names, trial.values, strict=True)) for trial in front}
        whole = Optimization(parent.run_id, parent.record, program, trials)
        search = Search(whole, self.study.optuna, self.study.name, list(map(self.result, front)), values, winner.params)
        if program is None:
            raise OptimizationError(
                f"build no longer makes the program that won the study {self.study.name!r}, so its score would not be "
                f'that program\'s. Put build back as it was, or start another study with study="NAME". The winner is '
                f"stored in the run {parent.run_id}.",
                search,
            )
        return search
