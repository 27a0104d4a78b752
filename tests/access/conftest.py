import pytest
from django.utils import translation


@pytest.fixture(autouse=True)
def in_english_afterwards():
    """A request in Korean leaves that language active in the test's thread."""
    yield
    translation.deactivate()
