import pytest
from django.test import Client

from tests import factories
from tests.loopback import answering, serving
from tests.setup.forms import REPLY


@pytest.fixture
def superuser(db):
    client = Client()
    client.user = factories.user(is_superuser=True)
    client.force_login(client.user)
    return client


@pytest.fixture
def criteria(db):
    return factories.criteria()


@pytest.fixture
def service():
    with serving(answering(REPLY)) as server:
        yield server
