"""An append-only list that every user of a store agrees on, and the files that its entries refer to.

MLflow lets exactly one writer set a run's param, so claiming the next numbered param is a compare-and-set. Reading
a run slows with its number of params, so the list is a chain of runs with a fixed number each.
"""

import gzip
import hashlib
import json
import time
from typing import Any

from mlflow.exceptions import MlflowException

from tracking.core.errors import StoreError
from tracking.core.values import Json
from tracking.store.connection import FORMAT, FORMAT_TAG, Connection, check_format

EXPERIMENT = "tracking-registry"
_ROOT_TAG = "tracking.root"
_PAGE = 100
_LONGEST = 5000  # MLflow silently cuts a param at 6,000 characters.
_CREATOR_PATIENCE = 10.0
_NOTE = "The split registry, lineage and baselines of every tracked experiment. **Do not delete or edit these runs.**"


class Ledger:
    """Not thread-safe: the registry holds a lock around it."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._client = connection.client
        self._experiment_id, self.root = self._open()
        self._page = self.root
        self._used = 0
        self._files = ""

    def _open(self) -> tuple[str, str]:
        experiment, created = self._connection.find_experiment(EXPERIMENT), False
        if experiment is None:
            tags = {FORMAT_TAG: str(FORMAT), "mlflow.note.content": _NOTE}
            experiment, created = self._connection.create_experiment(EXPERIMENT, tags)
        check_format(experiment.tags, "This store")
        self._experiment_id = experiment.experiment_id
        # Only the experiment's creator starts the chain, unless it died before it could.
        deadline = time.monotonic() + _CREATOR_PATIENCE
        with self._connection.errors("read"):
            while _ROOT_TAG not in experiment.tags:
                if created or time.monotonic() > deadline:
                    self._client.set_experiment_tag(experiment.experiment_id, _ROOT_TAG, self._new_page())
                    deadline = float("inf")
                if not created:
                    time.sleep(0.05)
                experiment = self._client.get_experiment(experiment.experiment_id)
        return experiment.experiment_id, experiment.tags[_ROOT_TAG]

    def _new_page(self) -> str:
        run_id = self._client.create_run(self._experiment_id, run_name="ledger").info.run_id
        self._client.update_run(run_id, "FINISHED")
        return run_id

    def read_new(self) -> list[str]:
        """The entries that this object has not yet returned or appended. If it raises, none has been consumed."""
        page, used, found = self._page, self._used, []
        while True:
            params = self._get(page).data.params
            while (entry := params.get(_slot(used))) is not None:
                found.append(self.load(entry[1:]) if entry.startswith("@") else entry)
                used += 1
            if "next" not in params:
                self._page, self._used = page, used
                return found
            page, used = params["next"], 0

    def _get(self, page: str) -> Any:
        with self._connection.errors("read the registry in"):
            try:
                run = self._client.get_run(page)
            except MlflowException as error:
                if error.error_code != "RESOURCE_DOES_NOT_EXIST":
                    raise
                raise StoreError(
                    f"The registry's run {page} was permanently deleted, so the guard can't tell what programs have "
                    "seen. Restore the store from a backup, or start a new one."
                ) from None
        if run.info.lifecycle_stage != "active":
            raise StoreError(
                f"The registry's run {page} was deleted. Restore it, before `mlflow gc` removes it for good, with "
                f"`mlflow runs restore --run-id {page}`."
            )
        self._files = self._files or run.info.artifact_uri
        return run

    def append(self, entry: str) -> bool:
        """Add a unique entry right after those read so far. False means that another came first: read, and retry."""
        if self._used == _PAGE:
            with self._connection.errors("write to"):
                following = self._new_page()
            if not self._claim("next", following):
                return False
            self._page, self._used = following, 0
        if not self._claim(_slot(self._used), entry if len(entry) <= _LONGEST else "@" + self.save(entry)):
            return False
        self._used += 1
        return True

    def _claim(self, key: str, value: str) -> bool:
        with self._connection.errors("write to"):
            try:
                self._client.log_param(self._page, key, value, synchronous=True)
            except MlflowException:
                # Either someone else holds the key, or our write landed and its reply was lost.
                holder = self._get(self._page).data.params.get(key)
                if holder is None:
                    raise
                return holder == value
        return True

    def save(self, data: Json) -> str:
        """Store a file, and give its name: the digest of its content."""
        content = json.dumps(data, allow_nan=False, separators=(",", ":")).encode()
        name = hashlib.sha256(content).hexdigest()[:32]
        with self._connection.errors("write to"):
            self._connection.upload(self._files, {f"{name}.json.gz": gzip.compress(content, 1, mtime=0)})
        return name

    def load(self, name: str) -> Json:
        for pause in (0.2, 1, 0):
            try:
                content = gzip.decompress(self._connection.download(self._files, f"{name}.json.gz"))
                if hashlib.sha256(content).hexdigest().startswith(name):
                    return json.loads(content)
            except (EOFError, gzip.BadGzipFile):
                pass
            time.sleep(pause)  # Another process may be writing the same content at this moment.
        raise StoreError(
            f"The registry's file {name}.json.gz under {self._files} is damaged. Restore it from a backup."
        )


def _slot(number: int) -> str:
    return f"{number:03d}"
