from reports.models.counts import MetricResult, PairResult
from reports.models.report import Completion, Report, Revision

__all__ = [
    "Completion",
    "MetricResult",
    "PairResult",
    "Report",
    "Revision",
]
