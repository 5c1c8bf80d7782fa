"""What the registry records. Entries are only ever added."""

import getpass
import time
import uuid
from typing import ClassVar

from pydantic import Field

from tracking.core.folding import Match
from tracking.core.records import Frozen
from tracking.core.rows import SplitName


def current_user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        return "unknown"


class Entry(Frozen):
    """`experiment` is an MLflow experiment id. A subclass's name is its type in the store."""

    types: ClassVar[dict[str, type["Entry"]]] = {}

    experiment: str
    id: str = Field(default_factory=lambda: uuid.uuid4().hex[:16])
    time: float = Field(default_factory=time.time)
    user: str = Field(default_factory=current_user)

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        Entry.types[cls.__name__] = cls


class RowSet(Entry):
    """Some rows: `rows` and `index` name the files with their content and their identities."""

    hash: str
    size: int
    inputs: tuple[str, ...]
    key: tuple[str, ...]
    match: Match
    rows: str
    index: str


class DatasetVersion(Entry):
    """`splits` holds row set ids, `groups` indexes of each split's groups, and `near` an index of the near rows."""

    name: str
    version: int
    hash: str
    splits: dict[SplitName, str]
    inputs: tuple[str, ...]
    key: tuple[str, ...]
    match: Match
    group_by: str | None
    groups: dict[SplitName, str]
    near_threshold: float
    near: str


class Retirement(Entry):
    name: str
    versions: tuple[int, ...]
    reason: str


class Budget(Entry):
    """How many evaluations may use a dataset's test split."""

    name: str
    uses: int


class Learning(Entry):
    """Marks that an optimization wrote, with the row sets behind them, inherited ones included."""

    optimization: str
    optimizer: str
    marks: tuple[str, ...]
    learned: tuple[str, ...]
    selected: tuple[str, ...]
    ancestors: tuple[str, ...]


class MetricVersion(Entry):
    """The first use of a metric version in an experiment. `record` names the file that describes it."""

    name: str
    label: str | None
    version: str
    record: str


class UseOfTest(Entry):
    """An evaluation of `rows` rows of the test split with this hash."""

    name: str
    hash: str
    rows: int
    program: str


class Cleaning(Entry):
    """`without_leaks` dropped some of the rows with this hash."""

    hash: str
    rows: int
    dropped: int
    program: str | None


class Baseline(Entry):
    """A name moved to a run. The latest entry of a name is in force."""

    name: str
    run_id: str
    dataset_name: str | None
    dataset_hash: str
    metric_name: str
    metric_version: str
    original: str = ""
    """The run that made the predictions."""
    program: str = ""
    score: float | None = None
    score_without_near: float | None = None
    selection: bool = False
    note: str = ""
    imported: str | None = None
    """The checksum of the file that it came from."""


class Rescoring(Entry):
    """A complete re-score of the predictions of the run `original`."""

    original: str
    run_id: str
    metric_name: str
    metric_version: str
    score: float
    score_without_near: float | None


class Reranking(Entry):
    """The best trial of an optimization, by name, before and after its trials were re-scored."""

    original: str
    run_id: str
    optimizer: str
    old_version: str
    new_version: str
    old_winner: str | None
    new_winner: str | None


class Refusal(Entry):
    action: str
    rule: str
    message: str
