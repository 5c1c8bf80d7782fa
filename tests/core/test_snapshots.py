import enum

import dspy
import pydantic

from tests.tickets import program
from tracking.core.snapshots import restore, snapshot


def hash_with(labels="a b", description="The label.", count=int):
    label = enum.Enum("Label", labels)

    class Item(pydantic.BaseModel):
        kinds: list[label] = pydantic.Field(description=description)
        size: count
        parts: "list[Item]"

    return snapshot(dspy.Predict(dspy.Signature("text -> found").with_updated_fields("found", type_=list[Item]))).hash


def test_the_hash_covers_what_a_type_stands_for():
    changed = [hash_with(labels="a b c"), hash_with(description="Its kind."), hash_with(count=float)]
    assert len({hash_with(), hash_with(), *changed}) == 4


def test_a_restored_program_behaves_as_the_one_whose_signature_was_a_class():
    record = snapshot(program())
    assert record.behaviour and snapshot(restore(record, program())).behaviour == record.behaviour
