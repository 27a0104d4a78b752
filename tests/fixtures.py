import os
import shutil

import pytest
from django.conf import settings as django_settings
from django.db import connection
from django.test import Client
from django.utils import translation

from evalsite import roles
from tests import factories
from tests.processes import Site

CHROMIUM_FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture(scope="session")
def django_db_modify_db_settings():
    """Several test runs can share one PostgreSQL server."""
    if connection.vendor == "postgresql":
        django_settings.DATABASES["default"]["TEST"]["NAME"] = f"test_evalsite_{os.getpid()}"


@pytest.fixture(autouse=True)
def in_english_afterwards():
    """A request in Korean leaves that language active in the test's thread."""
    yield
    translation.deactivate()


def logged_in(role):
    client = Client()
    client.user = factories.user(role)
    client.force_login(client.user)
    return client


@pytest.fixture
def reviewer(db):
    return logged_in(roles.REVIEWER)


@pytest.fixture
def operator(db):
    return logged_in(roles.OPERATOR)


@pytest.fixture
def pricing_administrator(db):
    return logged_in(roles.PRICING_ADMINISTRATOR)


@pytest.fixture
def site(transactional_db, tmp_path):
    """Real `evalsite` processes on the test database."""
    with Site(tmp_path) as processes:
        yield processes


@pytest.fixture
def page(site, monkeypatch):
    """A browser on a served site. A script error or a console error fails the test."""
    from playwright.sync_api import sync_playwright

    # Playwright keeps an event loop in this thread, which Django would take for async code.
    monkeypatch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
    site.serve()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=CHROMIUM_FLAGS
        )
        tab = browser.new_page(base_url=site.url, viewport={"width": 1440, "height": 900})
        errors = []
        tab.on("pageerror", lambda error: errors.append(str(error)))
        tab.on("console", lambda message: message.type == "error" and errors.append(message.text))
        yield tab
        browser.close()
        connection.close()
    assert errors == []
