"""The metric: a plain function of two arguments is enough."""


def accuracy(gold, pred):
    return {"score": pred.category == gold.category, "feedback": f"The right category is {gold.category}."}
