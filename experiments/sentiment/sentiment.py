"""The program, and both versions of its metric."""

import enum

import dspy

import tracking


class Sentiment(enum.StrEnum):
    POSITIVE = "positive"
    NEGATIVE = "negative"
    NEUTRAL = "neutral"


class Classify(dspy.Signature):
    """Name the sentiment of a tweet, and say how sure you are."""

    tweet: str = dspy.InputField()
    sentiment: Sentiment = dspy.OutputField()
    confidence: float = dspy.OutputField(ge=0, le=1)


@tracking.metric(name="sentiment", version="1")
def exact(gold, pred):
    return {"label": pred.sentiment == gold.sentiment}


@tracking.metric(
    name="sentiment",
    version="2",
    weights={"label": 0.7, "confidence": 0.3},
    axes={
        "label": {"definition": "The label is right.", "threshold": 1},
        "confidence": {"definition": "1 minus the distance from the labelled confidence.", "threshold": 0.8},
    },
)
def calibrated(gold, pred):
    """A row passes when the label is right and the confidence is within 0.2."""
    return {
        "label": pred.sentiment == gold.sentiment,
        "confidence": 1 - abs(pred.confidence - gold.confidence),
        "feedback": f"The right label is {gold.sentiment}, with a confidence of {gold.confidence}.",
    }
