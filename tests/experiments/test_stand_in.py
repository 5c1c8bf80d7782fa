import csv
import enum
import json
from pathlib import Path
from typing import Literal

import dspy
import pydantic
import pytest
from dspy.teleprompt.simba_utils import OfferFeedback

from experiments.quickstart.stand_in import StandIn

EXPERIMENTS = Path(__file__).parents[2] / "experiments"


class Colour(enum.Enum):
    RED = "red"
    BLUE = "blue"


class Box(pydantic.BaseModel):
    size: int
    colour: Colour


@pytest.fixture
def stand_in():
    model = dspy.LM("stand-in/nearest-demo", engine=StandIn(), cache=False)
    with dspy.context(lm=model):
        yield model


@pytest.fixture
def tickets():
    with (EXPERIMENTS / "quickstart" / "tickets.csv").open() as file:
        return [dspy.Example(**row).with_inputs("text") for row in csv.DictReader(file)]


@pytest.mark.parametrize("adapter", [None, dspy.JSONAdapter()], ids=["default", "json"])
@pytest.mark.parametrize(
    ("kind", "first", "second"),
    [
        (str, "a", "b"),
        (Literal["a", "b c"], "a", "b c"),
        (Colour, Colour.RED, Colour.BLUE),
        (int, 1, 2),
        (float, 0.5, 1.5),
        (bool, False, True),
        (list[str], ["a"], ["b", "c"]),
        (dict[str, int], {"a": 1}, {"b": 2}),
        (Box, Box(size=1, colour=Colour.RED), Box(size=2, colour=Colour.BLUE)),
    ],
)
def test_the_stand_in_answers_any_type_from_the_nearest_demo(stand_in, adapter, kind, first, second):
    program = dspy.ChainOfThought(dspy.Signature({"text": dspy.InputField(), "out": (kind, dspy.OutputField())}))
    with dspy.context(adapter=adapter):
        pydantic.TypeAdapter(kind).validate_python(program(text="no demos yet").out, strict=True)
        program.predict.demos = [{"text": "parcel late", "out": first}, {"text": "password lost", "out": second}]
        assert [program(text=text).out for text in ("late parcels", "my password")] == [first, second]
    assert stand_in.history[-1]["usage"]["total_tokens"] > 0


def test_the_stand_ins_advice_to_simba_changes_its_answer(stand_in):
    inputs = dict.fromkeys(OfferFeedback.input_fields, "") | {
        "program_inputs": json.dumps({"text": "parcel overdue"}),
        "oracle_metadata": json.dumps({"intent": "b"}),
        "module_names": ["self"],
        "worse_reward_value": 0.0,
        "better_reward_value": 1.0,
    }
    advice = dspy.Predict(OfferFeedback)(**inputs).module_advice["self"]
    signature = dspy.Signature("text -> intent: Literal['a', 'b']")
    answers = [dspy.Predict(signature.with_instructions(text))(text="overdue").intent for text in ("Sort.", advice)]
    assert answers == ["a", "b"]


def test_gepa_accepts_some_of_the_stand_ins_proposals_and_rejects_others(stand_in, tickets):
    seen = []

    class Watch:
        def on_candidate_accepted(self, event):
            seen.append("accepted")

        def on_candidate_rejected(self, event):
            seen.append("rejected")

    def exact(gold, pred, trace=None, pred_name=None, pred_trace=None):
        return float(gold.intent == pred.intent)

    program = dspy.Predict(f"text -> intent: Literal{sorted({row.intent for row in tickets})}")
    gepa = dspy.GEPA(exact, max_metric_calls=150, reflection_lm=stand_in, gepa_kwargs={"callbacks": [Watch()]})
    gepa.compile(program, trainset=tickets[:60], valset=tickets[60:70])
    assert set(seen) == {"accepted", "rejected"}
