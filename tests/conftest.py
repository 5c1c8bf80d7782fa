import os
import shutil
from pathlib import Path

os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
os.environ["MLFLOW_MODEL_CATALOG_URI"] = ""
os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "true"  # Else DSPy downloads a price list.
for name in ("MLFLOW_TRACKING_URI", "MLFLOW_EXPERIMENT_NAME"):
    os.environ.pop(name, None)

import pytest  # noqa: E402
from hypothesis import settings  # noqa: E402

import tracking  # noqa: E402

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def state_folder(tmp_path_factory):
    """Keeps the outboxes of servers out of the real home folder."""
    os.environ["XDG_STATE_HOME"] = str(tmp_path_factory.mktemp("state"))


@pytest.fixture(scope="session")
def public_data():
    folder = os.environ.get("TRACKING_PUBLIC_DATA")
    if not folder:
        pytest.skip("TRACKING_PUBLIC_DATA does not name the folder of public data")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def empty_database(tmp_path_factory):
    """MLflow's schema takes seconds to create, so each test starts from a copy."""
    from tracking.store.connection import create_database

    path = tmp_path_factory.mktemp("template") / "mlflow.db"
    create_database(path)
    return path


@pytest.fixture
def uri(empty_database, tmp_path):
    (tmp_path / "store").mkdir()
    return f"sqlite:///{shutil.copy(empty_database, tmp_path / 'store')}"


@pytest.fixture
def tracker(uri):
    return tracking.Tracker("tickets", uri)


@pytest.fixture
def client(uri):
    import mlflow

    return mlflow.MlflowClient(uri)


@pytest.fixture
def model():
    """The stand-in behind the configured language model. `model.calls` counts its requests."""
    import dspy

    from tests.tickets import CountingStandIn

    engine = CountingStandIn()
    with dspy.context(lm=engine.lm()):
        yield engine


@pytest.fixture
def data(tracker):
    """16 train, 8 val and 8 test tickets."""
    from tests.tickets import tickets

    rows = tickets()
    return tracker.register("tickets", train=rows[:16], val=rows[16:24], test=rows[24:32])


@pytest.fixture
def autolog(uri):
    yield tracking.autolog("tickets", uri)
    tracking.autolog(disable=True)


@pytest.fixture
def cli(uri):
    """Runs `tracking ARGUMENTS` on the test's store."""
    from click.testing import CliRunner

    from tracking.cli import main

    def run(*arguments):
        environment = {"MLFLOW_TRACKING_URI": uri}
        return CliRunner().invoke(main, list(map(str, arguments)), env=environment, catch_exceptions=False)

    return run


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return no_skip((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return no_skip((yield))


def no_skip(report):
    """CI provides everything that a test can need, so there a skip is a failure."""
    if report.skipped and os.environ.get("TRACKING_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"Skipped, with TRACKING_NO_SKIPS set: {report.longrepr}"
    return report
