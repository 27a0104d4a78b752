from pathlib import Path

import pytest

from catalog.models import BenchmarkSet, Change
from catalog.suite import export_suite, load_suite
from runs.choices import Choices, select

pytestmark = pytest.mark.django_db
DEMO = Path(__file__).parents[2] / "evalsite/demo/suite/suite.toml"


def runnable(loaded):
    versions = [version.pk for version in loaded.versions]
    return select(loaded.criteria, Choices.everything(loaded.criteria, versions))


def test_the_demo_loads_ready_to_run_and_loading_it_again_changes_nothing():
    loaded = load_suite(DEMO, trusted=True)
    assert [version.name for version in loaded.versions][:3] == ["v1", "v2", "v3"]
    assert len(runnable(loaded).tasks) == 10
    assert BenchmarkSet.objects.count() == 9  # two tasks read one file
    logged = Change.objects.count()
    assert load_suite(DEMO, trusted=True).changes == []
    assert Change.objects.count() == logged


@pytest.mark.parametrize("name", ["evouna", "xstest"])
def test_public_suites_load_ready_to_run(shared, name):
    loaded = load_suite(shared / "data" / name / "suite.toml", trusted=True)
    assert runnable(loaded).expected_results > 0
    assert load_suite(shared / "data" / name / "suite.toml", trusted=True).changes == []


def test_the_demo_exported_and_imported_changes_nothing(tmp_path):
    criteria = load_suite(DEMO, trusted=True).criteria
    with (tmp_path / "suite.zip").open("wb") as file:
        export_suite(criteria, file)
    again = load_suite(tmp_path / "suite.zip", trusted=False)
    assert (again.criteria, again.changes, again.notes) == (criteria, [], [])
