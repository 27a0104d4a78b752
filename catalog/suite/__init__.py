"""The suite file: one Criteria with its models, versions, tasks and files."""

from catalog.suite.errors import SuiteError
from catalog.suite.export import export_suite
from catalog.suite.load import SuiteChange
from catalog.suite.loading import LoadedSuite, apply_suite, load_suite, preview_suite
from catalog.suite.reading import read_suite
from catalog.suite.schema import Suite

__all__ = [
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
