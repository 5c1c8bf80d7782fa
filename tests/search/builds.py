"""Search spaces over the quickstart's program."""

import dspy
import optuna

from tests.tickets import program


def in_order(name, values):
    """A sampler that proposes these values, one for each trial."""

    class InOrder(optuna.samplers.RandomSampler):
        def sample_independent(self, study, trial, param_name, param_distribution):
            if param_name == name:
                return values[trial.number % len(values)]
            return super().sample_independent(study, trial, param_name, param_distribution)

    return InOrder(seed=0)


def demos(data):
    """With the stand-in, more demos score better."""

    def build(trial):
        return dspy.LabeledFewShot(k=trial.suggest_int("k", 0, 64)).compile(program(), trainset=data.train)

    return build


def ks(*values):
    return {"sampler": in_order("k", values), "n_trials": len(values)}
