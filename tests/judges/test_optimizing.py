import dspy
import pytest

from experiments.rag.stand_ins import Judge
from tracking import rag_metric
from tracking.config.loading import load_job
from tracking.judges import RAG_AXES

OPTIMIZERS = {
    "MIPROv2": ({"auto": None, "num_candidates": 2, "max_labeled_demos": 1}, {"num_trials": 2, "minibatch": False}),
    "COPRO": ({"breadth": 2, "depth": 1}, {}),
    "BootstrapFewShotWithRandomSearch": ({"num_candidate_programs": 1, "max_labeled_demos": 1}, {}),
    "SIMBA": ({"bsize": 3, "num_candidates": 2, "max_steps": 1}, {}),
    "GEPA": ({"max_metric_calls": 12}, {}),
}


@pytest.mark.parametrize("name", OPTIMIZERS)
def test_the_judged_metric_drives_an_optimizer_with_all_axes_on_every_trial(name, program, reader, rows, tracker):
    metric = rag_metric(dspy.LM("stand-in/judge", engine=Judge()), dict.fromkeys(RAG_AXES, 0.1))
    data = tracker.register("questions", train=rows[:4], val=rows[4:7], test=rows[8:10])
    settings, compiling = OPTIMIZERS[name]
    reflection = {"reflection_lm": reader} if name == "GEPA" else {}
    tuned = tracker.optimize(getattr(dspy, name)(metric=metric, **settings, **reflection), program, data, **compiling)
    final = tracker.evaluate(tuned.program, data.test, metric)
    assert len(tuned.trials) >= 2
    for run in (tuned, *tuned.trials, final):
        assert set(run.axes) == set(RAG_AXES)
        assert run.metric.version == metric.version
        assert run.score == pytest.approx(sum(run.axes.values()) / 5)
    if name == "GEPA":
        assert any("By shared words" in str(call["messages"]) for call in reader.history)


def test_a_saved_program_is_judged_on_test_from_yaml(server, program, uri, tmp_path, monkeypatch, request):
    monkeypatch.setenv("JUDGE_KEY", server.key)
    monkeypatch.setenv("OPENAI_API_KEY", "not-for-this-server")
    program.respond.signature = program.respond.signature.with_instructions("Always cite.")
    program.save(tmp_path / "saved.json")
    overrides = [
        *("optimizer=null", "program.load=saved.json", "data.limit=8", "data.group_by=null"),
        f"evaluation.evaluator_llm={{model: qwen/judge, base_url: '{server.url}', cache: false}}",
    ]
    file = request.config.rootpath / "experiments" / "rag" / "judged.yaml"
    for more, key in [([], "none"), (["evaluation.evaluator_llm.api_key_env=JUDGE_KEY"], server.key)]:
        server.keys.clear()
        with load_job(file, overrides + more) as job:
            outcome = job.run(uri)
        assert server.keys == {f"Bearer {key}"}
    assert {request["model"] for request in server.requests} == {"qwen/judge"}
    assert outcome.optimization is None and outcome.before.dataset.split == "test"
    assert set(outcome.before.axes) == set(RAG_AXES)
    assert all(row.prediction.answer.endswith("]") for row in outcome.before.rows if row.prediction.retrieved_context)
