"""The sections of the file. Values typed `Any` are checked later, against the signature that receives them."""

from typing import Annotated, Any, ClassVar, Literal

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    FiniteFloat,
    NonNegativeInt,
    PositiveInt,
    model_validator,
)

from tracking.config.document import SHORT_FORM, resolve


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _for_each_split(value: Any) -> Any:
    return dict.fromkeys(("rows", "train", "val", "test"), value) if isinstance(value, str) else value


def _table_rows(value: Any) -> Any:
    """As in `dspy.Evaluate`: true shows every row, and a number shows that many."""
    flag = resolve(value)
    return (2**63 - 1 if flag else 0) if isinstance(flag, bool) else value


Text = Annotated[str, Field(min_length=1)]
Texts = Annotated[list[Text], BeforeValidator(_listed), Field(min_length=1)]
Settings = Annotated[dict[str, Any], BeforeValidator(lambda value: {} if value is None else value)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)

    short_form: ClassVar[str | None] = None

    @classmethod
    def _short_key(cls, value: str) -> str | None:
        return cls.short_form

    @model_validator(mode="before")
    @classmethod
    def _expand(cls, value: Any) -> Any:
        """`model: NAME` is short for `model: {name: NAME}`."""
        entries = dict(value) if isinstance(value, dict) else {SHORT_FORM: value}
        short = entries.pop(SHORT_FORM, None)
        if isinstance(short, str) and (key := cls._short_key(short)):
            return {key: short, **entries}
        return value


class Limits(Section):
    rows: PositiveInt | None = None
    train: PositiveInt | None = None
    val: PositiveInt | None = None
    test: PositiveInt | None = None


class DataSection(Section):
    name: Text | None = None
    folder: Text | None = None
    rows: Text | None = None
    train: Text | None = None
    val: Text | None = None
    test: Text | None = None
    inputs: Texts
    fractions: tuple[FiniteFloat, ...] | None = None
    group_by: Text | None = None
    stratify: Text | None = None
    seed: int | None = None
    types: dict[str, Literal["str", "int", "float", "bool", "json"]] | None = None
    key: Texts | None = None
    match: Literal["folded", "exact"] | None = None
    on_overlap: Literal["refuse", "drop"] | None = None
    near_threshold: Annotated[float, Field(gt=0, le=1)] | None = None
    test_budget: PositiveInt | None = None
    where: dict[str, Texts] | None = None
    limit: Annotated[Limits | None, BeforeValidator(_for_each_split)] = None
    limit_per: Text | None = None


class ModelSection(Section):
    short_form = "name"

    name: Text
    settings: Settings = {}
    api_key_env: Text | None = None
    base_url: Text | None = None
    engine: Text | None = None
    arguments: Settings = {}


class ProgramSection(Section):
    module: Text = "Predict"
    signature: Text | None = None
    instructions: Text | None = None
    choices: Settings = {}
    arguments: Settings = {}
    load: Text | None = None

    @classmethod
    def _short_key(cls, value: str) -> str:
        return "signature" if "->" in value else "module"


class AxisSection(Section):
    short_form = "definition"

    definition: str = ""
    threshold: FiniteFloat | None = None
    higher_is_better: bool = True


class MetricSection(Section):
    short_form = "name"

    name: Text
    arguments: Settings = {}
    version: Text | None = None
    weights: dict[str, FiniteFloat] | None = None
    threshold: FiniteFloat | None = None
    axes: dict[str, AxisSection] | None = None


class OptimizerSection(Section):
    short_form = "name"

    name: Text
    settings: Settings = {}
    compile: Settings = {}
    optimizers: Settings = {}


class ObjectSection(Section):
    """A Python object as the value of a setting: itself, or what calling it with `arguments` returns."""

    short_form = "use"

    use: Text
    arguments: dict[str, Any] | None = None


class EvaluationSettings(Section):
    num_threads: PositiveInt | None = None
    display_progress: bool | None = None
    display_table: Annotated[int, BeforeValidator(_table_rows), Field(ge=0)] = 0
    provide_traceback: bool = False
    max_errors: NonNegativeInt | None = None
    failure_score: FiniteFloat | None = None


class JudgeSection(Section):
    short_form = "model"

    model: Text
    settings: Settings = {}
    api_key_env: Text | None = None
    base_url: Text | None = None
    engine: Text | None = None
    arguments: Settings = {}
    calls_per_minute: Annotated[FiniteFloat, Field(gt=0)] | None = None
    retries: NonNegativeInt | None = None
    cache: bool | None = None
    accept_empty: bool | None = None


class JudgedAxisSection(Section):
    short_form = "threshold"

    threshold: Annotated[float, Field(ge=0, le=1)] | None = None
    async_mode: bool | None = None
    include_reason: bool | None = None
    strict_mode: bool | None = None
    weight: Annotated[FiniteFloat, Field(ge=0)] = 1


class JudgedAxes(Section):
    """An axis is judged if its key is there, even with nothing after it."""

    answer_relevancy: JudgedAxisSection | None = None
    faithfulness: JudgedAxisSection | None = None
    contextual_precision: JudgedAxisSection | None = None
    contextual_recall: JudgedAxisSection | None = None
    contextual_relevancy: JudgedAxisSection | None = None


class JudgedFields(Section):
    input: Text | None = None
    expected_output: Text | None = None
    actual_output: Text | None = None
    retrieval_context: Text | None = None


class EvaluationSection(Section):
    evaluator_llm: JudgeSection | None = None
    metrics: JudgedAxes | None = None
    fields: JudgedFields = JudgedFields()
    settings: EvaluationSettings = EvaluationSettings()


class Range(Section):
    """Whole numbers if both ends and the step are written as such."""

    low: int | FiniteFloat
    high: int | FiniteFloat
    step: Annotated[int | FiniteFloat, Field(gt=0)] | None = None
    log: bool = False


class PartSection(Section):
    """A sampler or a pruner."""

    short_form = "name"

    name: Text
    settings: Settings = {}


class SearchSection(Section):
    space: Annotated[dict[str, Any], Field(min_length=1)]
    n_trials: PositiveInt | None = None
    max_calls: PositiveInt | None = None
    max_tokens: PositiveInt | None = None
    timeout: Annotated[FiniteFloat, Field(gt=0)] | None = None
    objectives: Texts = ["score"]
    sampler: PartSection | None = None
    pruner: PartSection | None = None
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0
    study: Text | None = None
    from_study: Text | None = None
    storage: Text | None = None
    heartbeat: PositiveInt | None = None


class File(Section):
    """Sections are validated one by one, so that a problem in one doesn't hide those in another."""

    experiment: Text
    uri: Text | None = None
    data: Any
    model: Any
    program: Any
    metric: Any = None
    adapter: Literal["XMLAdapter", "JSONAdapter", "ChatAdapter"] | None = None
    optimizer: Any = None
    search: Any = None
    evaluation: Any = None
