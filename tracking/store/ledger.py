"""An append-only list that every user of a store agrees on, and the files that its entries refer to.

MLflow lets exactly one writer set a run's param, so claiming the next numbered param is a compare-and-set. Reading
a run slows with its number of params, so the list is a chain of runs with a fixed number each. Every few pages are
also copied to a checkpoint file, which is much quicker to read.
"""

import contextlib
import gzip
import hashlib
import json
import re
import time
import zlib

from tracking.core.errors import StoreError
from tracking.core.values import Json
from tracking.store.connection import FORMAT, FORMAT_TAG, PROMPTLY, Connection, check_format
from tracking.store.founding import claim, new_page, root_of
from tracking.store.queries import params_of

EXPERIMENT = "tracking-registry"
_CHECKPOINT_TAG = "tracking.checkpoint"
_PAGE = 100
_CHECKPOINT = 1000
_LONGEST = 5000  # MLflow silently cuts a param at 6,000 characters.
_NOTE = "The split registry, lineage and baselines of every tracked experiment. **Do not delete or edit these runs.**"


def pack(data: Json) -> tuple[str, bytes]:
    """A file's name, which is the digest of its JSON, and its content."""
    content = json.dumps(data, allow_nan=False, separators=(",", ":")).encode()
    return hashlib.sha256(content).hexdigest()[:32], gzip.compress(content, 1, mtime=0)


def unpack(name: str, packed: bytes) -> Json:
    """None where it is damaged."""
    try:
        content = gzip.decompress(packed)
    except (EOFError, gzip.BadGzipFile, zlib.error):
        return None
    return json.loads(content) if hashlib.sha256(content).hexdigest().startswith(name) else None


class Ledger:
    """Not thread-safe: the registry holds a lock around `read_new` and `append`."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        experiment, created = connection.find_experiment(EXPERIMENT), False
        if experiment is None:
            tags = {FORMAT_TAG: str(FORMAT), "mlflow.note.content": _NOTE}
            experiment, created = connection.create_experiment(EXPERIMENT, tags)
        check_format(experiment.tags, "This store")
        self._experiment_id = experiment.experiment_id
        self._page = self.root = root_of(connection, experiment, created=created)
        self._used = 0
        self._files = ""
        self._checkpoint: str | None = experiment.tags.get(_CHECKPOINT_TAG)
        self._since_checkpoint: list[str] = []

    def read_new(self) -> list[str]:
        """The entries that this object has not yet returned or appended. If it raises, none has been consumed."""
        page, used, found = self._page, self._used, []
        older: list[str] = []
        params = self._read(page)
        if self._checkpoint and (page, used) == (self.root, 0):
            page, older = self._read_checkpoints(self._checkpoint)
            params = self._read(page)
        while True:
            while (entry := params.get(_slot(used))) is not None:
                found.append(self.load(entry[1:]) if entry.startswith("@") else entry)
                used += 1
            if "next" not in params:
                self._page, self._used = page, used
                self._since_checkpoint += found
                return older + found
            page, used = params["next"], 0
            params = self._read(page)

    def _read_checkpoints(self, name: str) -> tuple[str, list[str]]:
        """The page that follows them, and their entries."""
        chain = [self.load(name)]
        while previous := chain[-1]["previous"]:
            chain.append(self.load(previous))
        return chain[0]["next"], [entry for checkpoint in reversed(chain) for entry in checkpoint["entries"]]

    def _read(self, page: str) -> dict[str, str]:
        with self._connection.errors("read the registry in", PROMPTLY):
            params = params_of(self._connection, page)
        if params is None:
            raise StoreError(
                f"The registry's run {page} was permanently deleted, so the guard can't tell what programs have "
                "seen. Restore the store from a backup, or start a new one."
            )
        if params.deleted:
            raise StoreError(
                f"The registry's run {page} was deleted. Restore it, before `mlflow gc` removes it for good, with "
                f"`mlflow runs restore --run-id {page}`."
            )
        self._files = self._files or params.artifact_uri
        return params.values

    def append(self, entry: str) -> bool:
        """Add a unique entry right after those read so far. False means that another came first: read, and retry."""
        if self._used == _PAGE:
            following = new_page(self._connection, self._experiment_id)
            if claim(self._connection, self._page, "next", following) != following:
                return False
            self._page, self._used = following, 0
            if len(self._since_checkpoint) >= _CHECKPOINT:
                with contextlib.suppress(StoreError):  # The next one covers these entries too.
                    self._write_checkpoint()
        value = entry if len(entry) <= _LONGEST else "@" + self.save(*pack(entry))
        if claim(self._connection, self._page, _slot(self._used), value) != value:
            return False
        self._used += 1
        self._since_checkpoint.append(entry)
        return True

    def _write_checkpoint(self) -> None:
        name = self.save(*pack({"previous": self._checkpoint, "entries": self._since_checkpoint, "next": self._page}))
        with self._connection.errors("write to"):
            self._connection.tag_experiment(self._experiment_id, _CHECKPOINT_TAG, name)
        self._checkpoint, self._since_checkpoint = name, []

    def save(self, name: str, packed: bytes) -> str:
        with self._connection.errors("write to"):
            self._connection.upload(self._files, {f"{name}.json.gz": packed}, sync=True)
        return name

    def load(self, name: str) -> Json:
        for pause in (0, 0.2, 1) if re.fullmatch("[0-9a-f]{32}", name) else ():
            time.sleep(pause)  # Another process may be uploading the same content at this moment.
            if (data := unpack(name, self._connection.download(self._files, f"{name}.json.gz"))) is not None:
                return data
        raise StoreError(
            f"The registry's file {name}.json.gz under {self._files} is damaged. Restore it from a backup."
        )


def _slot(number: int) -> str:
    return f"{number:03d}"
