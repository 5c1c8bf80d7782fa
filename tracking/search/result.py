"""What a search returns."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from tracking.core import views
from tracking.core.documents import Block, Heading, Table, plural
from tracking.core.results import Optimization, Result
from tracking.core.values import Json

if TYPE_CHECKING:
    import optuna


class Search(Optimization):
    """An optimization by Optuna.

    `params` are the winner's choices. `front` holds the trials that no other beats on every objective, best on the
    first objective first, and `values` their objectives by run id. `study` is Optuna's own object.
    `joined` is true where another worker ended the search while this one waited. `earlier` counts the trials that
    the study had from calls that had ended.
    """

    def __init__(
        self,
        parent: Optimization,
        study: "optuna.Study",
        study_name: str,
        front: Sequence[Result],
        values: Mapping[str, Mapping[str, float]],
        params: Mapping[str, Any],
    ) -> None:
        super().__init__(parent.run_id, parent.record, parent.program, parent.trials)
        self.study, self.study_name = study, study_name
        self.front, self.values, self.params = list(front), dict(values), dict(params)
        self.joined, self.earlier = False, 0

    @property
    def states(self) -> dict[str, int]:
        """How many trials are complete, pruned and failed."""
        statuses = [trial.status for trial in self.trials]
        return {
            "complete": statuses.count("FINISHED"),
            "pruned": statuses.count("KILLED"),
            "failed": statuses.count("FAILED"),
        }

    def to_json(self) -> Json:
        front = [
            {"run_id": trial.run_id, "values": self.values[trial.run_id], "choices": trial.summary.choices}
            for trial in self.front
        ]
        return {**super().to_json(), "study": self.study_name, "states": self.states, "front": front}

    def blocks(self) -> Sequence[Block]:
        return [*super().blocks(), *self.study_blocks()]

    def study_blocks(self) -> Sequence[Block]:
        counts = ", ".join(f"{count} {state}" for state, count in self.states.items())
        blocks: list[Block] = [Heading(f"Study {self.study_name}: {counts}")]
        if self.earlier:
            blocks.append(f"It had {plural(self.earlier, 'trial')} already. To start afresh, give `study` a new name.")
        if not self.front:
            return blocks
        names = list(self.values[self.front[0].run_id])
        lines = [
            [trial.name, *map(views.number, self.values[trial.run_id].values()), _choices(trial)]
            for trial in (self.front if len(names) > 1 else self.front[:1])
        ]
        return [*blocks, Table(["Pareto front" if len(names) > 1 else "winner", *names, "choices"], lines)]


def _choices(trial: Result) -> str:
    return ", ".join(f"{name}={views.fields(value, 40)}" for name, value in trial.summary.choices.items())
