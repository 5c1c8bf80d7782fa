"""Living beside MLflow's own runs and tracing, and GEPA's own loggers. Those set process-wide state, so run apart."""

import importlib.util
import json

import pytest

from tests.tickets import run_python

PRELUDE = """
    import json, os, sys
    os.environ["MLFLOW_ENABLE_ASYNC_TRACE_LOGGING"] = "false"  # Or MLflow waits for each trace that it scores.
    import dspy, mlflow, tracking
    from tests.optimization.catalog import CASES, Engine, fresh, gepa, graded, random_search
    from tests.tickets import tickets

    os.chdir(sys.argv[2])
    mlflow.set_tracking_uri(uri := sys.argv[1])
    experiment = mlflow.set_experiment("tickets").experiment_id
    dspy.configure(lm=Engine().lm())
    client, report = mlflow.MlflowClient(), {}
    train, val = tickets()[:8], tickets()[8:12]

    def note(step, known=set()):
        mlflow.flush_trace_async_logging()
        runs = sorted(client.search_runs([experiment]), key=lambda run: run.info.start_time)
        traces = client.search_traces(locations=[experiment], max_results=500, include_spans=False)
        traces = [trace.info for trace in traces if trace.info.trace_id not in known]
        sources = [trace.trace_metadata.get("mlflow.sourceRun") for trace in traces]
        report[step] = {
            "traces": len(traces),
            "runs": [
                {
                    "kind": run.data.tags.get("tracking.kind"),
                    "nested": "mlflow.parentRunId" in run.data.tags,
                    "status": run.info.status,
                    "metric": run.data.params.get("metric.version"),
                    "metrics": run.data.metrics,
                    "traces": sources.count(run.info.run_id),
                }
                for run in runs
                if run.info.run_id not in known
            ],
        }
        known.update([run.info.run_id for run in runs], [trace.trace_id for trace in traces])
"""

WITH_MLFLOW = """
    def work(step):
        dspy.Evaluate(devset=val, metric=graded, num_threads=1)(fresh())
        tuned = gepa(graded, max_metric_calls=8).compile(fresh(), trainset=train, valset=val)
        note(step)
        try:
            dspy.Evaluate(devset=train, metric=graded)(tuned)
        except tracking.LeakageError:
            report[step]["refused"] = True

    mlflow.dspy.autolog()
    tracker = tracking.autolog("tickets", uri)
    data = tracker.register("tickets", train=train, val=val)
    work("enabled before")
    mlflow.dspy.autolog(disable=True)
    work("disabled")
    mlflow.dspy.autolog()
    work("enabled after")
    mlflow.dspy.autolog(log_traces_from_compile=True)
    work("tracing compiles")
    tracker.optimize(dspy.SIMBA(metric=graded, bsize=2, num_candidates=1, max_steps=1, num_threads=1), fresh(), data)
    note("SIMBA")
    with mlflow.start_run() as own:
        mlflow.log_metric("mine", 1)
        work("in an active run")
        report["still active"] = mlflow.active_run().info.run_id == own.info.run_id
    mlflow.dspy.autolog(disable=True)
    work("disabled again")
    gepa(graded, max_metric_calls=8, use_mlflow=True).compile(fresh(), trainset=train, valset=val)
    note("use_mlflow")
    print(json.dumps(report))
"""

WITH_WANDB = """
    os.environ.update(WANDB_MODE="disabled", WANDB_ERROR_REPORTING="false", HOME=os.getcwd())
    tracking.autolog("tickets", uri)
    gepa(graded, max_metric_calls=8, use_wandb=True).compile(fresh(), trainset=train, valset=val)
    note("use_wandb")
    print(json.dumps(report))
"""
GEPA_RUNS = ["optimization", *["trial"] * 4]


def observed(script, empty_database, folder):
    (folder / "mlflow.db").write_bytes(empty_database.read_bytes())
    return json.loads(run_python(PRELUDE + script, f"sqlite:///{folder / 'mlflow.db'}", folder).splitlines()[-1])


@pytest.fixture(scope="module")
def report(empty_database, tmp_path_factory):
    return observed(WITH_MLFLOW, empty_database, tmp_path_factory.mktemp("beside"))


def column(step, name):
    return [run[name] for run in step["runs"]]


@pytest.mark.parametrize("name", ["enabled before", "disabled", "enabled after", "tracing compiles", "disabled again"])
def test_mlflows_autolog_changes_neither_our_runs_nor_the_guard(report, name):
    step, alone = report[name], report["disabled"]
    assert column(step, "kind") == ["evaluation", *GEPA_RUNS]
    assert set(column(step, "status")) == {"FINISHED"}
    assert set(column(step, "metric")) == set(column(alone, "metric"))
    for key in ("score", "train/score", "calls"):
        assert [found.get(key) for found in column(step, "metrics")] == [
            found.get(key) for found in column(alone, "metrics")
        ]
    assert step["refused"]


@pytest.mark.parametrize("name", ["enabled before", "enabled after"])
def test_an_evaluations_traces_link_to_its_run(report, name):
    assert (column(report[name], "traces"), report[name]["traces"]) == ([4, 0, 0, 0, 0, 0], 4)


def test_traces_from_compiling_link_to_their_trials_or_else_the_parent(report):
    step = report["tracing compiles"]
    assert column(step, "traces") == [4, 1, 4, 3, 3, 4]
    assert column(report["SIMBA"], "traces")[0] == report["SIMBA"]["traces"] > 0


def test_a_users_active_run_is_left_alone(report):
    own, *ours = report["in an active run"]["runs"]
    assert (own["kind"], own["status"], own["metrics"], report["still active"]) == (None, "RUNNING", {"mine": 1}, True)
    assert [(run["kind"], run["nested"]) for run in ours] == [
        (kind, kind == "trial") for kind in ["evaluation", *GEPA_RUNS]
    ]
    assert [run["traces"] for run in ours] == [4, 1, 4, 3, 3, 4]


def test_gepas_use_mlflow_keeps_a_run_of_its_own(report):
    runs = report["use_mlflow"]["runs"]
    (own,) = [run for run in runs if run["kind"] is None]
    assert [run["kind"] for run in runs if run is not own] == GEPA_RUNS
    assert own["metrics"]["best_valset_score"] == pytest.approx(runs[0]["metrics"]["score"])


@pytest.mark.skipif(not importlib.util.find_spec("wandb"), reason="wandb is not installed")
def test_gepas_use_wandb_works_beside_ours(empty_database, tmp_path):
    step = observed(WITH_WANDB, empty_database, tmp_path)["use_wandb"]
    assert (column(step, "kind"), set(column(step, "status"))) == (GEPA_RUNS, {"FINISHED"})
