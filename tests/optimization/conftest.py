import dspy
import pytest

from tests.optimization.catalog import Engine


@pytest.fixture
def model():
    engine = Engine()
    with dspy.context(lm=engine.lm()):
        yield engine


@pytest.fixture
def stored(client, tracker):
    """The experiment's runs as MLflow has them, oldest first."""
    return lambda: sorted(client.search_runs([tracker.experiment.id]), key=lambda run: run.info.start_time)
