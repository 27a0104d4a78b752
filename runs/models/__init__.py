from runs.models.results import Call, Case, CaseDetail, Fetch, Output, Scoring
from runs.models.run import Run
from runs.models.snapshot import RunMetric, RunModel, RunTask, RunVersion
from runs.models.work import ModelReply, Shift, Slice

__all__ = [
    "Call",
    "Case",
    "CaseDetail",
    "Fetch",
    "ModelReply",
    "Output",
    "Run",
    "RunMetric",
    "RunModel",
    "RunTask",
    "RunVersion",
    "Scoring",
    "Shift",
    "Slice",
]
