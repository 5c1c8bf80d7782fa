"""A program with typed outputs, and a metric that notices when a type is lost."""

import enum

import dspy
import pydantic

import tracking


class Mood(enum.Enum):
    GLAD = "glad"
    SAD = "sad"


class Span(pydantic.BaseModel):
    words: tuple[str, ...]
    mood: Mood


class Reader(dspy.Module):
    def __init__(self):
        super().__init__()
        self.classify = dspy.Predict("text -> intent")

    def forward(self, text):
        mood = Mood.GLAD if len(text) % 2 else Mood.SAD
        spans = [Span(words=tuple(text.split()[:count]), mood=mood) for count in range(len(text) % 4)]
        return dspy.Prediction(intent=self.classify(text=text).intent, mood=mood, spans=spans, seen={len(text) % 3})


@tracking.metric(version="1")
def typed(gold, pred):
    return {
        "mood": pred.mood is gold.mood,
        "spans": sum(isinstance(span, Span) and type(span.words) is tuple for span in pred.spans) / 3,
        "seen": pred.seen == {0},
        "inputs": list(gold.inputs().keys()) == ["text"],
        "tokens": min(1, tracking.measurement_of(pred).tokens / 997),
    }
