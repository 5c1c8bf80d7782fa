"""A program's record: its hash, its prompts, and a state that DSPy can load."""

import enum
import re
import typing
from collections.abc import Mapping
from typing import Any

import dspy
import pydantic

from tracking.core.errors import ConfigError
from tracking.core.fingerprint import fingerprint, is_user_code
from tracking.core.models import describe_model, plain
from tracking.core.programs import Contents, contents_of
from tracking.core.records import PredictorRecord, ProgramRecord, program_hash
from tracking.core.secrets import without_secrets
from tracking.core.values import Json, digest

# DSPy drops these from a model when it loads a program, so they can't be part of a hash that survives loading.
_ADDRESSES = ("api_base", "base_url", "model_list")


def snapshot(program: Any, contents: Contents | None = None) -> ProgramRecord:
    """The program as it stands now, under the model and adapter that are configured now."""
    contents = contents or contents_of(program)
    predictors = {path: _describe(module) for path, module in contents.parameters.items()}
    code = fingerprint(program)
    frame = {
        "structure": {path: type(module).__name__ for path, module in contents.modules.items()},
        "examples": digest([demo_fields(example) for example in contents.examples]) if contents.examples else None,
        # Without predictors to tell two programs apart, their code has to.
        "code": None if isinstance(program, dspy.Module) and predictors else code.digest,
    }
    used = [module.lm or dspy.settings.lm for module in contents.parameters.values()] or [dspy.settings.lm]
    models = [describe_model(lm) for lm in {id(lm): lm for lm in used if isinstance(lm, dspy.BaseLM)}.values()]
    return ProgramRecord(
        name=getattr(program, "__name__", type(program).__name__),
        hash=program_hash(predictors, frame),
        behaviour=None if code.unknown else code.digest,
        models=tuple(model for index, model in enumerate(models) if model not in models[:index]),
        adapter=type(dspy.settings.adapter).__name__ if dspy.settings.adapter else None,
        predictors=predictors,
        frame=frame,
        state={path: _state(module, predictors[path]) for path, module in contents.parameters.items()},
    )


def demo_fields(demo: Any) -> dict[str, Json]:
    """A demo as it reads after save and load."""
    return {name: plain(value) for name, value in demo.items() if not name.startswith("dspy_")}


def _describe(module: Any) -> PredictorRecord:
    model = describe_model(module.lm) if isinstance(module.lm, dspy.BaseLM) else {}
    settings = {"lm": {name: value for name, value in model.items() if name not in _ADDRESSES}} if model else {}
    if not isinstance(module, dspy.Predict):
        return PredictorRecord(instructions=module.module_src or "", settings=settings)
    settings |= plain(without_secrets({"config": module.config, "decisions": module.fields}))
    return PredictorRecord(
        instructions=module.signature.instructions,
        fields={name: _field(position, info) for position, (name, info) in enumerate(module.signature.fields.items())},
        demos=tuple(map(demo_fields, module.demos)),
        settings={name: value for name, value in settings.items() if value},
    )


def _field(position: int, info: Any) -> dict[str, Json]:
    extra = info.json_schema_extra
    return {
        "position": position,
        "role": extra["__dspy_field_type"],
        "type": _type_name(info.annotation),
        "prefix": extra["prefix"],
        "description": extra["desc"],
        **({"constraints": extra["constraints"]} if extra.get("constraints") else {}),
        **({"shapes": shapes} if (shapes := _shapes(info.annotation, {})) else {}),
    }


def _shapes(annotation: Any, found: dict[str, Json], *, nested: bool = False) -> dict[str, Json]:
    """What the names in a type stand for, since a model's fields and an enum's members are part of the prompt."""
    for argument in typing.get_args(annotation):
        _shapes(argument, found, nested=True)
    if isinstance(annotation, type) and is_user_code(annotation) and annotation.__name__ not in found:
        if issubclass(annotation, pydantic.BaseModel):
            fields = annotation.model_fields.items()
            found[annotation.__name__] = [
                [name, _type_name(info.annotation), info.description] for name, info in fields
            ]
            for _, info in fields:
                _shapes(info.annotation, found, nested=True)
        elif nested and issubclass(annotation, enum.Enum):
            found[annotation.__name__] = _type_name(annotation)
    return found


def _type_name(annotation: Any) -> str:
    """The type's name without its module, which changes when a script is imported instead of run."""
    if members := getattr(annotation, "__members__", None):
        return f"{annotation.__name__}{[plain(member) for member in members.values()]}"
    if isinstance(annotation, type):
        return annotation.__name__
    return re.sub(r"""('[^']*'|"[^"]*")|(?:[\w<>]+\.)+(?=[A-Za-z_])""", lambda found: found[1] or "", repr(annotation))


def _state(module: Any, predictor: PredictorRecord) -> dict[str, Json]:
    try:
        model = plain(without_secrets(module.lm.dump_state())) if isinstance(module.lm, dspy.BaseLM) else None
    except TypeError:  # A custom engine without `dump_state`; its description is in the predictor's settings.
        model = None
    if not isinstance(module, dspy.Predict):
        return {"module_src": module.module_src, "lm": model}
    state = {"traces": [], "train": [], "demos": list(predictor.demos), "signature": module.signature.dump_state()}
    return {**state, "lm": model, **({"fields": plain(module.fields)} if module.fields else {})}


def restore(record: ProgramRecord, into: Any) -> Any:
    """Put a stored program's prompts, demos and settings into a program of the same structure."""
    modules = contents_of(into).parameters
    wanted = {path: list(predictor.fields) for path, predictor in record.predictors.items()}
    offered = {path: list(_describe(module).fields) for path, module in modules.items()}
    if wanted != offered:
        raise ConfigError(f"The stored program has the predictors {wanted}, but `into` has {offered}.")
    models = {path: _model(record, path, module) for path, module in modules.items()}
    for path, module in modules.items():
        module.load_state({**record.state[path], "lm": None})
        module.lm = models[path]
        if isinstance(module, dspy.Predict):
            stored = record.predictors[path].settings.get("config", {})
            # What the program was built with may hold keys and classes, which the record has only in outline.
            if plain(without_secrets(module.config)) != stored:
                module.config = dict(stored)
    return into


def _model(record: ProgramRecord, path: str, module: Any) -> Any:
    """The stored model, on a connection of the caller's where there is one: keys and engines are never stored."""
    stored: Mapping[str, Json] = record.predictors[path].settings.get("lm", {})
    if not stored:
        return None
    at_hand = [
        lm for lm in (module.lm, dspy.settings.lm) if lm and describe_model(lm).get("engine") == stored.get("engine")
    ]
    same = [lm for lm in at_hand if lm.model == stored["model"] or "engine" in stored]
    if same:
        cleared = dict.fromkeys(describe_model(same[0]).keys() - {*_ADDRESSES, *stored})
        return same[0].copy(**{name: value for name, value in {**cleared, **stored}.items() if name != "engine"})
    state = record.state[path]["lm"]
    if state is None or "engine" in stored or any(name in state for name in _ADDRESSES):
        raise ConfigError(
            f"The predictor {path!r} used the model {stored['model']!r} with its own engine or address, which is not "
            "loaded from a store. Set that model on the program first, with program.set_lm(...)."
        )
    return dspy.BaseLM.load_state(state)
