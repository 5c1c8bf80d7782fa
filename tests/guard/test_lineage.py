"""Rules on programs: what they learned from, and what selected them."""

import collections
import datetime
import functools

import dspy
import pytest

import tracking
from tests.guard.test_rows import refused
from tests.tickets import CountingStandIn, TwoStage, program, quality, tickets


def passes(gold, pred, trace=None):
    return True


def bootstrap():
    """Its demos on a TwoStage hold no original input, so only the lineage can give them away."""
    return dspy.BootstrapFewShot(metric=passes, max_labeled_demos=0)


@pytest.fixture
def tuned(tracker, data, model):
    return tracker.optimize(bootstrap(), TwoStage(), data).program


@pytest.fixture
def elsewhere(uri):
    return tracking.Tracker("elsewhere", uri)


class Larger(dspy.Module):
    def __init__(self, inner):
        super().__init__()
        self.stages = {"first": [inner]}

    def forward(self, text):
        return self.stages["first"][0](text=text)


class Service:
    def __init__(self, inner):
        self.inner = inner

    def answer(self, text):
        return self.inner(text=text)


def reloaded(tuned, path):
    tuned.save(path / "program.json")
    fresh = TwoStage()
    fresh.load(path / "program.json")
    return fresh


def edited(tuned, path):
    tuned.classify.signature = tuned.classify.signature.with_instructions("Something new.")
    tuned.classify.demos.pop()
    return tuned


def with_another_model(tuned, path):
    tuned.set_lm(CountingStandIn().lm("stand-in/other"))
    return tuned


def behind_a_cache(tuned, path):
    tuned.save(path / "program.json")

    @functools.cache
    def loaded():
        fresh = TwoStage()
        fresh.load(path / "program.json")
        return fresh

    loaded()
    return lambda text: loaded()(text=text)


WAYS = {
    "cache": behind_a_cache,
    "deque": lambda tuned, path: functools.partial(lambda pool, text: pool[0](text=text), collections.deque([tuned])),
    "reloaded": reloaded,
    "edited": edited,
    "another model": with_another_model,
    "module": lambda tuned, path: Larger(tuned),
    "closure": lambda tuned, path: lambda text: tuned(text=text),
    "partial": lambda tuned, path: functools.partial(lambda inner, text: inner(text=text), tuned),
    "method": lambda tuned, path: Service(tuned).answer,
    "async": lambda tuned, path: dspy.asyncify(tuned),
}


@pytest.mark.parametrize("way", WAYS)
def test_lineage_follows_the_program(tuned, elsewhere, data, model, tmp_path, way):
    changed = WAYS[way](tuned, tmp_path)
    with refused(model, "was used to optimize this program"):
        elsewhere.evaluate(changed, data.train[-1:], quality)
    assert len(elsewhere.evaluate(changed, data.test, quality).summary.lineage) == 1


@pytest.mark.parametrize("role", ["student", "teacher"])
def test_lineage_passes_to_a_second_optimization(tuned, elsewhere, data, model, uri, role):
    more = elsewhere.register("more", train=tickets()[40:50], val=tickets()[50:54])
    if role == "teacher":
        second = elsewhere.optimize(bootstrap(), TwoStage(), more, teacher=tuned)
    else:
        tuned._compiled = False
        second = elsewhere.optimize(bootstrap(), tuned, more)
    third = tracking.Tracker("third", uri)
    for rows in (data.train, more.train):
        with refused(model, "was used to optimize"):
            third.evaluate(second.program, rows[-1:], quality)


def test_a_program_cannot_be_validated_on_what_it_or_its_teacher_learned(tuned, elsewhere, data, model):
    swapped = elsewhere.register("swapped", train=data.val, val=data.train)
    with refused(model, "was used to optimize"):
        elsewhere.optimize(bootstrap(), TwoStage(), swapped, teacher=tuned)


def test_retiring_a_dataset_keeps_what_programs_learned(tracker, tuned, data, model):
    tracker.retire("tickets", "a mistake")
    with refused(model, "was used to optimize"):
        tracker.evaluate(tuned, data.train, quality)
    assert tracker.evaluate(TwoStage(), data.train, quality).summary.lineage == ()


def test_folds_in_separate_experiments_are_not_refused(uri, model):
    rows = tickets()[:30]
    for fold in range(3):
        turned = rows[10 * fold :] + rows[: 10 * fold]
        tracker = tracking.Tracker(f"fold {fold}", uri)
        data = tracker.register(
            "tickets", train=sorted(turned[:20], key=rows.index), val=turned[20:25], test=turned[25:]
        )
        tuned = tracker.optimize(bootstrap(), TwoStage(), data)
        assert tracker.evaluate(tuned.program, data.test, quality).status == "FINISHED"


def test_demos_give_away_a_program_compiled_elsewhere(tracker, model, tmp_path):
    rows = tickets()[:8]
    dspy.LabeledFewShot(k=2).compile(program(), trainset=rows[:2]).save(tmp_path / "program.json")
    loaded = program()
    loaded.load(tmp_path / "program.json")
    extended = [row.copy(id=n).with_inputs("text", "id") for n, row in enumerate(rows)]
    for given in (rows, extended):
        with refused(model, r"(?s)2 of 8 rows.*one of the program's demos"):
            tracker.evaluate(loaded, given, quality)
    assert tracker.without_leaks(rows + rows[:1], loaded) == rows[2:]


def test_a_passage_shared_with_one_stage_is_no_leak(tracker, model):
    class Reader(dspy.Module):
        def __init__(self):
            super().__init__()
            self.shorten, self.answer = dspy.Predict("passage -> gist"), dspy.Predict("gist, question -> answer")

        def forward(self, passage, question):
            return self.answer(gist=self.shorten(passage=passage).gist, question=question)

    reader = Reader()
    reader.shorten.demos = [{"passage": "Rivers flow downhill.", "gist": "rivers"}]
    row = dspy.Example(passage="Rivers flow downhill.", question="Which way?").with_inputs("passage", "question")
    assert tracker.evaluate(reader, [row], passes).score == 1


def test_an_opaque_callable_has_unknown_lineage(tracker, data, client):
    result = tracker.evaluate(lambda text: dspy.Prediction(intent="login"), data.test, quality)
    assert client.get_run(result.run_id).data.tags["tracking.lineage"] == "unknown"
    assert "Lineage unknown" in str(result)


def test_rows_that_selected_a_program_are_marked_and_cannot_test_it(tracker, elsewhere, data, model):
    optimizer = dspy.BootstrapFewShotWithRandomSearch(metric=quality, num_candidate_programs=1)
    tuned = tracker.optimize(optimizer, program(), data, restrict=[-2, 0])
    again = tracker.evaluate(tuned.program, data.val, quality)
    assert tuned.is_selection_score and again.is_selection_score
    assert "(selection)" in str(again) and "(selection)" in str(tracker.runs(limit=1))
    assert not tracker.evaluate(tuned.program, data.test, quality).is_selection_score
    assert not tracker.evaluate(program(), data.val, quality).is_selection_score
    reused = elsewhere.register("reused", test=data.val)
    with refused(model, "helped to select this program"):
        elsewhere.evaluate(tuned.program, reused.test, quality)
    assert elsewhere.evaluate(program(), reused.test, quality).status == "FINISHED"


def test_a_program_that_loads_as_it_runs_has_an_unknown_lineage(tuned, elsewhere, data, tmp_path):
    class Loading(TwoStage):
        def forward(self, text):
            inner = TwoStage()
            inner.load(tmp_path / "program.json")
            return inner(text=text)

    tuned.save(tmp_path / "program.json")
    assert elsewhere.evaluate(Loading(), data.test, quality).summary.lineage is None
    assert elsewhere.evaluate(TwoStage(), data.test, quality).summary.lineage == ()


def test_demos_that_are_passed_at_the_call_are_seen(tracker, model):
    class Shots(dspy.Module):
        def __init__(self, shots):
            super().__init__()
            self.classify, self.shots = program(), shots

        def forward(self, text):
            return self.classify(text=text, demos=self.shots)

    rows = tickets()
    with refused(model, "1 of 3 rows.*\n.*one of the program's demos"):
        tracker.evaluate(Shots(rows[:4]), rows[3:6], quality)
    assert len(tracker.evaluate(Shots(rows[:4]), rows[4:6], quality).rows) == 2


@pytest.mark.parametrize(
    "make",
    [
        lambda n: dspy.Image(f"data:image/png;base64,AAA{n}"),
        lambda n: [dspy.Image(f"data:image/png;base64,AAA{n}")],
        lambda n: datetime.datetime(2024, 1, n),
    ],
    ids=["image", "images", "date"],
)
def test_typed_demos_are_seen_after_an_untracked_save_and_load(tracker, tmp_path, make):
    rows = [dspy.Example(shown=make(n), answer="a").with_inputs("shown") for n in (1, 2, 3)]
    compiled = dspy.LabeledFewShot().compile(dspy.Predict("shown -> answer"), trainset=rows[:2])
    compiled.save(tmp_path / "program.json")
    loaded = dspy.Predict("shown -> answer")
    loaded.load(tmp_path / "program.json")
    assert tracker.without_leaks(rows, loaded) == tracker.without_leaks(rows, compiled) == rows[2:]
