import pytest

from catalog.models import Criteria, SubGroup
from tests.criteria.pages import url


@pytest.fixture
def parts(metric):
    criteria = metric.task.criteria
    Criteria.objects.create(application=criteria.application, name="Nightly")
    sub_group = SubGroup.objects.create(criteria=criteria, area="general", name="FAQ")
    return {"metric": metric, "task": metric.task, "subgroup": sub_group, "criteria": criteria}


def actions(parts):
    criteria = parts["criteria"]
    yield url("criteria_limit", criteria, "max_error_rate")
    yield url("metric_limit", parts["metric"], "pass_score")
    yield url("criteria_import")
    for name in ("default", "duplicate", "rename", "judges"):
        yield url(f"criteria_{name}", criteria)
    for model, instance in parts.items():
        yield url(f"{model}_add", criteria=criteria, task=parts["task"], kind="bleu")
        yield url(f"{model}_change", instance)
        yield url(f"{model}_delete", instance)


def test_only_an_operator_changes_anything(operator, pricing_administrator, reviewer, parts):
    for address in actions(parts):
        clients = (pricing_administrator, reviewer, operator)
        *refused, allowed = (c.post(address, {"post": "yes"}).status_code for c in clients)
        assert refused == [403, 403], address
        assert allowed in (200, 302), address


def test_a_pricing_administrator_views_without_controls(pricing_administrator, reviewer, parts):
    for model, instance in parts.items():
        page = pricing_administrator.get(url(f"{model}_change", instance))
        assert instance.name in page.text
        for control in ("data-saves-to", "_save", "_preview", "/delete/", "/add/?"):
            assert control not in page.text
        assert reviewer.get(url(f"{model}_change", instance)).status_code == 403
    export = url("criteria_export", parts["criteria"])
    assert [c.get(export).status_code for c in (pricing_administrator, reviewer)] == [200, 403]


def test_following_a_link_changes_nothing(operator, criteria):
    for name in ("default", "duplicate"):
        assert operator.get(url(f"criteria_{name}", criteria)).status_code == 405
