import shutil

import mlflow
import pytest

import tracking
from tests.servers import MlflowServer
from tests.store.proxy import Proxy


@pytest.fixture(scope="session")
def server(tmp_path_factory, empty_database):
    folder = tmp_path_factory.mktemp("server")
    shutil.copy(empty_database, folder / "server.db")
    with MlflowServer(folder) as running:
        yield running


@pytest.fixture
def proxy(server, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    proxy = Proxy(server.port)
    yield proxy
    proxy.close()


@pytest.fixture
def remote(proxy, request):
    """A tracker that reaches the server through the proxy."""
    return tracking.Tracker(request.node.name, proxy.uri)


@pytest.fixture
def stored(server, remote):
    """Gives the runs of `remote` as the server has them."""
    return lambda: mlflow.MlflowClient(server.uri).search_runs([remote.experiment.id])
