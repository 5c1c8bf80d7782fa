"""A metric is revised after its baseline was pinned: the warning, the re-score and the gate.

Usage: python walkthrough.py [MODEL]
"""

import sys
from pathlib import Path

import dspy
from sentiment import Classify, calibrated, exact
from word_counter import WordCounter

import tracking

model = dspy.LM(sys.argv[1]) if sys.argv[1:] else dspy.LM("stand-in/word-counter", engine=WordCounter(), cache=False)
tracker = tracking.Tracker("sentiment")
data = tracker.register(
    "tweets",
    rows=Path(__file__).with_name("tweets.csv"),
    inputs=["tweet"],
    types={"confidence": float},
    fractions=(0.3, 0.2, 0.5),
    stratify="sentiment",
)
program = dspy.Predict(Classify)

with dspy.context(lm=model):
    print("1. Pin a baseline under version 1 of the metric, exact match.\n")
    baseline = tracker.evaluate(program, data.test, exact, name="zero-shot")
    tracker.set_baseline("production", baseline)
    print(baseline)

    print("\n2. Confidence turns out to matter. Optimize and evaluate under version 2.\n")
    tuned = tracker.optimize(dspy.LabeledFewShot(k=16), program, data, metric=calibrated)
    candidate = tracker.evaluate(tuned.program, data.test, calibrated, name="few-shot")
    print(candidate)

print("\n3. The two scores are on different scales, so comparing them warns and gives no verdict.\n")
mismatch = tracker.compare("production", candidate)
print(mismatch)

print("\n4. Re-score the baseline's stored predictions under version 2. That calls no model.\n")
rescored = tracker.rescore(baseline, calibrated)
tracker.set_baseline("production", rescored)
comparison = tracker.compare("production", candidate)
print(comparison)

print("\n5. Now the gate can decide.\n")
gate = tracker.gate(candidate, baseline="production")
print(gate)
