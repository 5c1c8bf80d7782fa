"""MLflow's own UI, in a browser, on a moved copy of the example. The saved views' formats are MLflow's to change."""

import hashlib
import re
import shutil
import signal
import socket
import subprocess
import sys
from types import SimpleNamespace

import pytest

import tracking
from tests.tickets import ROOT
from tracking.store import links

expect = pytest.importorskip("playwright.sync_api", reason="playwright is not installed").expect
PATIENCE = 90_000


def contents(folder):
    return {path: path.is_file() and hashlib.sha256(path.read_bytes()).digest() for path in folder.rglob("*")}


@pytest.fixture(scope="module")
def served(browser, tmp_path_factory):
    """`tracking ui --example`, with the links that it printed. Stopped, it must leave no server and no change."""
    clone = tmp_path_factory.mktemp("a clone")
    shutil.copytree(ROOT / "mlruns_example", clone / "mlruns_example")
    before = contents(clone)
    command = [sys.executable, "-m", "tracking", "ui", "--example", "--no-browser", "-e", "tickets-stand-in"]
    with subprocess.Popen(command, cwd=clone, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline() == "tickets-stand-in\n"
            lines = [process.stdout.readline().strip() for _ in range(8)]
            pages = {title.partition(":")[0]: page for title, page in zip(lines[::2], lines[1::2], strict=True)}
            address = pages["Trials"].partition("/#")[0]
            yield SimpleNamespace(pages=pages, address=address, tracker=tracking.Tracker("tickets-stand-in", address))
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 0 and contents(clone) == before
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", int(address.rpartition(":")[2])))


@pytest.fixture
def page(browser, served):
    page = browser.new_page(viewport={"width": 3000, "height": 1600})
    page.set_default_timeout(PATIENCE)
    expect.set_options(timeout=PATIENCE)
    page.route(lambda url: not url.startswith((served.address, "blob:")), lambda route: route.abort())
    yield page
    page.close()


def column(page, name):
    """A column's texts, from the top. A name's cell starts with the run's colour."""
    cells = page.locator(f'.ag-cell[col-id$=".`{name}`"]')
    cells.first.wait_for()
    place = "cell => [+cell.closest('.ag-row').getAttribute('row-index'), cell.innerText.replace(/^#.*\\n/, '')]"
    return [text for _, text in sorted(cells.evaluate_all(f"cells => cells.map({place})"))]


def optimization(served, name):
    return next(run for run in served.tracker.runs("optimization") if run.name == name)


def test_the_first_page_ranks_trials_with_their_evidence(page, served):
    assert served.address.startswith("http://127.0.0.1:") and next(iter(served.pages)) == "Trials"
    page.goto(served.pages["Trials"])
    expect(page.get_by_role("columnheader", name="axis/intent").first).to_be_visible()
    scores = [float(text) for text in column(page, "score") if text != "-"]
    best = max(run.score for run in served.tracker.runs("trial") if run.coverage == "full")
    assert len(scores) > 10 and scores == sorted(scores, reverse=True) and scores[0] == best
    assert all(text.startswith("tickets") for text in column(page, "Dataset"))
    assert set(column(page, "tracking.split")) == {"val"} and len(set(column(page, "metric.version"))) == 1
    assert {text.split()[0] for text in column(page, "tracking.optimization")} >= {"MIPROv2", "Optuna"}


def test_trials_nest_under_their_optimization(page, served):
    page.goto(served.pages["All runs, nested"])
    parent = page.locator(".ag-row", has=page.get_by_role("link", name="MIPROv2"))
    expect(parent).to_be_visible()
    assert not any(name.startswith("trial-") for name in column(page, "Run Name"))
    parent.locator(".ag-cell button").first.click()
    expect(page.get_by_role("link", name="trial-0003")).to_have_count(1)
    names = column(page, "Run Name")
    trials = served.tracker.runs(parent=optimization(served, "MIPROv2").run_id)
    at = names.index("MIPROv2") + 1
    assert names[at : at + len(trials)] == [trial.name for trial in trials]


def test_the_baseline_has_its_view_and_its_badge(page, served):
    page.goto(served.pages["Baselines"])
    assert column(page, "tracking.baseline") == ["production"]
    page.goto(f"{served.address}/#/experiments/{served.tracker.experiment.id}/evaluation-runs")
    expect(page.get_by_role("row").filter(has_text="starting program")).to_contain_text(re.compile("baseline", re.I))


def test_the_logged_report_opens_as_an_artifact(page, served):
    run = optimization(served, "MIPROv2")
    page.goto(f"{served.address}/#/experiments/{served.tracker.experiment.id}/runs/{run.run_id}/artifacts/report.html")
    report = page.frame_locator("iframe")
    expect(report.locator("h1")).to_have_text("Not yet tested")
    expect(report.locator("output")).to_contain_text("shown")


def test_three_trials_compare_in_parallel_coordinates(page, served):
    page.goto(served.pages["Trials"])
    for number in (2, 3, 4):
        page.locator(f'.ag-row[row-index="{number}"] .ag-checkbox-input').first.check()
    page.get_by_role("button", name="Compare", exact=True).click()
    expect(page.get_by_text("Comparing 3 Runs")).to_be_visible()
    expect(page.locator(".parcoords .axis-title", has_text="score")).to_have_count(1)


def test_rows_line_up_across_runs(page, served):
    page.goto(served.pages["Test results"] + "&compareRunsMode=ARTIFACT")
    page.get_by_role("combobox").filter(has_text="Compare").click()
    page.get_by_role("option", name="prediction", exact=True).click()
    results = [served.tracker.result(run.run_id) for run in served.tracker.runs("evaluation")]
    first = results[0].rows[0].id
    answers = [row.prediction.intent for result in results for row in result.rows if row.id == first]
    line = page.locator('.ag-center-cols-container .ag-row[row-index="0"]', has_text="intent")
    expect(line).to_contain_text(re.compile(".*".join(answers), re.S))
    assert len(answers) == 2


def test_markup_stays_text_in_a_description(page, served, marked_up, markup):
    tracker = tracking.Tracker("markup", served.address)
    _, tuned, _ = marked_up(tracker)
    page.goto(links.where_to_see(tracker.experiment, tuned.run_id).removeprefix("See it at "))
    description = page.locator("p", has_text="Metric: ").locator("..")
    expect(description).to_contain_text(markup.replace("\x1b", "\\x1b"))
    expect(description.locator("pre")).to_contain_text("</script></pre><script>document.title=1</script> **bold**")
    assert description.locator("img, a[href*='x.html'], a[href*='name'], strong, script").count() == 0
