"""A run on its way to the store, and one write to it, as plain data."""

import dataclasses
import json
import uuid
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from tracking.core.documents import printable
from tracking.core.records import DatasetRecord, Record
from tracking.core.secrets import redactor
from tracking.core.values import Json, to_bytes
from tracking.store.connection import FORMAT, FORMAT_TAG, check_format
from tracking.store.layout import Update

ID_TAG = "tracking.id"


def run_name(name: str) -> str:
    """A name as MLflow holds it."""
    return printable(name)[:200]


@dataclass(eq=False)
class Run:
    """`id` is ours and known at once. `run_id` is MLflow's, once the run is stored; an outage leaves `id` in its place.

    A `shared` run outlives its process, so it is never marked as dead. A run that is `begun` may be in the store
    already, and is looked for before it is created. `tags` are set when it is created.
    """

    experiment: str
    parent: "Run | None" = None
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    run_id: str = ""
    artifact_uri: str = ""
    shared: bool = False
    begun: bool = False
    tags: dict[str, str] = field(default_factory=dict)
    git: dict[str, str] | None = None
    relatives: dict[str, "Run"] = field(default_factory=dict, repr=False)
    """On a root, the runs of its tree that were written, by id."""

    @property
    def root(self) -> "Run":
        return self.parent.root if self.parent else self

    @property
    def stored(self) -> bool:
        return self.run_id not in ("", self.id)

    def to_json(self) -> Json:
        fields = {name: getattr(self, name) for name in ("experiment", "id", "tags", "git")}
        return {**fields, "parent": self.parent and self.parent.to_json()}

    @classmethod
    def from_json(cls, data: Json, known: dict[str, "Run"]) -> "Run":
        """A run that another process began. `known` keeps one object for each."""
        if data["id"] not in known:
            parent = data["parent"] and cls.from_json(data["parent"], known)
            known[data["id"]] = cls(**{**data, "parent": parent}, begun=True)
        run = known[data["id"]]
        run.git = run.git or data["git"] or {}
        return run


@dataclass(eq=False)
class Letter:
    """One write. Only one that `opens` may create its run. Times are in milliseconds.

    `mentions` are the runs that it names by our id, because they were not yet stored.
    """

    run: Run
    update: Update
    name: str
    started: int
    ended: int
    opens: bool
    mentions: list[str] = field(default_factory=list)
    path: Path | None = None
    synced: bool = False

    @classmethod
    def of(cls, run: Run, record: Record, update: Update, *, opens: bool) -> "Letter":
        """Everything that is stored of a run passes here, so this is where secrets are taken out."""
        redact, summary = redactor(), record.summary
        texts = {"tags": update.tags, "params": update.params, "listing": update.listing}
        name, run.tags, texts = json.loads(redact(to_bytes([run_name(summary.name), run.tags, texts])))
        update = dataclasses.replace(update, files={key: redact(file) for key, file in update.files.items()}, **texts)
        waiting = [key for key, other in list(run.root.relatives.items()) if other.run_id == key and other is not run]
        started, ended = int(1000 * summary.started), int(1000 * (summary.started + summary.seconds))
        return cls(run, update, name, started, ended, opens, waiting if summary.optimization else [])

    def parts(self) -> Iterator[bytes]:
        """A line of JSON, and then the files."""
        update = self.update
        fields = {name: getattr(self, name) for name in ("name", "started", "ended", "opens", "mentions")}
        plain = {"dataset": update.dataset and update.dataset.model_dump(mode="json")}
        plain["files"] = {name: len(content) for name, content in update.files.items()}
        yield to_bytes({FORMAT_TAG: FORMAT, "run": self.run.to_json(), "update": vars(update) | plain, **fields})
        yield b"\n"
        yield from update.files.values()

    @classmethod
    def read(cls, path: Path, known: dict[str, Run]) -> "Letter":
        with open(path, "rb") as file:
            fields = json.loads(file.readline())
            check_format(fields, f"The outbox file {path}")
            update = Update(**fields.pop("update"))
            sizes: Json = update.files
            update.files = {Path(name).name: file.read(size) for name, size in sizes.items()}
        if list(map(len, update.files.values())) != list(sizes.values()):
            raise ValueError("it is cut short")
        update.dataset = update.dataset and DatasetRecord.model_validate(update.dataset)
        del fields[FORMAT_TAG]
        return cls(Run.from_json(fields.pop("run"), known), update, **fields, path=path, synced=True)
