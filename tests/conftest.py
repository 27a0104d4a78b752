import os
import shutil
import tempfile
from pathlib import Path

import django
import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"
DATA_DIR = tempfile.mkdtemp(prefix="evalsite-tests-")

os.environ["EVALSITE_DATA_DIR"] = DATA_DIR
os.environ["DJANGO_SETTINGS_MODULE"] = "evalsite.settings"
django.setup()

pytest_plugins = ["tests.fixtures"]


def pytest_unconfigure():
    shutil.rmtree(DATA_DIR, ignore_errors=True)


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("the public data is not beside this checkout")
    return SHARED
