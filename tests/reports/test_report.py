import html
import json
import re

import dspy
import pytest

import tracking
from tests.answers import Answering, lenient, questions, run, strict
from tests.tickets import program, quality
from tracking.reports import workflow


@pytest.fixture(autouse=True)
def in_a_temporary_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def text_of(report):
    page = re.sub(r"<(style|script)>.*?</\1>", "", report.path.read_text("utf-8"), flags=re.S)
    return " ".join(html.unescape(re.sub("<[^>]+>", " ", page)).split())


def plot(report, title):
    return re.search(f"<figure><h2>{title}.*?</figure>", report.path.read_text("utf-8"), re.S)[0]


def search_demos(tracker, data):
    optimizer = dspy.BootstrapFewShotWithRandomSearch(metric=quality, num_candidate_programs=1, num_threads=1)
    return tracker.optimize(optimizer, program(), data)


def test_it_leads_with_the_verdict_against_the_earlier_run(tracker):
    before, after = run(tracker, range(10), name="old"), run(tracker, range(2, 35), name="new")
    report = tracker.report()
    assert (report.run_id, report.against, report.verdict) == (after.run_id, before.run_id, "better")
    assert "scores 0.825" in report.lead and "+0.575" in report.lead and "“old”, at 0.250" in report.lead
    text = text_of(report)
    assert text.index(report.lead) < text.index("Score and axes") < text.index("broken (2) fixed (25)")


def test_a_baseline_is_preferred_and_against_overrides_it(tracker):
    tracker.set_baseline("production", pinned := run(tracker, range(38)))
    other, latest = run(tracker, range(5)), run(tracker, range(20))
    report = tracker.report()
    assert (report.against, report.verdict) == (pinned.run_id, "worse") and "“production”" in report.lead
    assert tracker.report(latest, against=other).verdict == "better"
    assert tracker.report("production").run_id == pinned.run_id


def test_another_metric_version_gives_no_verdict_and_no_shared_plot(tracker):
    before, after = run(tracker, range(10)), run(tracker, range(30), lenient)
    report = tracker.report(after, against=before)
    assert report.verdict == "incomparable" and "Different metric versions" in report.warnings[0]
    assert "+0.500" not in text_of(report) and "lower()" in text_of(report)
    assert "0.250" not in plot(report, "Score and axes")


def test_the_line_of_baselines_breaks_at_a_metric_revision(tracker):
    for right, metric in ((10, strict), (15, strict), (20, lenient), (25, lenient)):
        tracker.set_baseline("production", run(tracker, range(right), metric))
    with pytest.warns(tracking.MetricVersionWarning):
        report = tracker.report()
    figure = plot(report, "Baseline production")
    assert [line.count("L") for line in re.findall('class="line" d="([^"]*)"', figure)] == [1, 1]
    assert figure.count('class="break"') == 1 and "metric 2+" in figure
    assert "span the metric versions" in report.warnings[0]


def test_an_optimization_is_untested_until_its_program_has_a_test_result(tracker, data, model):
    before, tuned = tracker.evaluate(program(), data.test, quality), search_demos(tracker, data)
    report = tracker.report()
    assert (report.headline, report.against) == ("Not yet tested", tuned.trials[0].run_id)
    assert "selection score" in report.warnings[0] and "the starting prompt" in report.lead
    assert plot(report, "Progress over trials").count("<title>trial-") == len(tuned.trials)
    assert "tokens per row" in plot(report, "Score against cost")

    after = tracker.evaluate(tuned.program, data.test, quality)
    for report in (tracker.report(tuned), tracker.report(after)):
        assert (report.run_id, report.against) == (after.run_id, before.run_id)
        assert "Progress over trials" in text_of(report) and "+demo:" in text_of(report)


def test_a_search_is_reported_with_its_winners_test_result(tracker, data, model):
    def build(trial):
        return dspy.LabeledFewShot(k=trial.suggest_int("k", 1, 16)).compile(program(), trainset=data.train)

    search = tracker.search(build, data, quality, n_trials=3)
    with dspy.context(lm=model.lm("stand-in/another")):
        tracker.evaluate(search.program, data.test, quality)
    assert tracker.report(search).headline == "Not yet tested"
    tested = tracker.evaluate(search.program, data.test, quality)
    report = tracker.report(search)
    assert report.run_id == tested.run_id and "Optuna ran 3 trials" in text_of(report)


def test_a_score_on_training_rows_says_so_in_the_headline(tracker, data, model):
    with tracker.allow_train("a diagnosis"):
        tracker.evaluate(program(), data.train, quality)
    assert tracker.report().headline.endswith("(train)")


def test_each_optimization_logs_a_small_report(tracker, data, model, client, tmp_path):
    tuned = search_demos(tracker, data)
    client.download_artifacts(tuned.run_id, "report.html", tmp_path)
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "<h1>Not yet tested" in page and "Progress over trials" in page and len(page) < 50_000


def test_a_fault_in_the_report_does_not_cost_the_optimization(tracker, data, model, monkeypatch):
    monkeypatch.setattr(workflow, "render", lambda page: 1 / 0)
    with pytest.warns(tracking.TrackingWarning, match="without its report.*ZeroDivisionError"):
        tuned = tracker.optimize(dspy.LabeledFewShot(), program(), data, metric=quality)
    assert tracker.result(tuned.run_id).status == "FINISHED"


def test_a_run_without_a_score_is_reported_as_such(tracker):
    with pytest.raises(tracking.IncompleteEvaluationError):
        run(tracker, metric=lambda gold, pred: None if gold.number == 3 else True)
    report = tracker.report()
    assert report.headline == "No score" and any("1 of 40 rows went unscored" in text for text in report.warnings)


def test_an_axis_on_another_scale_gets_its_own_plot(tracker):
    @tracking.metric(axes={"words": {"higher_is_better": False}})
    def wordy(gold, pred):
        return {"score": 1.0, "words": 100 + gold.number}

    run(tracker, metric=wordy)
    report = tracker.report()
    assert "words" not in plot(report, "Score and axes") and "119.500" in plot(report, "words ↓")


@pytest.mark.parametrize("score", [0.0, 1.0, -3.0, 1e-9, 0.1 + 0.2, 1e12])
def test_any_constant_score_can_be_plotted(tracker, score):
    run(tracker, metric=lambda gold, pred: score, rows=questions(1))
    assert 'class="dot"' in tracker.report().path.read_text("utf-8")


def test_the_audit_marks_the_text_that_two_rows_share(tracker):
    shared = "My parcel was due on Tuesday at the north depot and it has still not come to the house, order"
    rows = [[{"number": f"{shared} {number}", "answer": "late"}] for number in (17, 29)]
    data = tracker.register("parcels", train=rows[0], test=rows[1], inputs=["number"])
    tracker.evaluate(Answering(), data.test, strict)
    report = tracker.report()
    assert all(f"<mark>{shared} </mark>{number}" in report.path.read_text("utf-8") for number in (17, 29))
    assert any(text.startswith("Audit of parcels") for text in report.warnings)


def test_rows_beyond_the_room_are_counted_and_broken_ones_are_kept(tracker, monkeypatch):
    monkeypatch.setattr(workflow, "_ROOM", 3000)
    run(tracker, [39]), run(tracker, range(39))
    report = tracker.report()
    page = report.path.read_text("utf-8")
    shown = page.count('<tr class="fixed">')
    assert 0 < shown < 39 and page.count('<tr class="broken">') == 1
    assert f"small: {39 - shown} rows" in page


@pytest.mark.parametrize("padding", [0, 380])
def test_a_secret_is_withheld_before_it_is_cut_or_escaped(tracker, monkeypatch, padding):
    secret = "k3y-0123456789&abcdefghijklmnopqrstuvwxyz"
    monkeypatch.setenv("SERVICE_API_KEY", secret)
    result = run(tracker, metric=lambda gold, pred: {"score": 0, "feedback": "x" * padding + secret})
    text = text_of(tracker.report(result))
    assert "[secret withheld" in text and "k3y-" not in text


def test_the_command_writes_the_file_and_prints_the_verdict(tracker, cli, tmp_path):
    before, after = run(tracker, range(5)), run(tracker, range(35))
    done = cli("report", after.run_id[:8], "--against", before.run_id[:8], "-o", "out.html", "--json")
    assert json.loads(done.stdout)["verdict"] == "better" and (tmp_path / "out.html").stat().st_size
    assert cli("report").stdout.startswith("Better\n")


def test_bad_input_is_named(tracker, cli):
    assert "no finished run" in cli("report").stderr
    run(tracker)
    for arguments, message in [
        (["-o", "mlflow.db"], "goes in a .html file"),
        (["-o", "missing/report.html"], "folder that exists"),
        (["--against", "prod"], "no run or baseline 'prod'"),
    ]:
        done = cli("report", *arguments)
        assert done.exit_code == 2 and message in done.stderr


def test_markup_stays_text_in_the_terminal(tracker, cli, marked_up):
    *_, after = marked_up(tracker)
    for output in (cli("report").output, cli("show", after.run_id, "--rows", "all").output):
        assert '<img src="x.png"' in output and "\x1b" not in output
    assert "\\x1b[31m" in output
