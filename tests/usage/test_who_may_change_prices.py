"""Each route is also taken by someone who may, to show that the request itself would work."""

import pytest
from django.contrib.auth.models import Permission
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.urls import reverse

from catalog.models import EvaluationModel, Version
from catalog.models.pricing import PRICE_FIELDS, TOKEN_PATH_FIELDS
from evalsite import roles
from runs.models import RunModel, RunVersion
from tests import factories
from tests.setup.forms import model_form, page_of, version_form
from tests.suite.files import FILES, SUITE, zipped
from tests.usage.scenes import PATHS, criteria_with, finished, save_settings

pytestmark = pytest.mark.django_db(transaction=True)
NEW_PRICES = {"input_price": "7", "output_price": "9"}


def client_of(role, *, with_permission=False):
    user, client = factories.user(role), Client()
    if with_permission:
        user.user_permissions.add(Permission.objects.get(codename="change_prices"))
    client.force_login(user)
    return client


def all_pricing():
    versions = (
        model.objects.values_list(*PRICE_FIELDS, *TOKEN_PATH_FIELDS)
        for model in (Version, RunVersion)
    )
    models = (model.objects.values_list(*PRICE_FIELDS) for model in (EvaluationModel, RunModel))
    return {values for found in (*versions, *models) for values in found}


def version_step(client, run):
    save_settings(client, run, run.versions.get(), **NEW_PRICES | PATHS)


def model_step(client, run):
    save_settings(client, run, run.models.get(), **NEW_PRICES)


def version_admin(client, run):
    client.post(page_of(Version.objects.get()), version_form(run.criteria, **NEW_PRICES | PATHS))


def model_admin(client, run):
    model = EvaluationModel.objects.get()
    client.post(page_of(model), model_form(model.url, **NEW_PRICES))


def suite_import(client, run):
    file = SimpleUploadedFile("suite.zip", zipped(FILES | {"suite.toml": SUITE}))
    client.post(reverse("admin:catalog_criteria_import"), {"file": file, "_save": "1"})


@pytest.fixture
def run(server):
    metric = {"kind": "similarity", "model": factories.model(server.url)}
    return finished(criteria_with(server, {"v1": {}}, 1, [metric]))


@pytest.mark.parametrize(
    "route", [version_step, model_step, version_admin, model_admin, suite_import]
)
def test_only_staff_with_the_permission_change_a_price_or_a_token_path(run, route):
    before = all_pricing()
    for role, has_it in ((roles.REVIEWER, False), (roles.OPERATOR, False), (roles.REVIEWER, True)):
        route(client_of(role, with_permission=has_it), run)
        assert all_pricing() == before, (role, has_it)
    route(client_of(roles.OPERATOR, with_permission=True), run)
    assert all_pricing() != before


def test_nobody_else_sees_usage_settings_or_its_stored_replies(run, reviewer, operator):
    for client in (reviewer, operator, client_of(roles.REVIEWER, with_permission=True)):
        assert client.get(reverse("usage:settings", args=[run.pk])).status_code == 403
        assert client.post(reverse("usage:try_settings", args=[run.pk])).status_code == 403
