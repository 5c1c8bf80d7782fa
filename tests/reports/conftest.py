import shutil

import dspy
import pytest

import tracking

MARKUP = (
    '<img src="x.png" onerror="document.title=1"> </script></pre><script>document.title=1</script> '
    "**bold** [link](x.html) ![image](x.png) `code` | &amp; $x$ @name :smile: \x1b[31m"
)


@pytest.fixture(scope="module")
def browser():
    api = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not path:
        pytest.skip("chromium is not on PATH")
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def markup():
    return MARKUP


@pytest.fixture
def marked_up():
    """Logs an optimization and two evaluations with markup in every text, and gives the three."""

    def log(tracker):
        class Echo(dspy.Module):
            def __init__(self):
                super().__init__()
                self.predict = dspy.Predict("text -> answer")

            def forward(self, text):
                return dspy.Prediction(answer=MARKUP if self.predict.demos else f"not {MARKUP}")

        @tracking.metric(name=MARKUP, version="1'")
        def metric(gold, pred):
            return {MARKUP: pred.answer == gold.answer, "feedback": MARKUP}

        rows = [{"text": f"{MARKUP} {n}", "answer": MARKUP} for n in range(12)]
        data = tracker.register(MARKUP[:60], train=rows[:2], val=rows[2:4], test=rows[4:], inputs=["text"])
        before = tracker.evaluate(Echo(), data.test, metric, name=MARKUP)
        tuned = tracker.optimize(dspy.LabeledFewShot(), Echo(), data, metric=metric)
        return before, tuned, tracker.evaluate(tuned.program, data.test, metric, name=MARKUP)

    return log
