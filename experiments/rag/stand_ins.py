"""Stand-ins for the answering model and the judge, so that the example runs with no key. Both only compare words."""

import json
import re
import sys
from pathlib import Path

from dspy.lm15 import Message, Response, Usage

sys.path.append(str(Path(__file__).parents[1]))
from quickstart.stand_in import Prompt, StandIn, literal, words

JUDGE_SECTION = re.compile(
    r"^(Input|Text|AI Output|Statements|Claims|Context|Expected [Oo]utput|Retrieval Contexts?)(?: +\(.*\))?: *\n", re.M
)


def sentences(text):
    return [part for part in re.split(r"(?<=[.!?])\s+", re.sub(r"\[\d+\]", "", text).strip()) if part]


def shared(first, second):
    return len(words(first).keys() & words(second).keys())


class Reader(StandIn):
    """Copies out the passage that best fits the question. It sees only its prompt, and so no gold answer to it.

    Told to be brief, or shown brief demos, it copies one sentence. Told to cite, it adds the passage's number. Asked
    by GEPA for new instructions, it adds the advice in the feedback to the old ones.
    """

    def answer(self, prompt: Prompt, name):
        if name == "new_instruction":
            feedback = " ".join(row["Feedback"] for row in json.loads(prompt.inputs["examples_with_feedback"]))
            advice = [sentence for sentence in sentences(feedback) if sentence.startswith("Always")]
            return " ".join(dict.fromkeys([*sentences(prompt.inputs["current_instruction"]), *advice]))
        if name != "answer":
            return super().answer(prompt, name)
        passages = re.findall(r"^\[(\d+)\] (.*)", prompt.inputs.get("passages", ""), re.M)
        options = [(sentence, number, text) for number, text in passages for sentence in sentences(text)]
        if not options:
            return "I don't know."
        sentence, number, text = max(options, key=lambda option: shared(option[0], prompt.inputs["question"]))
        brief = "at most" in prompt.instructions or any(len(said["answer"].split()) < 30 for _, said in prompt.demos)
        return (sentence if brief else text) + (f" [{number}]" if "cite" in prompt.instructions else "")


class Judge(StandIn):
    """Answers the prompts of DeepEval's five RAG metrics. Like any judge, it is shown the gold answer in two."""

    def complete(self, request):
        prompt = "".join(part.text for part in request.messages[-1].parts)
        text = json.dumps(judge(prompt))
        usage = Usage(input_tokens=len(prompt.split()), output_tokens=len(text.split()))
        return Response(None, request.model, Message.assistant(text), "stop", usage)


def judge(prompt):
    if score := re.search(r"^[\w ]+ Score:\n(.*)", prompt, re.M):
        return {"reason": f"By shared words, the score is {score[1]}."}
    _, *parts = JUDGE_SECTION.split(prompt.rpartition("JSON:")[0])
    given = {name.lower(): text.strip() for name, text in zip(parts[::2], parts[1::2], strict=True)}
    if "ai output" in given:
        return {"claims": sentences(given["ai output"])}
    if "text" in given:
        return {"truths" if '"truths"' in prompt else "statements": sentences(given["text"])}
    if "statements" in given:
        met = [(item, shared(item, given["input"]) > 0) for item in literal(given["statements"])]
    elif "claims" in given:
        met = [(item, supports(given["retrieval contexts"], item)) for item in literal(given["claims"])]
    elif "context" in given:
        met = [(item, shared(item, given["input"]) > 0) for item in sentences(given["context"])]
    elif "input" in given:
        passages = literal(given["retrieval context"])
        met = [(item, supports(item, given["expected output"])) for item in passages]
    else:
        met = [(item, supports(given["retrieval context"], item)) for item in sentences(given["expected output"])]
    return {"verdicts": [{"statement": item, "verdict": "yes" if ok else "no", "reason": item} for item, ok in met]}


def supports(text, claim):
    return words(claim).keys() <= words(text).keys()
