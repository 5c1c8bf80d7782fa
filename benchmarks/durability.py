"""Racing writers and random kills, on SQLite, with a stand-in model.

    python benchmarks/durability.py [--rounds 20] [--kills 100] [--seed 0]

The checks are those of tests/store/ordeals.py. Any that fails is shown, and the exit status is then 1.
"""

import argparse
import sys
import tempfile
import traceback
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import bench  # noqa: F401 (it keeps MLflow and DSPy offline)

sys.path.insert(0, str(Path(__file__).parent.parent))

from tests.store import ordeals
from tracking.store.connection import create_database


def passes(check: Callable[..., object], *arguments: object) -> object:
    """What the check returns, run in a new folder, or False if it fails."""
    with tempfile.TemporaryDirectory() as folder:
        try:
            return check(folder, *arguments) or True
        except Exception:
            traceback.print_exc()
            return False


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=20)
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    races = sum(bool(passes(ordeals.race)) for _ in range(options.rounds))
    print(f"16 writers in 4 processes: {races} of {options.rounds} rounds lost and doubled nothing", flush=True)
    phases = [("schema", "registry", "evaluations", "evaluations", "evaluations")[n % 5] for n in range(options.kills)]
    with tempfile.TemporaryDirectory() as folder:
        create_database(empty := Path(folder, "mlflow.db"))
        outcomes = [passes(ordeals.kill, phase, options.seed + n, empty) for n, phase in enumerate(phases)]
    survived = [outcome for outcome in outcomes if isinstance(outcome, tuple)]
    print(
        f"kill -9 {dict(Counter(phases))}: {len(survived)} of {options.kills} left a sound store; it held all "
        f"{sum(rows for rows, _ in survived):,} finished rows, and {sum(dead for _, dead in survived)} runs as KILLED"
    )
    sys.exit(races < options.rounds or len(survived) < options.kills)


if __name__ == "__main__":
    main()
