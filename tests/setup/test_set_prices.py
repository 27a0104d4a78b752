from decimal import Decimal

import pytest

from catalog.models import Change, EvaluationModel, Version
from tests import factories
from tests.setup.forms import (
    URL,
    errors_of,
    model_form,
    page_of,
    text_of,
    version_form,
    version_with_secret,
)

PRICING = {"input_price": "2.5", "output_price": "10", "input_tokens_path": "usage.sent"}


@pytest.fixture
def priced(criteria):
    return version_with_secret(criteria, input_price=Decimal("1.25"), input_tokens_path="old.path")


def test_a_pricing_administrator_changes_prices_and_nothing_else(
    pricing_administrator, criteria, priced
):
    form = version_form(criteria, name="other", url=f"{URL}/other", concurrency=99, **PRICING)
    pricing_administrator.post(page_of(priced), form)
    saved = Version.objects.get()
    assert (saved.input_price, saved.input_tokens_path) == (Decimal("2.5"), "usage.sent")
    assert (saved.name, saved.connection, saved.concurrency) == ("v1", priced.connection, 8)
    assert saved.encrypted_secrets == priced.encrypted_secrets
    logged = Change.objects.get(field="input_price")
    assert (logged.before, logged.after) == ("1.25", "2.5")


def test_a_pricing_administrator_prices_a_model_and_nothing_else(pricing_administrator):
    model = factories.model(URL)
    pricing_administrator.post(page_of(model), model_form(f"{URL}/other", api_key="k", **PRICING))
    saved = EvaluationModel.objects.get()
    assert (saved.output_price, saved.config, saved.encrypted_secrets) == (10, model.config, "")


def test_a_pricing_administrator_cannot_add_copy_or_delete(pricing_administrator, priced):
    for address in (
        "/admin/catalog/version/add/",
        "/admin/catalog/version/add/test/",
        "/admin/catalog/evaluationmodel/add/",
        page_of(priced, "duplicate"),
        page_of(priced, "delete"),
        page_of(priced.application),
    ):
        assert pricing_administrator.post(address, {"post": "yes"}).status_code == 403


def test_an_operator_sees_prices_but_no_post_sets_them(operator, criteria, priced):
    page = text_of(operator.get(page_of(priced)))
    assert "old.path" in page
    assert 'name="input_price"' not in page

    operator.post(page_of(priced), version_form(criteria, name="renamed", **PRICING))
    operator.post("/admin/catalog/version/add/", version_form(criteria, name="new", **PRICING))
    operator.post("/admin/catalog/evaluationmodel/add/", model_form(URL, **PRICING))
    assert list(Version.objects.values_list("name", "input_price", "input_tokens_path")) == [
        ("renamed", Decimal("1.25"), "old.path"),
        ("new", None, ""),
    ]
    assert EvaluationModel.objects.get().input_price is None


def test_only_the_pricing_permission_copies_prices_with_a_version(operator, superuser, priced):
    operator.post(page_of(priced, "duplicate"))
    superuser.post(page_of(priced, "duplicate"))
    copies = Version.objects.exclude(pk=priced.pk).values_list("input_price", "input_tokens_path")
    assert list(copies) == [(None, ""), (Decimal("1.25"), "old.path")]


def test_a_negative_price_and_a_malformed_path_are_refused_beside_their_fields(
    pricing_administrator, priced
):
    form = {"input_price": "-1", "output_tokens_path": "usage[["}
    assert set(errors_of(pricing_administrator.post(page_of(priced), form))) == set(form)
