import pytest

from catalog.models import BenchmarkSet, Version
from tests import factories


@pytest.fixture
def criteria(db):
    return factories.criteria()


@pytest.fixture
def empty_set(criteria):
    return BenchmarkSet.objects.create(application=criteria.application, name="FAQ")


@pytest.fixture
def version(criteria):
    return Version.objects.create(application=criteria.application, name="v1", kind="uploaded")


@pytest.fixture
def file(tmp_path):
    def write(text, name="faq.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return write


@pytest.fixture(autouse=True)
def uploads_folder(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "uploads"
    return tmp_path / "uploads" / "imports"


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr("catalog.imports.source.BATCH_ROWS", 2)
