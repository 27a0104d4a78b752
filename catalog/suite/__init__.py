"""The suite file: one Criteria with its models, versions, tasks and files."""

from catalog.suite.errors import SuiteError
from catalog.suite.export import export_suite
from catalog.suite.load import SuiteChange
from catalog.suite.loading import LoadedSuite, apply_suite, load_suite, preview_suite
from catalog.suite.reading import read_suite
from catalog.suite.schema import Suite

# Codenames in the catalog. A suite holds objects of all these models, so it takes all of them.
_MODELS = (
    "application",
    "criteria",
    "task",
    "metric",
    "benchmarkset",
    "version",
    "evaluationmodel",
)
EXPORT_PERMISSIONS = [f"view_{model}" for model in _MODELS]
IMPORT_PERMISSIONS = [f"{action}_{model}" for model in _MODELS for action in ("add", "change")]

__all__ = [
    "EXPORT_PERMISSIONS",
    "IMPORT_PERMISSIONS",
    "LoadedSuite",
    "Suite",
    "SuiteChange",
    "SuiteError",
    "apply_suite",
    "export_suite",
    "load_suite",
    "preview_suite",
    "read_suite",
]
