from runs.models.quick import QuickEvaluation
from runs.models.results import Call, Case, CaseDetail, Fetch, Output, Scoring
from runs.models.run import Run
from runs.models.schedules import Delivery, Firing, RunSchedule
from runs.models.snapshot import RunMetric, RunModel, RunTask, RunVersion
from runs.models.work import ModelReply, Shift, Slice

__all__ = [
    "Call",
    "Case",
    "CaseDetail",
    "Delivery",
    "Fetch",
    "Firing",
    "ModelReply",
    "Output",
    "QuickEvaluation",
    "Run",
    "RunMetric",
    "RunModel",
    "RunSchedule",
    "RunTask",
    "RunVersion",
    "Scoring",
    "Shift",
    "Slice",
]
