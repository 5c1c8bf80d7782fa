"""Secrets are planted wherever users put them, and then every stored byte is searched."""

import dataclasses
import gzip

import dspy
import pydantic
import pytest

import tracking
from tests.servers import free_port
from tests.store.conftest import proxy, server  # noqa: F401
from tests.tickets import CountingStandIn, exact, program, tickets
from tracking.core import secrets
from tracking.core.secrets import REDACTED, WITHHELD, redactor, scrub

MARK = "pl4nted"


def planted(place):
    return f"{MARK}-{place}-0123"


@pytest.fixture(autouse=True)
def nothing_remembered(monkeypatch):
    monkeypatch.setattr(secrets, "_known", set())


def leaks(*folders):
    """The text around each planted secret, by file."""
    files = [path for folder in folders for path in folder.rglob("*") if path.is_file()]
    assert files
    found = {}
    for path in files:
        content = path.read_bytes()
        content = gzip.decompress(content) if path.suffix == ".gz" else content
        if parts := content.split(f"{MARK}-".encode())[1:]:
            found[path.name] = {part[:20] for part in parts}
    return found


class Client:
    def __init__(self, place):
        self.region, self._token, self.headers = (
            "north",
            planted(f"{place}-token"),
            {"X-Team": planted(f"{place}-header")},
        )


@dataclasses.dataclass
class Source:
    api_key: str


class Login(pydantic.BaseModel):
    word: pydantic.SecretStr


class Careless(dspy.Module):
    """Holds secrets, returns them and raises them."""

    def __init__(self):
        super().__init__()
        self.classify, self.api_key, self.client = program(), planted("attribute"), Client("module")
        self.classify.config["extra_headers"] = {"Authorization": f"Bearer {planted('config')}"}

    def forward(self, text):
        if len(text) % 4 == 0:
            raise ValueError(
                f"{self.api_key} fails at https://me:{planted('error-url')}@example.test/?key={planted('q')}"
            )
        login = Login(word=planted("secret-str"))
        extras = {"client": Client("prediction"), "source": Source(planted("dataclass")), "login": login}
        return dspy.Prediction(intent="refund", reply=f"I was sent {planted('environment')}.", **extras)


def careless_metric():
    api_key, client = planted("closure"), Client("metric")

    def metric(gold, pred, trace=None, token=planted("default")):  # noqa: B008
        feedback = f"Asked with {api_key}, {token} and {client.headers}."
        return {"score": float(pred.intent == gold.intent), "feedback": feedback}

    return tracking.metric(version="1")(metric)


def careless_model(place):
    """It is never called."""
    return dspy.LM(
        "openai/unused",
        api_key=planted(f"{place}-key"),
        api_base=f"http://me:{planted(f'{place}-base')}@127.0.0.1:9/v1",
        extra_headers={"X-Tenant": planted(f"{place}-header")},
        aws_secret_access_key=planted(f"{place}-aws"),
    )


def work(tracker, monkeypatch, before_the_last=lambda: None):
    monkeypatch.setenv("SERVICE_API_KEY", planted("environment"))
    rows, metric = tickets(), careless_metric()
    data = tracker.register("tickets", train=rows[:8], val=rows[8:16], test=rows[16:24])
    own = Careless()
    own.set_lm(careless_model("own"))
    with dspy.context(lm=careless_model("global")):
        result = tracker.evaluate(own, data.test, metric)
        assert 0 < result.summary.counts.program_errors < 8
        with tracker.allow_train(f"Checking {planted('environment')}"):
            tracker.evaluate(Careless(), data.train, metric)
        tracker.set_baseline("first", result)
        optimizer = dspy.BootstrapFewShotWithRandomSearch(
            metric, num_candidate_programs=1, teacher_settings={"lm": careless_model("teacher")}, max_errors=100
        )
        before_the_last()
        tracker.optimize(optimizer, Careless(), data)
    return result


def test_no_planted_secret_is_in_the_store_or_a_report(tracker, tmp_path, monkeypatch):
    result = work(tracker, monkeypatch)
    tracker.report(result, path=tmp_path / "report.html")
    assert (tmp_path / "report.html").exists()
    assert leaks(tmp_path) == {}


def test_no_planted_secret_is_in_the_outbox_or_on_the_server(server, proxy, tmp_path, monkeypatch):  # noqa: F811
    tracker = tracking.Tracker("careless", proxy.uri.replace("://", f"://me:{planted('store')}@"))

    def refuse_writes():
        proxy.fault = lambda method, path: None if method == "GET" else 503

    with pytest.warns(tracking.TrackingWarning, match="nothing is lost") as told:
        work(tracker, monkeypatch, refuse_writes)
    assert MARK not in str([str(warning.message) for warning in told])
    assert {path.suffix for path in tmp_path.rglob("*")} >= {".letter", ".journal", ".json"}
    assert leaks(tmp_path) == {}
    proxy.up()
    assert tracker.experiment.writer.sync().problems == []
    assert leaks(tmp_path, server.folder) == {}


def test_no_secret_is_in_the_journals_of_rows_and_calls(tracker, data, tmp_path, monkeypatch):
    monkeypatch.setenv("SERVICE_TOKEN", planted("environment"))
    seen = {}

    class Echo(CountingStandIn):
        def answer(self, prompt, name):
            seen.update({path.suffix: path.read_text() for path in tmp_path.rglob("*") if path.suffix in suffixes})
            return planted("environment")

    suffixes = (".journal", ".calls")
    with dspy.context(lm=Echo().lm(), num_threads=1):
        tracker.optimize(dspy.BootstrapFewShot(lambda *_: True), dspy.Predict("text -> intent"), data)
        tracker.evaluate(dspy.Predict("text -> intent"), data.test, exact)
    assert [(WITHHELD in seen[suffix], MARK in seen[suffix]) for suffix in suffixes] == [(True, False)] * 2
    assert leaks(tmp_path) == {}


def test_no_secret_of_a_yaml_file_is_stored_or_printed(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("FIRST", planted("yaml"))
    monkeypatch.setenv("SECOND", f"http://me:{planted('yaml-base')}@127.0.0.1:{free_port()}/v1")
    monkeypatch.setenv("THIRD", planted("yaml-header"))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rows.csv").write_text("text,intent\nhello,greet\n")
    (tmp_path / "job.yaml").write_text("""
        experiment: careless
        data: {test: rows.csv, inputs: [text]}
        model:
          name: openai/unused
          api_key_env: FIRST
          settings: {api_base: {env: SECOND}, extra_headers: {X-Tenant: {env: THIRD}}, num_retries: 0, cache: false}
        program: {signature: text -> intent}
        metric: tests.tickets:exact
    """)
    done = cli("run", "job.yaml")
    assert "went unscored" in done.output
    assert MARK not in done.output
    assert leaks(tmp_path / "store") == {}


def test_data_that_only_looks_like_a_secret_is_stored_as_it_is(tracker, monkeypatch):
    monkeypatch.setenv("POSTGRES_PASSWORD", "postgres")
    monkeypatch.setenv("SORT_KEY", "card_arrival")
    answer = {"password": "open-sesame-42", "token": "postgres card_arrival sk-0123456789abcdef0123"}
    row = dspy.Example(form=answer).with_inputs("form")
    result = tracker.evaluate(lambda form: dspy.Prediction(found=form), [row], lambda gold, pred: True)
    assert tracker.result(result.run_id).rows[0].prediction.found == answer


def test_a_secret_is_found_in_its_json_spelling():
    secrets.remember('gr"ün-0123456')
    assert (
        redactor()(b'["gr\\"\\u00fcn-0123456", "gr\\"\xc3\xbcn-0123456"]').decode() == f'["{WITHHELD}", "{WITHHELD}"]'
    )
    assert scrub('It was gr"ün-0123456.') == f"It was {REDACTED}."
