"""Every optimizer that DSPy exports, small enough to test, with what is known of its trials apart from tracking."""

import ast
import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field

import dspy
import numpy as np
from dspy.clients.provider import Provider
from dspy.experimental import Noul, ReAnchor
from dspy.teleprompt import BootstrapFewShotWithOptuna
from dspy.utils.callback import BaseCallback

import tracking
from experiments.quickstart.triage import TEAMS
from tests.tickets import CountingStandIn, Triage, quality

# With a threshold, bootstrapping takes the rows that reach the right team.
graded = tracking.metric(quality.function, version="1", weights=quality.weights, threshold=0.2, name="graded")


def fresh():
    """InferRules edits the signature itself, so each program has one of its own."""
    return dspy.Predict(Triage.with_instructions(Triage.instructions))


class Relay(dspy.Module):
    """Two stages, neither of which sees the ticket as it was written."""

    def __init__(self):
        super().__init__()
        self.guess = dspy.Predict(Triage.delete("text").prepend("words", dspy.InputField(), str))
        self.settle = dspy.Predict(Triage.delete("text").prepend("notes", dspy.InputField(), str))

    def forward(self, text):
        guess = self.guess(words=" ".join(reversed(text.split())))
        return self.settle(notes=f"{' '.join(sorted(text.split()))} {guess.intent}")


class Billing(dspy.Signature):
    """Decide whether a ticket is for the billing team."""

    text: str = dspy.InputField()
    billing: Noul = dspy.OutputField(desc="Is it about money or a contract?")


def routed(gold, pred, trace=None):
    return pred.billing.value == (TEAMS[gold.intent] == "billing")


class Engine(CountingStandIn):
    """Also counts tokens, and gives ReAnchor probabilities that are too high."""

    def __init__(self, fail=None):
        super().__init__(fail)
        self.responses = []

    @property
    def tokens(self):
        return sum(response.usage.input_tokens + response.usage.output_tokens for response in self.responses)

    def complete(self, request):
        self.responses.append(response := super().complete(request))
        return response

    def answer(self, prompt, name):
        if name != "billing":
            return super().answer(prompt, name)
        money = re.search("money|refund|charge|cancel|invoice|return|subscri|plan|contract", prompt.inputs["text"])
        return f"<noul>{0.9 if money else 0.6}</noul>"


class Tuner(Provider):
    """A stand-in for a fine-tuning service: it trains nothing, and gives the model a new name."""

    def __init__(self):
        super().__init__()
        self.finetunable = True

    @staticmethod
    def finetune(job, model, train_data, train_data_format, train_kwargs=None):
        return f"{model}-tuned-on-{len(json.dumps(train_data))}"


def tunable():
    program = fresh()
    program.set_lm(dspy.settings.lm.engine.lm(provider=Tuner()))
    return program


class Evaluations(BaseCallback):
    """DSPy's own word on each `dspy.Evaluate`: its number of rows and its mean."""

    def __init__(self):
        self.seen = []

    def on_evaluate_end(self, call_id, outputs, exception=None):
        scores = [float(score) for *_, score in outputs.results]
        self.seen.append((len(scores), sum(scores) / len(scores)))


def letters(texts):
    return np.array([[text.count(letter) for letter in "aeiourst"] for text in texts], dtype="float32")


def first(answers):
    return answers[0]


def simba_record(program, log):
    lists = re.findall(r"(?:Scores after \d+ batches|Final trainset scores): (\[.*?\])", log)
    return [float(score) for found in lists for score in re.findall(r"\d+\.\d+", found)]


def mipro_record(program, log):
    entries = [program.trial_logs[number] for number in sorted(program.trial_logs)]
    return [entry.get("mb_score", entry.get("full_eval_score")) / 100 for entry in entries]


def random_search_record(program, log):
    return [entry["score"] / 100 for entry in sorted(program.candidate_programs, key=lambda entry: entry["seed"])]


def infer_rules_record(program, log):
    return [ast.literal_eval(score) / 100 for score in re.findall(r"Candidate \d+ with score (\d+\.\d+)", log)]


@dataclass
class Case:
    """`make(metric, threads, train)` gives the optimizer; `record(program, log)` its own list of trial scores."""

    make: Callable
    options: Callable = lambda threads: {}
    student: Callable = fresh
    metric: Callable = graded
    record: Callable | None = None
    evaluates: bool = True
    takes: tuple = ("trainset", "valset")
    choices: set = field(default_factory=set)

    def untracked(self, data, threads, metric=None, student=None):
        rows = {"trainset": list(data.train), "valset": list(data.val)}
        optimizer = self.make(metric or self.metric, threads, data.train)
        given = {name: rows[name] for name in self.takes}
        return optimizer.compile((student or self.student)(), **given, **self.options(threads))

    def tracked(self, tracker, data, threads=1, metric=None, student=None):
        metric = metric or self.metric
        optimizer = self.make(metric, threads, data.train)
        return tracker.optimize(optimizer, (student or self.student)(), data, metric, **self.options(threads))


def gepa(metric, threads=1, train=None, **options):
    defaults = {"max_metric_calls": 60, "reflection_lm": dspy.settings.lm, "track_stats": True}
    return dspy.GEPA(metric, num_threads=threads, **{**defaults, **options})


def random_search(metric, threads=1, train=None):
    return dspy.BootstrapFewShotWithRandomSearch(metric, num_candidate_programs=2, num_threads=threads)


CASES = {
    "MIPROv2": Case(
        lambda metric, threads, _: dspy.MIPROv2(metric, auto=None, num_candidates=3, num_threads=threads),
        lambda threads: {"num_trials": 4, "minibatch_size": 5, "minibatch_full_eval_steps": 2},
        record=mipro_record,
        choices={"0_predictor_instruction", "0_predictor_demos"},
    ),
    "GEPA": Case(gepa, choices={"iteration", "candidate", "parent_candidate", "decision"}),
    "SIMBA": Case(
        lambda metric, threads, _: dspy.SIMBA(
            metric=metric, bsize=6, num_candidates=2, max_steps=2, num_threads=threads
        ),
        record=simba_record,
        evaluates=False,
        takes=("trainset",),
        choices={"step", "candidate", "parent_candidate", "finalist"},
    ),
    "COPRO": Case(
        lambda metric, threads, _: dspy.COPRO(metric=metric, breadth=2, depth=2),
        lambda threads: {"eval_kwargs": {"num_threads": threads}},
        takes=("trainset",),
        choices={"depth", "predictor", "candidate"},
    ),
    "BootstrapFewShotWithRandomSearch": Case(random_search, record=random_search_record, choices={"seed"}),
    "BootstrapFewShotWithOptuna": Case(
        lambda metric, threads, _: BootstrapFewShotWithOptuna(metric, num_candidate_programs=3, num_threads=threads),
        choices={"demo_index_for_self"},
    ),
    "InferRules": Case(
        lambda metric, threads, _: dspy.InferRules(metric=metric, num_candidates=2, num_threads=threads),
        record=infer_rules_record,
        choices={"candidate"},
    ),
    "BetterTogether": Case(
        lambda metric, threads, _: dspy.BetterTogether(
            metric, p=random_search(metric, threads), w=dspy.BootstrapFinetune(metric, num_threads=threads)
        ),
        lambda threads: {"strategy": "w -> p", "seed": 0, "num_threads": threads},
        student=tunable,
        choices={"strategy", "stage", "seed"},
    ),
    "ReAnchor": Case(
        lambda metric, threads, _: ReAnchor(metric, num_threads=threads, require_cache=False),
        student=lambda: dspy.Predict(Billing),
        metric=routed,
        evaluates=False,
        choices={"billing.threshold"},
    ),
    "BootstrapFewShot": Case(lambda metric, *_: dspy.BootstrapFewShot(metric), takes=("trainset",)),
    "LabeledFewShot": Case(lambda *_: dspy.LabeledFewShot(k=6), takes=("trainset",)),
    "BootstrapFinetune": Case(
        lambda metric, threads, _: dspy.BootstrapFinetune(metric, num_threads=threads),
        student=tunable,
        takes=("trainset",),
    ),
    "KNNFewShot": Case(
        lambda metric, threads, train: dspy.KNNFewShot(3, train, dspy.Embedder(letters, caching=False)), takes=()
    ),
    "Ensemble": Case(lambda *_: dspy.Ensemble(reduce_fn=first), student=lambda: [fresh(), fresh()], takes=()),
}
