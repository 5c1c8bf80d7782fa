"""One experiment in one store: what the workflows are given to work on."""

import contextlib
import threading
from collections.abc import Callable, Mapping
from typing import Any

from tracking.core.errors import ConfigError, NotFoundError, StoreError, suggest, warn
from tracking.core.results import Optimization, Result
from tracking.store import ledger
from tracking.store.connection import PROMPTLY, Connection
from tracking.store.reader import Reader
from tracking.store.recovery import Recovered
from tracking.store.registry import Opening, Registry
from tracking.store.writer import Writer

_REGISTRY_TAG = "tracking.registry"
_opening = threading.Lock()  # MLflow builds its stores and runs its migrations through process-wide state.


class Experiment:
    """With `create=False`, a store or an experiment that doesn't exist is an error."""

    def __init__(self, name: str, uri: str | None = None, *, create: bool = True) -> None:
        if not isinstance(name, str) or not name.strip() or name == ledger.EXPERIMENT:
            raise ConfigError(f"An experiment needs a name, other than {ledger.EXPERIMENT!r}; got {name!r}.")
        with _opening:
            self.connection = connection = Connection(uri, create=create)
        found = connection.find_experiment(name)
        if found is None and not create:
            raise NotFoundError(f"There is no experiment {name!r}. {suggest(name, list(tracked(connection)))}")
        lost = StoreError(
            f"The registry of the experiment {name!r} was deleted or renamed, so the guard can't tell what programs "
            f"have seen. Restore the experiment {ledger.EXPERIMENT!r}, by that name, or start a new experiment."
        )
        if found and _REGISTRY_TAG in found.tags and connection.find_experiment(ledger.EXPERIMENT) is None:
            raise lost  # Before a new registry takes the name.
        self.registry = Registry(connection)
        found = found or connection.create_experiment(name, {_REGISTRY_TAG: self.registry.id})[0]
        self.name: str = name
        self.id: str = found.experiment_id
        if _REGISTRY_TAG not in found.tags:
            with connection.errors("write to"):
                connection.tag_experiment(self.id, _REGISTRY_TAG, self.registry.id)
        elif found.tags[_REGISTRY_TAG] != self.registry.id:
            raise lost
        self.attachments: Callable[[Optimization], Mapping[str, bytes]] = lambda optimization: {}
        """More artifacts for an optimization's run. The Tracker puts its report here."""
        self.writer = Writer(connection, self.registry)
        self.reader = Reader(connection, self.writer.catch_up, self.registry.folder)
        if create or self.registry.entries(Opening, self.id):
            self._open(found.creation_time)
        self.writer.catch_up()

    def _open(self, created: int | None) -> None:
        """Enter a new experiment in the registry, and tell what the guard no longer knows because of `mlflow gc`."""
        registry = self.registry

        def opening() -> Opening | None:
            known = [entry.created for entry in registry.entries(Opening, self.id)]
            return None if known == [created] else Opening(experiment=self.id, name=self.name, created=created)

        if registry.decide(opening) is None:
            return
        if sum(entry.name == self.name for entry in registry.openings) > 1:
            warn(
                f"An earlier experiment named {self.name!r} was purged or renamed. This one starts with no datasets, "
                "so register them again. What programs learned is still known."
            )
        if orphans := [found.name for found in _tracked(self.connection) if found.tags[_REGISTRY_TAG] != registry.id]:
            warn(
                f"The registry of {', '.join(map(repr, orphans[:5]))} was purged or renamed, so the guard doesn't know "
                "what the programs that were optimized there have seen, beyond their demos."
            )

    def result(self, run: Result | str) -> Result:
        """A result as given, or the run with this id."""
        if isinstance(run, Result):
            if run.run_id in self.writer.delayed:  # It holds our ids, where the stored run has MLflow's.
                with contextlib.suppress(StoreError, NotFoundError):
                    return self.reader.result(run.run_id, [self.id])
            return run
        if not isinstance(run, str):
            raise ConfigError(f"Expected a result or a run id; got a {type(run).__name__}.")
        return self.reader.result(run, [self.id])


def sync_store(uri: str | None, *, discard: bool = False) -> Recovered:
    """Deliver what this machine holds for any experiment of a store."""
    connection = Connection(uri, create=False)
    if connection.find_experiment(ledger.EXPERIMENT) is None:
        return Recovered()
    return Writer(connection, Registry(connection)).sync(discard=discard)


def tracked(connection: Connection) -> dict[str, str]:
    """The ids of the store's tracked experiments, by name."""
    return {experiment.name: experiment.experiment_id for experiment in _tracked(connection)}


def _tracked(connection: Connection) -> list[Any]:
    with connection.errors("read", PROMPTLY):
        return connection.client.search_experiments(filter_string=f"tags.`{_REGISTRY_TAG}` != ''", max_results=50_000)
