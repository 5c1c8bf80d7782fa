import pytest

from tests.store import ordeals


def test_sixteen_writers_on_a_new_store_lose_and_double_nothing(tmp_path):
    ordeals.race(tmp_path)


@pytest.mark.parametrize(
    ("phase", "seed"), [("schema", 1), ("registry", 1), ("registry", 3), *(("evaluations", seed) for seed in range(3))]
)
def test_a_kill_at_a_random_moment_loses_no_finished_row(tmp_path, empty_database, phase, seed):
    ordeals.kill(tmp_path, phase, seed, empty_database)
