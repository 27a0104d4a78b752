import pytest

from tests import factories


@pytest.fixture
def criteria(db):
    return factories.criteria()


@pytest.fixture
def task(criteria):
    return factories.task(criteria, factories.questions(4), "exact_match", name="Questions")


@pytest.fixture
def metric(task):
    return task.metrics.get()
