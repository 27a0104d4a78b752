from playwright.sync_api import expect

from evalsite import roles
from runs.models import Run
from tests import factories
from tests.processes import log_in
from tests.reports.scenes import add_task


def test_requests_are_tried_under_the_sites_content_security_policy(page):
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

    upload = page.locator(".opblock", has_text="Make a benchmark set from a file")
    upload.locator(".opblock-summary-control").click()
    upload.get_by_role("button", name="Try it out").click()
    field = "tr[data-property-name={}]".format
    upload.locator(f"{field('application_id')} input").fill(str(criteria.application_id))
    upload.locator(f"{field('name')} input").fill("Tried")
    for column in ("tone", "channel"):
        upload.locator(field("inputs")).get_by_role("button", name="Add string item").click()
        upload.locator(f"{field('inputs')} input[type=text]").last.fill(column)
    rows = b"A title\n\nquery,tone,channel\nWhy?,calm,web\n"
    upload.locator("[type=file]").set_input_files(
        {"name": "rows.csv", "mimeType": "text/csv", "buffer": rows}
    )
    upload.get_by_role("button", name="Execute").click()
    expect(upload.locator(".live-responses-table tbody .response-col_status")).to_have_text("201")
    tried = criteria.application.benchmark_sets.get(name="Tried")
    assert tried.roles == dict.fromkeys(["query", "tone", "channel"], "input")
