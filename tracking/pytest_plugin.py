"""The `tracking_gate` fixture. Every pytest run imports this module, so it imports nothing heavy."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from tracking.gating import Gate
    from tracking.tracker import Tracker


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("tracking").addoption(
        "--tracking-summary", metavar="FILE", type=Path, help="Append each gate's report to FILE, as Markdown."
    )


@pytest.fixture(scope="session")
def tracking_tracker(tmp_path_factory: pytest.TempPathFactory) -> "Tracker":
    """Where `tracking_gate` logs: MLFLOW_TRACKING_URI or a temporary store, and MLFLOW_EXPERIMENT_NAME or "gate"."""
    from tracking.tracker import Tracker

    uri = os.environ.get("MLFLOW_TRACKING_URI") or f"sqlite:///{tmp_path_factory.mktemp('tracking') / 'mlflow.db'}"
    return Tracker(os.environ.get("MLFLOW_EXPERIMENT_NAME") or "gate", uri)


@pytest.fixture
def tracking_gate(request: pytest.FixtureRequest, tracking_tracker: "Tracker") -> Callable[..., "Gate"]:
    """`tracking_gate(program, rows, metric, baseline=..., **limits)` evaluates, and fails the test unless it passes.

    The limits are those of `Tracker.gate`. With `rescore=True`, a baseline of another metric version is re-scored.
    """
    from tracking.baselines.files import import_knowledge
    from tracking.baselines.format import read_baseline
    from tracking.baselines.lookup import Reference, as_file, find
    from tracking.core.errors import IncompleteEvaluationError
    from tracking.gating import Limits, gate

    experiment = tracking_tracker.experiment

    def check(
        program: Any,
        rows: Iterable[Any],
        metric: Callable[..., Any],
        *,
        baseline: Reference | None = None,
        rescore: bool = False,
        **limits: Any,
    ) -> "Gate":
        __tracebackhide__ = True
        # The limits and the baseline are checked before the first model call, so that a mistake costs nothing.
        Limits(**limits)
        if path := as_file(baseline):
            import_knowledge(experiment, read_baseline(path))
        failure_score = find(experiment, baseline).summary.failure_score if baseline is not None else 0.0
        try:
            result = tracking_tracker.evaluate(
                program, rows, metric, name=request.node.name, failure_score=failure_score
            )
            outcome, problem = gate(experiment, result, baseline, metric=metric if rescore else None, **limits), ""
        except IncompleteEvaluationError as error:
            outcome, problem = gate(experiment, error.result), f"\n{error}"
        if summary := request.config.getoption("tracking_summary"):
            with open(request.config.invocation_params.dir / summary, "a", encoding="utf-8") as file:
                file.write(f"{outcome.to_markdown()}\n\n")
        if not outcome.passed:
            pytest.fail(f"{outcome}{problem}", pytrace=False)
        return outcome

    return check
