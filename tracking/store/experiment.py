"""One experiment in one store: what the workflows are given to work on."""

import threading

from tracking.core.errors import ConfigError, NotFoundError, StoreError, suggest
from tracking.core.results import Result
from tracking.store import ledger
from tracking.store.connection import Connection
from tracking.store.reader import Reader
from tracking.store.registry import Registry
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
        self.registry = Registry(connection)
        found = found or connection.create_experiment(name, {_REGISTRY_TAG: self.registry.id})[0]
        self.name: str = name
        self.id: str = found.experiment_id
        if _REGISTRY_TAG not in found.tags:
            with connection.errors("write to"):
                connection.client.set_experiment_tag(self.id, _REGISTRY_TAG, self.registry.id)
        elif found.tags[_REGISTRY_TAG] != self.registry.id:
            raise StoreError(
                f"The registry of the experiment {name!r} was deleted or renamed, so the guard can't tell what "
                f"programs have seen. Restore the experiment {ledger.EXPERIMENT!r} from a backup, or start a new one."
            )
        self.writer = Writer(connection, self.registry)
        self.reader = Reader(connection)

    def result(self, run: Result | str) -> Result:
        """A result as given, or the run with this id."""
        if isinstance(run, Result):
            return run
        if not isinstance(run, str):
            raise ConfigError(f"Expected a result or a run id; got a {type(run).__name__}.")
        return self.reader.result(run, [self.id])


def tracked(connection: Connection) -> dict[str, str]:
    """The ids of the store's tracked experiments, by name."""
    with connection.errors("read"):
        found = connection.client.search_experiments(filter_string=f"tags.`{_REGISTRY_TAG}` != ''", max_results=50_000)
    return {experiment.name: experiment.experiment_id for experiment in found}
