"""What `baseline_history` returns."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass

from tracking.baselines.naming import Baselines
from tracking.core.documents import Block, Displayable, Heading, Table, plural
from tracking.core.values import Json
from tracking.core.views import qualified_score
from tracking.store.entries import Reranking

_MOST_FLAGS = 10


@dataclass(frozen=True)
class Cell:
    """One program's score under one metric version, and the run that holds it."""

    run_id: str
    score: float
    score_without_near: float | None


@dataclass(frozen=True)
class Line:
    """A program's predictions, made by the run `run_id`, with their `scores` by metric version."""

    run_id: str
    names: tuple[str, ...]
    program: str
    data: str
    selection: bool
    scores: Mapping[str, Cell]


@dataclass(frozen=True)
class Reversal:
    """Two runs on the same rows that the old metric version ranks one way and the new one the other."""

    old_version: str
    new_version: str
    was_ahead: str
    now_ahead: str


@dataclass(frozen=True, repr=False)
class History(Displayable):
    """`versions` gives each version's metric, oldest first. `winner_changes` covers the re-scored optimizations."""

    moves: Baselines
    versions: Mapping[str, str]
    lines: Sequence[Line]
    reversals: Sequence[Reversal]
    winner_changes: Sequence[Reranking]

    @property
    def gaps(self) -> list[Line]:
        """The programs that have no score under the newest version."""
        return [line for line in self.lines if list(self.versions)[-1] not in line.scores]

    @property
    def advice(self) -> str:
        return (
            f"The newest version has yet to score {plural(len(self.gaps), 'program')}. Fill the gaps, with no program "
            "call: tracker.rescore_baselines(metric), or `tracking rescore --baselines --metric FILE.py:NAME`."
        )

    def blocks(self) -> Sequence[Block]:
        if not self.moves:
            return self.moves.blocks()
        header = ["baseline", "run", "program", "dataset", *(f"{name} {each}" for each, name in self.versions.items())]
        lines = [
            [", ".join(line.names), line.run_id[:8], line.program, line.data, *self._scores(line)]
            for line in self.lines
        ]
        flags = list(self._flags())
        more = [f"… and {len(flags) - _MOST_FLAGS:,} more"] if len(flags) > _MOST_FLAGS else []
        return [
            Heading("Programs by metric version"),
            Table(header, lines),
            *([self.advice] if self.gaps else []),
            *flags[:_MOST_FLAGS],
            *more,
            Heading("Moves"),
            *self.moves.blocks(),
        ]

    def _scores(self, line: Line) -> Iterator[str]:
        for cell in map(line.scores.get, self.versions):
            yield qualified_score(cell.score, "full", line.selection, cell.score_without_near) if cell else "gap"

    def _flags(self) -> Iterator[str]:
        for entry in self.winner_changes:
            yield (
                f"Winner changed: {entry.optimizer} ({entry.original[:8]}) ranks {entry.old_winner} first under "
                f"{entry.old_version}, and {entry.new_winner} under {entry.new_version}."
            )
        for flip in self.reversals:
            yield (
                f"Ranking reversed: {flip.was_ahead[:8]} leads under {flip.old_version}, and {flip.now_ahead[:8]} "
                f"under {flip.new_version}."
            )

    def to_json(self) -> Json:
        return {
            "versions": [{"name": name, "version": version} for version, name in self.versions.items()],
            "lines": list(map(asdict, self.lines)),
            "gaps": [line.run_id for line in self.gaps],
            "reversals": list(map(asdict, self.reversals)),
            "winner_changes": [entry.model_dump(exclude={"id", "experiment"}) for entry in self.winner_changes],
            "moves": self.moves.to_json(),
        }
