"""A stand-in for a language model, so that the example runs with no key. It sees only its prompt."""

import re
import statistics
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1]))
from quickstart.stand_in import StandIn

GOOD = re.compile(
    r"\b(amazing|beautiful|best|brilliant|decent|delighted|enjoyed|excellent|fantastic|fun|glad|good|great|happy"
    r"|incredible|love|lovely|nice|perfect|proud|thanks|wonderful)\b",
    re.I,
)
BAD = re.compile(
    r"\b(angry|annoying|awful|bad|boring|broken|dirty|disappointed|disaster|disgusting|furious|hate|horrible|late"
    r"|lost|mess|miserable|noisy|poor|rude|ruined|sad|sick|slow|terrible|tired|useless|worst)\b",
    re.I,
)


def balance(tweet):
    return len(GOOD.findall(tweet)) - len(BAD.findall(tweet))


def strength(tweet):
    return min(abs(balance(tweet)), 2)


class WordCounter(StandIn):
    """Counts good words against bad ones. It is always sure, until demos of equal strength show it otherwise."""

    def answer(self, prompt, name):
        tweet = prompt.inputs.get("tweet", "")
        if name == "sentiment":
            return "positive" if balance(tweet) > 0 else "negative" if balance(tweet) < 0 else "neutral"
        if name == "confidence":
            shown = [float(said[name]) for asked, said in prompt.demos if strength(asked["tweet"]) == strength(tweet)]
            return round(statistics.mean(shown), 2) if shown else 1.0
        return super().answer(prompt, name)
