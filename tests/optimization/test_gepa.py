"""GEPA: parents and decisions, small validation sets, merges, `log_dir` and `dspy.Flex`."""

import json

import dspy
import pytest
from dspy.primitives.local_interpreter import LocalInterpreter
from gepa.strategies.proposal_sampling import IndependentSampling

import tracking
from tests.optimization.catalog import Engine, Relay, fresh, gepa, graded
from tests.tickets import Triage, exact, tickets


class Diary:
    """GEPA's own account of its minibatches and decisions."""

    def __init__(self):
        self.minibatches, self.rejected, self.merges = [], [], []

    def on_evaluation_end(self, event):
        self.minibatches.append(sum(event["scores"]) / len(event["scores"]))

    def on_candidate_rejected(self, event):
        self.rejected.append(event["iteration"])

    def on_merge_attempted(self, event):
        self.merges.append((event["iteration"], ",".join(map(str, event["parent_ids"]))))


def run(tracker, data, student=fresh, metric=graded, gepa_kwargs=(), **options):
    diary = Diary()
    optimizer = gepa(metric, gepa_kwargs={"callbacks": [diary], **dict(gepa_kwargs)}, **options)
    result = tracker.optimize(optimizer, student(), data)
    assert optimizer.gepa_kwargs["callbacks"] == [diary]
    return result, diary


def check_candidates(result):
    """Each of GEPA's candidates has one trial on all of val, with GEPA's index, score and parents."""
    own = result.program.detailed_results
    ours = {
        trial.summary.choices["candidate"]: (trial.score, str(trial.summary.choices.get("parent_candidate")))
        for trial in result.trials
        if trial.summary.coverage == "full"
    }
    pairs = zip(own.val_aggregate_scores, own.parents, strict=True)
    assert ours == {
        at: (pytest.approx(score), ",".join(map(str, parents))) for at, (score, parents) in enumerate(pairs)
    }
    assert sum(trial.dataset.size for trial in result.trials) == own.total_metric_calls
    assert result.score == pytest.approx(own.val_aggregate_scores[own.best_idx])


def decided(result, decision):
    return [trial.summary.choices for trial in result.trials if trial.summary.choices.get("decision") == decision]


class Fickle(Engine):
    """Every other proposal is useless."""

    def answer(self, prompt, name):
        return super().answer(prompt, name) if self.calls % 2 else f"Guess, for time number {self.calls}."


@pytest.mark.parametrize("threads", [1, 4])
@pytest.mark.parametrize("val_size", [3, 8], ids=["val as small as a minibatch", "larger val"])
def test_trials_match_gepas_record_with_rejections(tracker, model, stored, threads, val_size):
    data = tracker.register("tickets", train=tickets()[:16], val=tickets()[16 : 16 + val_size])
    result, diary = run(tracker, data, threads=threads, reflection_lm=Fickle().lm())

    check_candidates(result)
    on_train = [trial.score for trial in result.trials if trial.summary.coverage == "train"]
    assert on_train == pytest.approx(diary.minibatches)
    assert [choices["iteration"] for choices in decided(result, "rejected")] == diary.rejected != []
    assert len(decided(result, "accepted")) == 2 * (len(result.program.detailed_results.candidates) - 1) > 0
    assert [run.data.tags.get("mlflow.parentRunId") for run in stored()[1:]] == [result.run_id] * len(result.trials)


def test_several_proposals_in_one_iteration_each_have_their_own_parent(tracker, data, model):
    options = {"threads": 4, "reflection_lm": Fickle().lm(), "max_metric_calls": 150}
    result, diary = run(tracker, data, gepa_kwargs={"sampling_strategy": IndependentSampling(3)}, **options)

    check_candidates(result)
    rejected = decided(result, "rejected")
    assert [choices["iteration"] for choices in rejected] == diary.rejected != []
    assert {type(choices["parent_candidate"]) for choices in rejected} == {int}


def test_a_merge_has_two_parents(tracker, model):
    class Panel(dspy.Module):
        """Each predictor answers half of the tickets, so candidates that improve different ones can be merged."""

        def __init__(self):
            self.even, self.odd = fresh(), dspy.Predict(Triage.with_instructions("Sort a support ticket."))

        def forward(self, text):
            return [self.even(text=text), self.odd(text=text)][len(text) % 2]

    class FromTheSeed:
        def select_candidate_idx(self, state):
            return 0

    data = tracker.register("tickets", train=tickets()[:60], val=tickets()[60:90])
    options = {"max_metric_calls": 331, "reflection_minibatch_size": 60, "candidate_selection_strategy": FromTheSeed()}
    result, diary = run(tracker, data, Panel, graded, **options)

    check_candidates(result)
    merged = [trial.summary.choices for trial in result.trials if trial.summary.coverage == "minibatch"]
    assert [(choices["iteration"], choices["parent_candidate"]) for choices in merged] == diary.merges != []


def test_an_unparsable_answer_is_a_failed_row(tracker, data):
    class Mumbling(Engine):
        def answer(self, prompt, name):
            return "hmm" if prompt.inputs.get("text") == data.val[0].text else super().answer(prompt, name)

    with dspy.context(lm=Mumbling().lm()):
        result, _ = run(tracker, data)
    check_candidates(result)
    assert {trial.summary.counts.program_errors for trial in result.trials if trial.summary.coverage == "full"} == {1}


def test_trials_are_written_while_it_runs(tracker, data, model, stored):
    seen = []

    class Onlooker:
        def on_iteration_start(self, event):
            tracker.experiment.writer.sync()
            seen.append([run.info.status for run in stored()])

    tracker.optimize(gepa(graded, gepa_kwargs={"callbacks": [Onlooker()]}), fresh(), data)
    assert seen[:2] == [["RUNNING", "FINISHED"], ["RUNNING", *["FINISHED"] * 4]]


class TestLogDir:
    @pytest.fixture
    def folder(self, tracker, data, model, tmp_path):
        self.first = tracker.optimize(gepa(graded, log_dir=str(tmp_path / "gepa")), fresh(), data)
        model.requests.clear()
        return str(tmp_path / "gepa")

    def test_it_resumes_on_the_same_rows_and_keeps_the_lineage(self, tracker, uri, data, folder):
        result = tracker.optimize(gepa(graded, log_dir=folder, max_metric_calls=90), fresh(), data)

        own = result.program.detailed_results
        assert len(own.candidates) > len(self.first.program.detailed_results.candidates)
        assert result.score == pytest.approx(own.val_aggregate_scores[own.best_idx])
        with pytest.raises(tracking.LeakageError):
            tracking.Tracker("elsewhere", uri).evaluate(own.candidates[1], data.train, graded)

    def test_other_rows_or_another_program_are_refused(self, tracker, data, model, folder):
        for student, rows, what in [
            (fresh(), {"trainset": tickets()[40:56]}, "training rows"),
            (fresh(), {"valset": data.val[::-1]}, "validation rows"),
            (Relay(), {}, "starting program"),
        ]:
            with pytest.raises(tracking.LeakageError, match=f"differs in its {what}"):
                tracker.optimize(gepa(graded, log_dir=folder), student, data, **rows)
        assert model.calls == 0

    def test_an_untracked_run_in_between_is_noticed(self, tracker, data, folder):
        gepa(graded, log_dir=folder, max_metric_calls=90).compile(fresh(), trainset=data.test, valset=data.val)
        with pytest.raises(tracking.LeakageError, match="its rows are unknown"):
            tracker.optimize(gepa(graded, log_dir=folder), fresh(), data)

    @pytest.mark.parametrize("marker", [None, "{", "[1]"])
    def test_a_state_without_its_marker_is_refused(self, tracker, data, folder, tmp_path, marker):
        path = tmp_path / "gepa" / "tracking.json"
        assert "state" in json.loads(path.read_text())
        path.write_text(marker) if marker else path.unlink()
        with pytest.raises(tracking.LeakageError, match="its rows are unknown"):
            tracker.optimize(gepa(graded, log_dir=folder), fresh(), data)

    def test_another_metric_is_a_warning(self, tracker, data, folder):
        with pytest.warns(tracking.TrackingWarning, match="another version of the metric"):
            result = tracker.optimize(gepa(exact, log_dir=folder), fresh(), data)
        assert result.metric.name == "exact"


def test_flex_code_is_tracked_like_a_prompt(tracker, uri):
    source = (
        "class Rule(dspy.Module):\n"
        "    def forward(self, **inputs):\n"
        "        if inputs['text'].startswith('crash'):\n"
        "            raise ValueError('no rule')\n"
        "        return dspy.Prediction(intent='login')\n"
    )
    rows = [dspy.Example(text=text, intent="login").with_inputs("text") for text in ("one", "two", "three", "crash")]
    data = tracker.register("rules", train=rows[:2], val=rows[2:])

    def flex():
        return dspy.Flex("text -> intent", interpreter_factory=LocalInterpreter)

    def rewrite(components_to_update, **_):
        return dict.fromkeys(components_to_update, source)

    with dspy.context(lm=(model := Engine()).lm()):
        options = {"max_metric_calls": 4, "reflection_minibatch_size": 2, "threads": 2, "code_proposer": rewrite}
        result, _ = run(tracker, data, flex, exact, **options)

    check_candidates(result)
    assert [trial.score for trial in result.trials] == [0, 0, 1, 0.5]
    assert [row.error and row.error.cause for row in result.rows] in ([None, "program"], ["program", None])
    assert result.summary.usage.calls == model.calls == 4
    loaded = tracker.load_program(result.trials[2].run_id, into=flex())
    assert loaded.module_src == source
    with pytest.raises(tracking.LeakageError):
        tracking.Tracker("elsewhere", uri).evaluate(loaded, rows[:2], exact)
