import pytest

from tests.loopback import serving
from tests.usage.scenes import application


@pytest.fixture
def server(transactional_db):
    with serving(application()) as running:
        yield running


@pytest.fixture
def every_run_is_large(monkeypatch):
    monkeypatch.setattr("usage.repricing.SMALL_RUN", 0)
    monkeypatch.setattr("usage.totals.SMALL_RUN", 0)
    monkeypatch.setattr("usage.ledger.ON_THE_SPOT", 0)
    monkeypatch.setattr("usage.recounting.ROWS_PER_STEP", 6)
