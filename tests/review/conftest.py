import pytest
from aiohttp import web
from django.test import Client

from runs import control
from runs.models import Run
from tests import factories
from tests.loopback import serving
from tests.processes import work
from tests.reports.scenes import finish
from tests.runs.endpoints import service


@pytest.fixture
def stranger(db):
    """Logged in, with no role."""
    client = Client()
    client.force_login(factories.user())
    return client


@pytest.fixture
def retriable():
    """A run of four rows whose first errored, and a function that mends it in a new revision."""
    refused = {"question 0"}

    async def refuse(request, body):
        return web.Response(status=400) if body["query"] in refused else None

    def retry():
        refused.clear()
        control.retry(Run.objects.get())
        work()

    with serving(service(override=refuse)) as server:
        criteria = factories.criteria()
        factories.task(criteria, factories.questions(4), "exact_match")
        factories.http_version(criteria, f"{server.url}/app")
        yield finish(criteria), retry
