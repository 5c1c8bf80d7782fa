"""DSPy's part: whose model a judge uses, adapters and bookkeeping."""

import dspy
import pytest

from tracking.core.fingerprint import fingerprint, is_bookkeeping

JUDGE = "J = dspy.Predict('a -> b'); L = dspy.LM('openai/judge')\n"
PINNED = "def m(g, p):\n  with dspy.context(lm=L):\n    "
BORROWS = {
    "no judge": (False, "def m(g, p): return dspy.Prediction(score=1)"),
    "global judge": (True, JUDGE + "def m(g, p): return J(a=p)"),
    "own model": (False, JUDGE + "J.lm = L\ndef m(g, p): return J(a=p)"),
    "model in the call": (False, JUDGE + "def m(g, p): return J(a=p, lm=L)"),
    "no model in the call": (True, JUDGE + "def m(g, p): return J(a=p, lm=None)"),
    "model given to a helper": (True, JUDGE + "def f(p, lm): return J(a=p)\ndef m(g, p): return f(p, lm=L)"),
    "one of two given a model": (
        True,
        JUDGE + "def m(g, p):\n  j = dspy.Predict('a -> b'); k = dspy.Predict('a -> b')\n  j.set_lm(L)\n  k(a=p)",
    ),
    "context": (False, JUDGE + PINNED + "return J(a=p)"),
    "context around a helper": (False, JUDGE + "def f(p): return [J(a=x) for x in p]\n" + PINNED + "return f(p)"),
    "context around a handler": (False, JUDGE + PINNED + "try: J(a=p)\n    except Exception: J(a=g)"),
    "also outside the context": (True, JUDGE + PINNED + "J(a=p)\n  return J(a=g)"),
    "context without a model": (True, JUDGE + "def m(g, p):\n  with dspy.context(trace=[]): return J(a=p)"),
    "built in the body": (True, "def m(g, p): return dspy.ChainOfThought('a -> b')(a=p)"),
    "imported in the body": (True, "def m(g, p):\n  from dspy.evaluate import SemanticF1\n  return SemanticF1()(g, p)"),
    "built in the context": (False, JUDGE + PINNED + "return dspy.Predict('a -> b')(a=p)"),
    "built before the context": (
        False,
        JUDGE + "def m(g, p):\n  j = dspy.Predict('a -> b')\n  with dspy.context(lm=L): return j(a=p)",
    ),
    "built and given a model": (False, JUDGE + "def m(g, p):\n  j = dspy.Predict('a -> b')\n  j.set_lm(L)\n  j(a=p)"),
    "own module built in the body": (
        True,
        "class P(dspy.Module):\n  def __init__(self): self.p = dspy.Predict('a -> b')\ndef m(g, p): return P()(p)",
    ),
    "own module with a context": (
        False,
        JUDGE + "class P(dspy.Module):\n  def __init__(self): self.p = dspy.Predict('a -> b')\n"
        "  def forward(self, g, p):\n    with dspy.context(lm=L): return self.p(a=p)\nm = P()",
    ),
    "global model called directly": (True, "def m(g, p): return dspy.settings.lm(p)"),
    "library judge": (True, "m = dspy.evaluate.SemanticF1()"),
    "pinned library judge": (False, JUDGE + "m = dspy.evaluate.SemanticF1(); m.set_lm(L)"),
}


@pytest.mark.parametrize("case", BORROWS)
def test_the_global_model_counts_only_when_it_is_borrowed(build, case):
    borrows, text = BORROWS[case]
    metric, found = build(text), []
    for name in ("openai/a", "openai/b"):
        with dspy.context(lm=dspy.LM(name)):
            found.append(fingerprint(metric))
    assert found[0].borrows_model == borrows
    assert (found[0].digest != found[1].digest) == borrows
    assert not found[0].unknown


class Program(dspy.Module):
    def __init__(self):
        self.classify = dspy.ChainOfThought("text -> label")

    def forward(self, text):
        return self.classify(text=text)


def test_a_copy_with_bookkeeping_is_the_same_program():
    program = Program()
    copy = program.deepcopy()
    copy.forward = copy.forward
    copy.score, copy._compiled, copy._tracking_lineage = 0.5, True, {"rows": ["a"]}
    copy.candidate_programs, copy.trial_logs = [program], {1: {"program": program}}
    copy.classify.predict.traces, copy.history = [1], [{"cost": 1}]
    assert fingerprint(copy) == fingerprint(program) == fingerprint(Program())


def test_the_adapter_counts_for_a_program():
    digests = set()
    for adapter in (None, dspy.JSONAdapter(), dspy.ChatAdapter(), dspy.ChatAdapter(use_json_adapter_fallback=False)):
        with dspy.context(adapter=adapter):
            digests.add(fingerprint(Program()).digest)
    assert len(digests) == 4


def test_bookkeeping_is_never_a_sub_module():
    assert is_bookkeeping("score", 0.5)
    assert is_bookkeeping("candidate_programs", [Program()])
    assert not is_bookkeeping("score", Program())
    assert not is_bookkeeping("stage", [Program()])
    assert not is_bookkeeping("limit", 3)
