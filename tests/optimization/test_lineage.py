"""What an optimizer taught a program follows it, and nothing else."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

import dspy
import pytest
from dspy.teleprompt import Teleprompter

import tracking
from tests.optimization.catalog import CASES, Engine, Relay, fresh, graded, random_search, tunable
from tests.tickets import run_python, tickets

LOAD_AND_EVALUATE = """
    import json, sys
    import dspy, tracking
    from tests.optimization.catalog import CASES, Engine, Relay, fresh, graded
    from tests.tickets import tickets

    uri, saved = sys.argv[1], json.loads(sys.argv[2])
    dspy.configure(lm=(model := Engine()).lm())
    tracker, refused = tracking.Tracker("elsewhere", uri), {}
    for label, (path, start, size) in saved.items():
        if label.endswith("Ensemble"):
            program = dspy.load(path, allow_pickle=True)
        else:
            program = Relay() if label.startswith("two-stage") else CASES[label].student()
            program.load(path, allow_unsafe_lm_state=True)
        refused[label] = 0
        for row in tickets()[start : start + size]:
            try:
                tracker.evaluate(program, [row], graded)
            except tracking.LeakageError:
                refused[label] += 1
    print(json.dumps([refused, model.calls]))
"""


class Keen(Engine):
    """Its answers are wrong until the prompt is changed, so that every optimizer returns a changed program."""

    def answer(self, prompt, name):
        if name == "intent" and not prompt.demos and "\n" not in prompt.instructions and "tuned" not in self.model:
            return "feature_request"
        return super().answer(prompt, name)

    def complete(self, request):
        self.model = request.model
        return super().complete(request)


def test_every_optimizers_program_is_refused_on_its_training_rows_in_a_new_process(uri, tmp_path):
    students = {name: (name, None) for name in CASES if name != "KNNFewShot"}
    students |= {f"two-stage {name}": (name, Relay) for name in ("BootstrapFewShot", "MIPROv2", "SIMBA", "GEPA")}
    tracker, saved, rows = tracking.Tracker("tickets", uri), {}, tickets()
    data = tracker.register("tickets", train=rows[:24], val=rows[24:64])
    with dspy.context(lm=Keen().lm(), num_threads=1):
        for label, (name, student) in students.items():
            path = tmp_path / (label if name == "Ensemble" else f"{label}.json")
            if name == "Ensemble":
                members = [CASES["LabeledFewShot"].tracked(tracker, data).program, fresh()]
                result = CASES[name].tracked(tracker, data, student=members.copy)
            elif label == "two-stage BootstrapFewShot":
                result = tracker.optimize(dspy.BootstrapFewShot(graded, max_labeled_demos=0), Relay(), data)
                demos = [demo for part in result.program.predictors() for demo in part.demos]
                assert demos
                assert not any(row.text in str(demos) for row in data.train)
            else:
                result = CASES[name].tracked(tracker, data, student=student)
            assert result.summary.optimization.changes, label
            result.program.save(path, save_program=name == "Ensemble")
            saved[label] = [str(path), 20, 4]

    refused, calls = json.loads(run_python(LOAD_AND_EVALUATE, uri, json.dumps(saved)).splitlines()[-1])
    assert (refused, calls) == (dict.fromkeys(students, 4), 0)


def test_knn_is_refused_on_its_rows_while_it_lives(tracker, uri, data, model):
    result = CASES["KNNFewShot"].tracked(tracker, data)
    elsewhere = tracking.Tracker("elsewhere", uri)
    with pytest.raises(tracking.LeakageError, match="16 of 16 rows"):
        elsewhere.evaluate(result.program, data.train, graded)
    assert elsewhere.evaluate(fresh(), data.train, graded).summary.lineage == ()


def test_a_tuned_model_carries_the_lineage_into_any_program(tracker, uri, data, model):
    tuned = CASES["BootstrapFinetune"].tracked(tracker, data).program.lm
    elsewhere = tracking.Tracker("elsewhere", uri)
    with dspy.context(lm=tuned), pytest.raises(tracking.LeakageError, match="16 of 16 rows"):
        elsewhere.evaluate(Relay(), data.train, graded)
    assert elsewhere.evaluate(tunable(), data.train, graded).summary.lineage == ()


def test_a_losing_trial_is_refused_too(tracker, uri, data, model):
    result = CASES["GEPA"].tracked(tracker, data)
    loser = next(
        trial
        for trial in result.trials[1:]
        if trial.program_record.hash not in (result.program_record.hash, result.trials[0].program_record.hash)
    )
    with pytest.raises(tracking.LeakageError):
        tracking.Tracker("elsewhere", uri).evaluate(tracker.load_program(loser, fresh()), data.train, graded)


def test_a_teachers_rows_pass_to_its_student(tracker, uri, data, model):
    teacher = CASES["BootstrapFewShot"].tracked(tracker, data).program
    second, rows = tracking.Tracker("second", uri), tickets()
    others = second.register("others", train=rows[40:56], val=rows[56:64])
    student = second.optimize(dspy.BootstrapFewShot(graded), fresh(), others, teacher=teacher).program
    with pytest.raises(tracking.LeakageError, match="16 of 16 rows"):
        second.evaluate(student, data.train, graded)
    with pytest.raises(tracking.LeakageError, match="this validation set"):
        second.optimize(dspy.BootstrapFewShot(graded), fresh(), others, teacher=teacher, valset=data.train)


@pytest.mark.parametrize("name", ["BootstrapFewShot", "BootstrapFewShotWithRandomSearch", "GEPA", "COPRO"])
def test_folds_in_separate_experiments_are_not_refused(uri, model, name):
    folds = [tickets()[start : start + 6] for start in range(0, 24, 6)]
    tuned = []
    for at in range(3):
        test, val, *train = folds[at:] + folds[:at]
        tracker = tracking.Tracker(f"fold-{at}", uri)
        data = tracker.register("tickets", train=[row for fold in train for row in fold], val=val, test=test)
        tuned.append((tracker, data, CASES[name].tracked(tracker, data)))
    for tracker, data, result in tuned:
        after = tracker.evaluate(result.program, data.test, graded)
        assert (after.summary.lineage, after.is_selection_score) == (result.summary.lineage, False)


def test_better_together_cannot_swallow_a_refusal(tracker, data, model, stored):
    optimizer = dspy.BetterTogether(graded, p=random_search(graded))
    with pytest.raises(tracking.LeakageError, match="8 test rows"):
        tracker.optimize(
            optimizer, tunable(), data, strategy="p", optimizer_compile_args={"p": {"trainset": data.test}}
        )
    assert model.calls == len(data.val)
    assert [run.info.status for run in stored()] == ["FAILED", "FINISHED"]


def test_an_inner_optimizer_may_not_train_on_val(tracker, data, model):
    class Greedy(Teleprompter):
        def compile(self, student, *, trainset, valset):
            return dspy.LabeledFewShot(2).compile(student, trainset=trainset + valset)

    with pytest.raises(tracking.LeakageError, match="also in the training set"):
        tracker.optimize(Greedy(), fresh(), data)


def test_two_optimizations_in_two_threads_do_not_mix(tracker, uri, stored):
    rows, both = tickets(), threading.Barrier(2, timeout=60)
    datasets = [tracker.register(f"part-{at}", train=rows[at : at + 16], val=rows[at + 16 : at + 24]) for at in (0, 24)]

    def optimize(name, data):
        engine = Engine(lambda request: both.wait() if request is engine.requests[0] else None)
        with dspy.context(lm=engine.lm()):
            return CASES[name].tracked(tracker, data, threads=4), engine

    with ThreadPoolExecutor(2) as pool:
        outcomes = list(pool.map(optimize, ["MIPROv2", "SIMBA"], datasets))

    for (result, engine), data, other in zip(outcomes, datasets, datasets[::-1], strict=True):
        children = {run.info.run_id for run in stored() if run.data.tags.get("mlflow.parentRunId") == result.run_id}
        assert children == {trial.run_id for trial in result.trials} != set()
        texts = {row.inputs["text"] for trial in result.trials for row in trial.rows}
        assert texts <= {row.text for row in data.train + data.val}
        assert result.summary.usage.calls == engine.calls
        with dspy.context(lm=engine.lm()):
            assert tracking.Tracker("elsewhere", uri).evaluate(result.program, other.train, graded).score is not None
