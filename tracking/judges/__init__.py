"""Metrics whose axes are DeepEval's. DeepEval itself is imported only when one is made."""

from tracking.judges.declaring import RAG_AXES, deepeval_metric, rag_metric

__all__ = ["RAG_AXES", "deepeval_metric", "rag_metric"]
