"""The program, and the rule-based metric."""

import json
import re

import dspy
from sklearn.feature_extraction.text import TfidfVectorizer

import tracking

CITATION = re.compile(r"\[(\d+)\]")
MOST_WORDS = 50
holds_gold = tracking.axes.contains("answer")


class Index:
    """TF-IDF search over the distinct `passage` values of a JSON Lines file. It reads no other field."""

    def __init__(self, path):
        with open(path, encoding="utf-8") as lines:
            self.passages = sorted({json.loads(line)["passage"] for line in lines if line.strip()})
        self.vectorizer = TfidfVectorizer(stop_words="english", sublinear_tf=True)
        self.vectors = self.vectorizer.fit_transform(self.passages)

    def search(self, question, k):
        scores = (self.vectors @ self.vectorizer.transform([question]).T).toarray().ravel()
        return [self.passages[at] for at in (-scores).argsort(kind="stable")[:k] if scores[at] > 0]

    def __fingerprint__(self):
        """The fitted vectorizer can't be fingerprinted, but it follows from these. `--resume` needs to know that."""
        return {"passages": self.passages, "code": Index}


class Respond(dspy.Signature):
    """Answer the question from the passages."""

    passages: str = dspy.InputField()
    question: str = dspy.InputField()
    answer: str = dspy.OutputField()


class Rag(dspy.Module):
    def __init__(self, corpus_file: str, k: int = 2):
        self.index, self.k = Index(corpus_file), k
        self.respond = dspy.Predict(Respond)

    def forward(self, question):
        found = self.index.search(question, self.k)
        numbered = "\n".join(f"[{number}] {' '.join(text.split())}" for number, text in enumerate(found, 1))
        answer = self.respond(passages=numbered, question=question).answer
        return dspy.Prediction(answer=answer, retrieved_context=found)


@tracking.metric(
    version="1",
    weights={"correct": 0.6, "cited": 0.25, "concise": 0.15},
    axes={
        "correct": "The answer holds the gold answer as whole words.",
        "cited": "It cites at least one passage, as [1], and only passages that were retrieved.",
        "concise": f"It has at most {MOST_WORDS} words.",
    },
)
def cited_answer(gold, pred):
    text = CITATION.sub(" ", pred.answer)  # Or the citation [2] would pass for the answer 2.
    cited = {int(number) for number in CITATION.findall(pred.answer)}
    axes = {
        "correct": holds_gold(gold, {"answer": text}).passed,
        "cited": bool(cited) and all(1 <= number <= len(pred.retrieved_context) for number in cited),
        "concise": len(text.split()) <= MOST_WORDS,
    }
    advice = {
        "correct": f"The answer lacks {gold.answer!r}.",
        "cited": "Always cite the passage that you used by its number in square brackets.",
        "concise": f"Always answer in at most {MOST_WORDS} words.",
    }
    return {**axes, "feedback": " ".join(advice[name] for name, met in axes.items() if not met) or "All is well."}
