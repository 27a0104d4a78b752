from decimal import Decimal

import pytest

from catalog.models import Change, Criteria, Metric
from tests.criteria.pages import url


def test_a_limit_is_saved_and_logged_with_who_and_both_values(operator, metric):
    response = operator.post(url("metric_limit", metric, "max_failure_rate"), {"value": "12.50%"})
    assert response.json() == {"value": "12.5"}
    assert Metric.objects.get().max_failure_rate == Decimal("12.5")
    logged = Change.objects.values_list("username", "before", "after").get()
    assert logged == (operator.user.username, "10", "12.5")


def test_a_blank_failure_rate_returns_to_the_areas_default(operator, metric):
    Metric.objects.update(max_failure_rate=40)
    response = operator.post(url("metric_limit", metric, "max_failure_rate"), {"value": ""})
    assert response.json() == {"value": "10"}


@pytest.mark.parametrize("typed", ["", "1.1", "-0.1", "NaN", "half", "1e999", "0.1234567", "1%"])
def test_a_bad_pass_score_is_refused(operator, metric, typed):
    response = operator.post(url("metric_limit", metric, "pass_score"), {"value": typed})
    assert response.json()["error"].startswith("Not saved")
    assert Metric.objects.get().pass_score == Decimal("0.5")


def test_the_permitted_error_rate_is_edited_the_same_way(operator, criteria):
    operator.post(url("criteria_limit", criteria, "max_error_rate"), {"value": "0"})
    assert Criteria.objects.get().max_error_rate == 0


@pytest.mark.parametrize("name", ["name", "min_value"])
def test_only_the_limits_that_a_metric_has_can_be_set(operator, metric, name):
    assert operator.post(url("metric_limit", metric, name), {"value": "1"}).status_code == 404
