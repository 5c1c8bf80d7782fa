import enum

import dspy
import pydantic

from tracking.core.snapshots import snapshot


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
