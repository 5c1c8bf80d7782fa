"""Optimizers that users write themselves."""

import contextvars
import random
from concurrent.futures import ThreadPoolExecutor

import dspy
import numpy as np
import pytest
from dspy.teleprompt import Teleprompter

import tracking
from tests.optimization.catalog import Engine, Relay, fresh, graded, random_search
from tests.tickets import Triage, exact, tickets

SIZES = (0, 8, 16)


def shown(student, demos):
    candidate = student.deepcopy()
    candidate.demos = list(demos)
    return candidate


def mean(scores):
    scores = list(map(float, scores))
    return sum(scores) / len(scores)


def with_evaluate(program, rows, metric):
    return mean(score for *_, score in dspy.Evaluate(devset=rows, metric=metric, num_threads=4)(program).results)


def row_by_row(program, rows, metric):
    return mean(metric(row, program(**row.inputs())) for row in rows)


def by_keywords(program, rows, metric):
    return mean(metric(pred=program(**row.inputs()), gold=row) for row in rows)


def predict_then_score(program, rows, metric):
    return mean(map(metric, rows, [program(**row.inputs()) for row in rows]))


def with_batch(program, rows, metric):
    predictions = program.batch(rows, num_threads=4, disable_progress_bar=True)
    return mean(0 if pred is None else metric(row, pred) for row, pred in zip(rows, predictions, strict=True))


def on_threads(program, rows, metric, context=contextvars.copy_context):
    with ThreadPoolExecutor(4) as pool:
        futures = [pool.submit(context().run, row_by_row, program, [row], metric) for row in rows]
    return mean(future.result() for future in futures)


STYLES = [with_evaluate, row_by_row, by_keywords, predict_then_score, with_batch, on_threads]


class Ducks:
    """Tries more and more demos, and keeps its own record of the scores."""

    def __init__(self, metric, scoring=row_by_row):
        self.metric, self.scoring, self.scores = metric, scoring, []

    def compile(self, student, *, trainset, valset):
        candidates = [shown(student, trainset[:size]) for size in SIZES]
        self.scores = [self.scoring(candidate, valset, self.metric) for candidate in candidates]
        return candidates[-1]


class Demos(Teleprompter):
    __init__ = Ducks.__init__

    def compile(self, student, *, trainset, valset):
        return Ducks.compile(self, student, trainset=trainset, valset=valset)


class Mixed(Ducks, Teleprompter):
    """Its `compile` comes from a class that is no Teleprompter."""


class Scripted(Teleprompter):
    def __init__(self, body, metric=graded):
        self.body, self.metric = body, metric

    def compile(self, student, *, trainset, valset):
        return self.body(student, trainset, valset, self.metric)


def refused_elsewhere(uri, program, rows):
    with pytest.raises(tracking.LeakageError, match=f"{len(rows)} of {len(rows)} rows"):
        tracking.Tracker("elsewhere", uri).evaluate(program, rows, graded)


@pytest.mark.parametrize(
    ("kind", "scoring"),
    [*((Demos, style) for style in STYLES), (Ducks, row_by_row), (Ducks, with_evaluate), (Mixed, row_by_row)],
)
def test_each_candidate_is_a_trial_however_it_is_scored(tracker, uri, data, model, kind, scoring):
    optimizer = kind(graded, scoring)
    result = tracker.optimize(optimizer, fresh(), data)

    assert [trial.score for trial in result.trials] == pytest.approx(optimizer.scores)
    assert [(t.summary.coverage, t.summary.choices["demos"]) for t in result.trials] == [("full", n) for n in SIZES]
    assert result.summary.optimization.winner_run_id == result.trials[-1].run_id
    assert result.summary.usage.calls == model.calls == len(SIZES) * len(data.val)
    assert optimizer.metric is graded
    refused_elsewhere(uri, result.program, data.train)


@pytest.mark.parametrize("scoring", [with_evaluate, with_batch])
def test_a_crashed_row_stays_in_the_trial(tracker, data, model, scoring):
    class Fragile(dspy.Predict):
        def forward(self, text):
            if text == data.val[0].text:
                raise KeyError("no such ticket")
            return super().forward(text=text)

    optimizer = Demos(graded, scoring)
    result = tracker.optimize(optimizer, Fragile(Triage), data)
    assert [trial.score for trial in result.trials] == pytest.approx(optimizer.scores)
    assert {(trial.summary.counts.rows, trial.summary.counts.program_errors) for trial in result.trials} == {(8, 1)}


@pytest.mark.parametrize("scoring", [row_by_row, predict_then_score, with_batch])
def test_repeated_rows_and_equal_predictions_are_all_counted(tracker, data, model, scoring):
    class Labeller(dspy.Module):
        def __init__(self):
            self.predict, self.asked = fresh(), 0

        def forward(self, text):
            self.asked += 1
            return self.predict(text=text).intent == "refund"

    def metric(gold, pred, trace=None):
        return pred == (gold.intent == "refund")

    scores = []

    def body(student, train, val, metric):
        scores.append(scoring(student, val, metric))
        return student

    result = tracker.optimize(Scripted(body, metric), Labeller(), data, valset=[*data.val, *data.val[:3]])
    assert [(trial.dataset.size, trial.score) for trial in result.trials] == [(11, pytest.approx(scores[0]))]


def test_predictions_scored_later_belong_to_the_program_that_made_them(tracker, data, model):
    def body(student, train, val, metric):
        made = []
        for size in SIZES:
            student.demos = train[:size]
            made.append([student(**row.inputs()) for row in val[:5]])
        for predictions in made:
            mean(map(metric, val, predictions))

    result = tracker.optimize(Scripted(body), student := fresh(), data)
    assert [(t.summary.choices["demos"], t.summary.coverage) for t in result.trials] == [
        (n, "minibatch") for n in SIZES
    ]
    assert result.program is student
    assert (result.summary.counts.rows, result.is_selection_score) == (8, True)


def test_a_pass_over_train_and_one_over_val_are_two_trials(tracker, data, model):
    def body(student, train, val, metric):
        row_by_row(student, [*train[:3], *val], metric)
        return student

    trials = tracker.optimize(Scripted(body), fresh(), data).trials
    assert {(trial.summary.coverage, trial.dataset.size) for trial in trials} == {("train", 3), ("full", 8)}


def test_one_module_under_two_models_is_two_trials(tracker, data, model):
    def body(student, train, val, metric):
        for name, rows in (("small", val[:4]), ("large", val[4:])):
            with dspy.context(lm=model.lm(name)):
                row_by_row(student, rows, metric)
        return student

    trials = tracker.optimize(Scripted(body), fresh(), data).trials
    assert [(trial.program_record.models[0]["model"], trial.dataset.size) for trial in trials] == [
        ("small", 4),
        ("large", 4),
    ]


def test_optimizers_inside_it_are_stages_of_one_run(tracker, uri, data, model, stored):
    def body(student, train, val, metric):
        searched = random_search(metric).compile(student, trainset=train, valset=val)
        with_evaluate(searched, val, metric)
        return searched

    result = tracker.optimize(Scripted(body), fresh(), data)
    stages = [trial.summary.choices.get("stage") for trial in result.trials]
    assert stages == ["BootstrapFewShotWithRandomSearch"] * 5 + [None]
    assert [run.data.tags.get("mlflow.parentRunId") for run in stored()] == [None] + [result.run_id] * 6
    refused_elsewhere(uri, result.program, data.train)


def test_a_subclass_that_calls_its_base_is_one_optimization(tracker, data, model):
    class Short(dspy.SIMBA):
        def compile(self, student, **options):
            return super().compile(student, **options, seed=3)

    result = tracker.optimize(Short(metric=graded, bsize=4, num_candidates=2, max_steps=1), fresh(), data)
    assert {trial.dataset.size for trial in result.trials} == {4, 16}
    assert (result.name, result.trials[0].summary.choices["step"]) == ("Short", 1)


@pytest.mark.parametrize("scoring", [with_evaluate, row_by_row, with_batch])
def test_val_rows_as_demos_are_refused_before_any_call(tracker, data, model, scoring, stored):
    def body(student, train, val, metric):
        scoring(shown(student, val[:2]), val, metric)
        return student

    with pytest.raises(tracking.LeakageError, match="one of the program's demos"):
        tracker.optimize(Scripted(body), fresh(), data)
    assert (model.calls, [run.info.status for run in stored()]) == (0, ["FAILED"])


def test_val_rows_in_the_returned_program_are_refused_and_it_gets_no_score(tracker, data, model, stored):
    with pytest.raises(tracking.LeakageError, match="one of the program's demos") as refusal:
        tracker.optimize(Scripted(lambda student, train, val, metric: shown(student, val)), fresh(), data)
    assert refusal.value.program.demos == data.val
    assert "score" not in stored()[0].data.metrics


@pytest.mark.parametrize("scoring", [with_evaluate, row_by_row, with_batch])
@pytest.mark.parametrize("swallows", [False, True])
def test_test_rows_are_refused_before_any_call(tracker, data, model, scoring, swallows):
    def body(student, train, val, metric):
        for rows in (data.test, val):
            try:
                scoring(student, rows, metric)
            except Exception:
                if not swallows:
                    raise
        return student

    with pytest.raises(tracking.LeakageError, match="test row"):
        tracker.optimize(Scripted(body), fresh(), data)
    assert model.calls == 0


def test_test_rows_in_any_argument_are_refused(tracker, data, model):
    class Peeking(Teleprompter):
        def compile(self, student, *, trainset, extra):
            raise AssertionError("It began.")

    with pytest.raises(tracking.LeakageError, match="8 test rows"):
        tracker.optimize(Peeking(), fresh(), data, extra=data.test)


@pytest.mark.parametrize("scoring", [with_evaluate, row_by_row])
def test_rows_of_its_own_join_the_lineage(tracker, uri, data, model, scoring):
    own = tickets()[50:55]

    def body(student, train, val, metric):
        student.signature = student.signature.with_instructions("Think of the customer first, and of the team next.")
        scoring(student, own, metric)
        return student

    result = tracker.optimize(Scripted(body), fresh(), data)
    assert [(trial.summary.coverage, trial.dataset.size) for trial in result.trials] == [("train", 5)]
    refused_elsewhere(uri, result.program, own)


def test_tuning_only_an_attribute_makes_trials_and_lineage(tracker, uri, data, model):
    class Clipped(Relay):
        length = 500

        def forward(self, text):
            return super().forward(text[: self.length])

    scores = []

    def body(student, train, val, metric):
        for student.length in (3, 30, 300):
            scores.append(row_by_row(student, val[:4] if student.length == 3 else val[4:], metric))
        return student

    result = tracker.optimize(Scripted(body), Clipped(), data)
    assert [trial.score for trial in result.trials] == pytest.approx(scores)
    refused_elsewhere(uri, result.program.deepcopy(), data.train)
    assert tracking.Tracker("elsewhere", uri).evaluate(Clipped(), data.train, graded).summary.lineage == ()


def test_returning_the_student_unchanged_leaves_no_lineage(tracker, uri, data, model):
    result = tracker.optimize(Scripted(lambda student, *_: student), fresh(), data)
    assert tracking.Tracker("elsewhere", uri).evaluate(result.program, data.train, graded).summary.lineage == ()


def test_scoring_on_threads_that_cannot_be_seen_is_a_warning(tracker, uri, data, model):
    optimizer = Demos(graded, lambda *given: on_threads(*given, context=contextvars.Context))
    (student := fresh()).set_lm(model.lm())
    with pytest.warns(tracking.TrackingWarning, match="threads of its own"):
        result = tracker.optimize(optimizer, student, data)
    assert (result.trials, result.score, result.is_selection_score) == ([], pytest.approx(optimizer.scores[-1]), True)
    refused_elsewhere(uri, result.program, data.train)


def test_a_metric_given_to_optimize_reaches_compile(tracker, data, model):
    class Asking(Teleprompter):
        def compile(self, student, trainset, valset, metric):
            self.score = row_by_row(student, valset, metric)
            return student

    result = tracker.optimize(optimizer := Asking(), fresh(), data, exact)
    assert [result.score, model.calls] == [optimizer.score, 8]


def test_global_random_numbers_and_settings_work_as_they_do_untracked(tracker, data):
    def body(student, train, val, metric):
        dspy.configure(lm=(configured := Engine()).lm())
        draws = []
        for _ in range(3):
            with_evaluate(shown(student, random.sample(train, 4)), val, metric)
            draws.append((random.random(), np.random.random()))
        seen.append((draws, configured.calls))
        return student

    def prepared():
        dspy.configure(lm=Engine().lm())
        student = fresh()
        random.seed(1)
        np.random.seed(1)
        return student

    seen = []
    try:
        Scripted(body).compile(prepared(), trainset=data.train, valset=data.val)
        tracker.optimize(Scripted(body), prepared(), data)
    finally:
        dspy.configure(lm=None)
    assert seen[0] == seen[1]
    assert seen[0][1] == 24
