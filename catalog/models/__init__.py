from catalog.models.api_tokens import ApiToken
from catalog.models.applications import Application, Module
from catalog.models.benchmarks import BenchmarkSet, Row, RowMetadata
from catalog.models.changes import Change
from catalog.models.criteria import Area, Criteria, Metric, SubGroup, Task
from catalog.models.endpoints import Endpoint, EndpointLoad
from catalog.models.evaluation_models import EvaluationModel
from catalog.models.generation import Document, Generation, Passage
from catalog.models.imports import SetLease, StagedMetadata, Upload
from catalog.models.jobs import Job, Worker
from catalog.models.paid_calls import PaidCall
from catalog.models.versions import OutputFile, UploadedOutput, Version

__all__ = [
    "ApiToken",
    "Application",
    "Area",
    "BenchmarkSet",
    "Change",
    "Criteria",
    "Document",
    "Endpoint",
    "EndpointLoad",
    "EvaluationModel",
    "Generation",
    "Job",
    "Metric",
    "Module",
    "OutputFile",
    "PaidCall",
    "Passage",
    "Row",
    "RowMetadata",
    "SetLease",
    "StagedMetadata",
    "SubGroup",
    "Task",
    "Upload",
    "UploadedOutput",
    "Version",
    "Worker",
]
