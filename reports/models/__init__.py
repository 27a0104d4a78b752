from reports.models.breakdowns import Breakdown, MetadataEdition
from reports.models.clusters import Analysis, Cluster, Clustering, ClusterMember
from reports.models.counts import MetricResult, PairResult
from reports.models.report import Completion, Report, Revision
from reports.models.review import Label, LabelReading, Mark, SignOff

__all__ = [
    "Analysis",
    "Breakdown",
    "Cluster",
    "ClusterMember",
    "Clustering",
    "Completion",
    "Label",
    "LabelReading",
    "Mark",
    "MetadataEdition",
    "MetricResult",
    "PairResult",
    "Report",
    "Revision",
    "SignOff",
]
