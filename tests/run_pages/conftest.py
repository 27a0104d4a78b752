import pytest

from tests.loopback import serving
from tests.runs.endpoints import service


@pytest.fixture
def server():
    with serving(service()) as running:
        yield running
