"""Programs whose answers are set by the test, for when only the pattern of right and wrong rows matters."""

import dspy

import tracking


def questions(count, start=0, **fields):
    return [
        dspy.Example(number=n, answer=f"answer {n}", **{name: make(n) for name, make in fields.items()}).with_inputs(
            "number"
        )
        for n in range(start, start + count)
    ]


class Answering(dspy.Module):
    """Right on the numbers in `right`, right but in capitals on those in `shouted`, and raising on `crashing`."""

    def __init__(self, right=(), shouted=(), crashing=()):
        super().__init__()
        self.predict = dspy.Predict("number -> answer")
        self.right, self.shouted, self.crashing = set(right), set(shouted), set(crashing)
        self.calls = []

    def forward(self, number):
        self.calls.append(number)
        if number in self.crashing:
            raise ValueError("no answer")
        answer = f"answer {number}" if number in self.right | self.shouted else "wrong"
        return dspy.Prediction(answer=answer.upper() if number in self.shouted else answer)


@tracking.metric(version="1", name="match")
def strict(gold, pred):
    return pred.answer == gold.answer


def _lenient(gold, pred):
    return pred.answer.lower() == gold.answer


lenient = tracking.metric(_lenient, version="2", name="match")
lenient_under_the_old_label = tracking.metric(_lenient, version="1", name="match")

ROWS = questions(40)


def run(tracker, right=(), metric=strict, rows=ROWS, shouted=(), crashing=(), **options):
    return tracker.evaluate(Answering(right, shouted, crashing), rows, metric, num_threads=1, **options)
