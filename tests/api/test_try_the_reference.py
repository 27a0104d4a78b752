from playwright.sync_api import expect

from evalsite import roles
from runs.models import Run
from tests import factories
from tests.processes import log_in
from tests.reports.scenes import add_task


def test_a_request_is_tried_under_the_sites_content_security_policy(page):
    criteria = factories.criteria()
    add_task(criteria, {"v1": "+"})
    version = criteria.application.versions.get()
    log_in(page, factories.user(roles.OPERATOR))
    page.goto("/api/docs")
    page.get_by_text("Start a run", exact=True).click()
    page.get_by_role("button", name="Try it out").click()
    body = f'{{"criteria_id": {criteria.pk}, "version_ids": [{version.pk}]}}'
    page.locator("textarea.body-param__text").fill(body)
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table tbody .response-col_status")).to_have_text("201")
    assert Run.objects.count() == 1
