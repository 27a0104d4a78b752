import pytest
from cryptography.fernet import Fernet
from django.contrib.admin.models import LogEntry
from django.core import serializers

from catalog.models import Change, EvaluationModel, Version
from tests.setup.forms import (
    SECRET,
    URL,
    errors_of,
    model_form,
    page_of,
    text_of,
    version_form,
    version_with_secret,
)

ADD = "/admin/catalog/version/add/"
ADD_MODEL = "/admin/catalog/evaluationmodel/add/"
OTHER_HOST = "http://127.0.0.1:10/chat"


def secrets_of(endpoint):
    endpoint.refresh_from_db()
    return endpoint.secrets_for(endpoint.url)


def everything_stored():
    models = (Version, EvaluationModel, Change, LogEntry)
    return serializers.serialize("json", [row for model in models for row in model.objects.all()])


@pytest.mark.parametrize("header", [("Authorization", SECRET), ("X-Tenant", SECRET, "on")])
def test_a_secret_header_is_in_no_page_or_table(operator, criteria, header):
    operator.post(ADD, version_form(criteria, [header, ("Accept-Language", "ko")]))
    version = Version.objects.get()
    assert secrets_of(version) == {header[0]: SECRET}
    assert version.headers == {"Accept-Language": "ko"}
    assert SECRET not in everything_stored()
    page = text_of(operator.get(page_of(version)))
    assert header[0] in page
    assert SECRET not in page


@pytest.mark.parametrize(
    "fields", [{"headers": [("X-Api-Key", SECRET)]}, {"kind": "chat", "api_key": SECRET}]
)
def test_a_refused_form_asks_for_its_secret_again_without_showing_it(operator, criteria, fields):
    page = text_of(operator.post(ADD, version_form(criteria, name="", **fields)))
    assert "Enter the secret again" in page
    assert SECRET not in page


@pytest.mark.parametrize(
    "fields",
    [
        {"headers": [(f"Authorization: Bearer {SECRET}", "")]},
        {"kind": "chat", "parameters": [("api_key", SECRET)]},
    ],
)
def test_a_key_in_the_wrong_box_is_refused_and_not_shown_again(operator, criteria, fields):
    response = operator.post(ADD, version_form(criteria, **fields))
    assert errors_of(response)
    assert SECRET not in text_of(response)


def test_a_secret_header_can_be_kept_replaced_and_removed(operator, criteria):
    version = version_with_secret(criteria)
    operator.post(page_of(version), version_form(criteria, [("Authorization", "")], url=f"{URL}2"))
    assert secrets_of(version) == {"Authorization": SECRET}
    assert [change.field for change in Change.objects.all()] == ["url"]

    operator.post(page_of(version), version_form(criteria, [("Authorization", "Bearer new")]))
    assert secrets_of(version) == {"Authorization": "Bearer new"}
    operator.post(page_of(version), version_form(criteria))
    assert secrets_of(version) == {}


def test_a_secret_header_cannot_be_saved_empty(operator, criteria):
    response = operator.post(ADD, version_form(criteria, [("Authorization", "")]))
    assert "Enter the value" in errors_of(response)["headers"]


def test_another_host_asks_for_the_secret_again(operator, criteria):
    version = version_with_secret(criteria)
    kept = version_form(criteria, [("Authorization", "")], url=OTHER_HOST)
    assert "Enter it again" in errors_of(operator.post(page_of(version), kept))["headers"]
    operator.post(page_of(version), kept | {"headers-0-value": SECRET})
    assert (secrets_of(version), version.url) == ({"Authorization": SECRET}, OTHER_HOST)


def test_an_api_key_can_be_kept_and_removed_but_follows_no_other_host(operator):
    operator.post(ADD_MODEL, model_form(URL, api_key=SECRET))
    model = EvaluationModel.objects.get()
    operator.post(page_of(model), model_form(URL, name="renamed"))
    assert (secrets_of(model), model.name) == ({"api_key": SECRET}, "renamed")
    assert SECRET not in everything_stored() + text_of(operator.get(page_of(model)))

    assert "api_key" in errors_of(operator.post(page_of(model), model_form(OTHER_HOST)))
    operator.post(page_of(model), model_form(OTHER_HOST, remove_api_key="on"))
    assert (secrets_of(model), model.url) == ({}, OTHER_HOST)


def test_a_wrong_encryption_key_loses_no_secret(operator, criteria, settings):
    version = version_with_secret(criteria)
    keys, settings.ENCRYPTION_KEYS = settings.ENCRYPTION_KEYS, [Fernet.generate_key()]
    assert "cannot be read" in text_of(operator.get(page_of(version)))
    operator.post(page_of(version), version_form(criteria, name="renamed"))
    settings.ENCRYPTION_KEYS = keys
    assert (secrets_of(version), version.name) == ({"Authorization": SECRET}, "renamed")


@pytest.mark.parametrize(
    "url",
    [
        *(f"{URL}?q=1&{name}={SECRET}" for name in ("key", "api-key", "serviceKey", "code")),
        f"http://me:{SECRET}@127.0.0.1:9/chat",
    ],
)
def test_a_key_in_the_url_is_refused_and_not_shown_again(operator, criteria, url):
    for response in (
        operator.post(ADD, version_form(criteria, url=url)),
        operator.post(ADD_MODEL, model_form(url)),
    ):
        assert "secret header" in errors_of(response)["url"]
        assert SECRET not in text_of(response)
        assert URL in text_of(response)


def test_ordinary_query_parameters_are_not_taken_for_keys(operator, criteria):
    url = f"{URL}?keyword={{{{query}}}}&key={{{{id}}}}&max_tokens=50&code=ko&sort_key=date"
    operator.post(ADD, version_form(criteria, url=url))
    assert Version.objects.get().url == url
