"""Scoring stored predictions again, under another metric, without calling the program."""

from tracking.rescoring.runs import Rescorer, rescore
from tracking.rescoring.trials import RescoredTrials, rescore_trials

__all__ = ["RescoredTrials", "Rescorer", "rescore", "rescore_trials"]
