import pytest

from evalsite import roles
from tests import factories
from tests.api.calling import caller


@pytest.fixture
def as_operator(transactional_db):
    return caller(factories.user(roles.OPERATOR))


@pytest.fixture
def as_reviewer(transactional_db):
    return caller(factories.user(roles.REVIEWER))
