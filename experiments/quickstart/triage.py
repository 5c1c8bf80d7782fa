"""The program and its metric."""

from typing import Literal

import dspy

import tracking

TEAMS = {
    "refund": "billing",
    "wrong_charge": "billing",
    "cancellation": "billing",
    "late_delivery": "shipping",
    "damaged_item": "shipping",
    "login": "product",
    "bug_report": "product",
    "feature_request": "product",
}


class Triage(dspy.Signature):
    """Name the intent of a support ticket."""

    text: str = dspy.InputField()
    intent: Literal[tuple(TEAMS)] = dspy.OutputField()


@tracking.metric(version="1", weights={"intent": 0.8, "team": 0.2})
def quality(gold, pred):
    """A wrong intent earns a little if the ticket still reaches the right team."""
    return {
        "intent": pred.intent == gold.intent,
        "team": TEAMS[pred.intent] == TEAMS[gold.intent],
        "feedback": f"The right intent is {gold.intent}.",
    }
