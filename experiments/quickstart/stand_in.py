"""A stand-in for a language model, so that the examples run with no key and no download.

It sees only the request. It answers with the label whose demos, hints and name share the most words with the input.
Asked for new instructions, it writes hints from the examples in that prompt. The same request gets the same answer.
"""

import ast
import json
import random
import re
import textwrap
from collections import Counter, defaultdict
from contextlib import suppress

from dspy.lm15 import Message, Response, Usage

FILLER = set(
    re.findall(
        r"\w+",
        """about after again all already also and any are been before but can could did does don for from get got had
        has have her here his how into its just like more need not now off one only our out please she should since
        some than that the their them then there these they this though too very want was were what when where which
        who why will with won would yet you your""",
    )
)
HINT = re.compile(r'Words (for|against) "(.+?)": ([\w, ]+)\.')
VERDICT = re.compile(r"(?:expected|should be|should have been|(?:correct|right) \w+ is):? ['\"`]?([\w?-]+)", re.I)
ASKS_FOR_HINTS = re.compile(r"(proposed|new)_instruction|natural_language_rules|observations|summary|module_advice")
REMINDERS = ["Read the whole input.", "Mind the key words.", "Pick the closest match.", "Decide on the main point."]


def literal(text):
    with suppress(SystemError):  # Early Python 3.11 may raise this when two threads parse at once.
        return ast.literal_eval(text)
    return ast.literal_eval(text)


class StandIn:
    """A DSPy engine: `dspy.LM("stand-in/nearest-demo", engine=StandIn(), cache=False)`."""

    def complete(self, request):
        prompt = Prompt(request)
        values = {name: self.answer(prompt, name) for name in prompt.outputs}
        if not values:
            text = "I am a stand-in, and only answer DSPy signatures."
        elif prompt.wants_json:
            text = json.dumps(values)
        else:
            text = "\n\n".join(tag(name, value) for name, value in values.items())
        usage = Usage(input_tokens=len(prompt.text.split()), output_tokens=len(text.split()))
        return Response(None, request.model, Message.assistant(text), "stop", usage)

    def answer(self, prompt, name):
        return nearest_answer(prompt, name)

    def dump_state(self):
        return {}

    @classmethod
    def load_state(cls, state):
        return cls()


class Prompt:
    """What DSPy's XML or JSON adapter wrote, taken apart again."""

    def __init__(self, request):
        system = request.system or ""
        turns = ["".join(getattr(part, "text", "") for part in message.parts) for message in request.messages]
        self.text = "\n".join([system, *turns])
        self.layout, _, objective = system.partition("In adhering to this structure, your objective is:")
        self.instructions = textwrap.dedent(objective).strip()
        self.wants_json = "Outputs will be a JSON object" in self.layout
        declared = self.layout.partition("Your output fields are:")[2]
        self.outputs = dict(re.findall(r"^\d+\. `(\w+)` \((.*?)\):", declared, re.M))
        self.inputs = fields(re.split(r"\n\n(?:Output format \(|Respond with a JSON)", turns[-1])[0])
        self.demos = [(fields(asked), fields(said)) for asked, said in zip(turns[:-1:2], turns[1::2], strict=False)]

    def schema(self, name):
        """The JSON schema of an output, as far as the prompt shows it."""
        kind = self.outputs[name]
        if kind.startswith("Literal["):
            with suppress(ValueError, SyntaxError):
                return {"enum": literal(kind.removeprefix("Literal"))}
        layout = self.layout.replace('\\"', '"')
        if note := re.search(rf'\{{{name}\}} +# note: .*?(one of|JSON schema): (.*?)(?:",?)?$', layout, re.M):
            return {"enum": note[2].split("; ")} if note[1] == "one of" else json.loads(note[2])
        kinds = {"int": "integer", "float": "number", "bool": "boolean", "list": "array", "dict": "object"}
        return {"type": "null" if "NoneType" in kind else kinds.get(kind.partition("[")[0], "string")}


def fields(text):
    with suppress(ValueError):
        if isinstance(found := json.loads(text), dict):
            return found
    marked = re.findall(r"^\[\[ ## (\w+) ## \]\]\n(.*?)(?=\n\n\[\[ ## |\Z)", text, re.M | re.S)
    return dict(marked or re.findall(r"^<(\w+)>\n(.*?)\n</\1>$", text, re.M | re.S))


def tag(name, value):
    if value is None:
        return f"<{name}/>"
    if isinstance(value, dict):
        value = "\n".join(f'<entry key="{key}">\n{item}\n</entry>' for key, item in value.items())
    return f"<{name}>\n{value}\n</{name}>"


def words(*texts):
    """The telling words of some texts, by their first five letters so that `charged` meets `charges`."""
    found = re.findall(r"[^\W_]{3,}|\d+", " ".join(map(str, texts)).lower())
    return {word[:5]: word for word in found if word not in FILLER}


def nearest_answer(prompt, name):
    if ASKS_FOR_HINTS.fullmatch(name) and (proposal := propose(prompt, name)):
        return proposal
    if name in ("plan", "reasoning"):
        return "Compare the words of the input with the examples and the hints."
    schema = prompt.schema(name)
    asked = words(*prompt.inputs.values()).keys()
    options = {str(option): option for option in schema.get("enum", [])}
    votes = defaultdict(float, {label: len(asked & words(label).keys()) for label in options})
    for inputs, outputs in prompt.demos:
        label = str(outputs.get(name, "Not supplied"))
        if not label.startswith("Not supplied"):
            shown = words(*inputs.values()).keys()
            options.setdefault(label, outputs[name])
            votes[label] += 4 * len(asked & shown) / (len(asked | shown) or 1)
    # A hint doesn't name its field, so a new label is taken to be for the last output, if that is free text.
    takes_any = schema.get("type") == "string" and name == list(prompt.outputs)[-1]
    for side, label, listed in HINT.findall(prompt.instructions):
        if label in options or takes_any:
            options.setdefault(label, label)
            votes[label] += len(asked & words(listed).keys()) * (1 if side == "for" else -0.5)
    if options:
        return options[max(options, key=votes.__getitem__)]
    return blank(schema, schema.get("$defs", {}))


def blank(schema, definitions):
    """The emptiest value that fits a schema."""
    if "$ref" in schema:
        return blank(definitions[schema["$ref"].rpartition("/")[2]], definitions)
    if "anyOf" in schema:
        return blank(schema["anyOf"][-1], definitions)
    if "enum" in schema or "const" in schema:
        return schema.get("enum", [schema.get("const")])[0]
    if schema.get("type") == "object":
        return {name: blank(schema["properties"][name], definitions) for name in schema.get("required", [])}
    if schema.get("type") == "array":
        return [blank(item, definitions) for item in schema.get("prefixItems", [])]
    empty = {"integer": 0, "number": 0.0, "boolean": False, "null": None}
    return empty.get(schema.get("type"), "unknown")


def propose(prompt, name):
    """Hints from the examples that an optimizer shows, joined to those already in its prompt."""
    current = prompt.inputs.get("current_instruction") or prompt.inputs.get("basic_instruction") or ""
    counts = defaultdict(Counter)
    for side, label, listed in HINT.findall("\n".join(prompt.inputs.values())):
        counts[side, label].update(listed.split(", "))
    for side, label, text in examples(prompt.inputs):
        counts[side, label].update(words(text).values())
    # The request shows no rollout id, so proposals differ only where their prompts do.
    rng = random.Random(prompt.text)
    spread = Counter(word for (side, _), seen in counts.items() if side == "for" for word in seen)
    keep = 0.8 if name == "proposed_instruction" else 1
    hints = []
    for (side, label), seen in sorted(counts.items()):
        telling = [word for word, _ in seen.most_common() if spread[word] <= 2 and rng.random() < keep]
        if telling:
            hints.append(f'Words {side} "{label}": {", ".join(telling[:60])}.')
    if name == "module_advice":
        return dict.fromkeys(json.loads(prompt.inputs["module_names"]), " ".join(hints) or rng.choice(REMINDERS))
    if current:
        return "\n".join([HINT.sub("", current).strip(), *(hints or [rng.choice(REMINDERS)])])
    return "\n".join(hints)


def examples(inputs):
    """(for or against, label, input text) of each example, in the forms in which the optimizers show them."""
    for row, keys in re.findall(
        r"Example\((\{.*?\})\) \(input_keys=(\{.*?\})\)", inputs.get("examples", "")
    ):  # MIPROv2
        with suppress(ValueError, SyntaxError, IndexError):
            row, keys = literal(row), literal(keys)
            yield "for", str([row[key] for key in row if key not in keys][-1]), [row[key] for key in sorted(keys)]
    for block in inputs.get("examples_text", "").split("Input Fields:\n")[1:]:  # InferRules
        given, _, wanted = re.sub(r"(?m)^\w+: ", "", block).partition("=========\nOutput Fields:")
        yield "for", wanted.strip().rpartition("\n")[2], given
    if "oracle_metadata" in inputs:  # SIMBA
        given, wanted = fields(inputs["program_inputs"]), fields(inputs["oracle_metadata"])
        if labels := [value for key, value in wanted.items() if key not in given]:
            yield "for", str(labels[-1]), list(given.values())
    for row in json.loads(inputs.get("examples_with_feedback", "[]")):  # GEPA
        given, said, feedback = list(row["Inputs"].values()), row["Generated Outputs"], row["Feedback"]
        if verdict := VERDICT.search(feedback):
            yield "for", verdict[1], given
        elif said and isinstance(said, dict):
            right = re.search(r"score of 1\b|^correct", feedback, re.I)
            yield "for" if right else "against", str(list(said.values())[-1]), given
