import pytest

from evalsite import roles
from tests import factories
from tests.failures.runs import (
    bank_rows,
    bank_task,
    finished,
    group_url,
    judge,
    judged_by,
    names_for,
)
from tests.loopback import serving
from tests.processes import log_in

MARKUP = "</script><img src=x onerror=alert(1)><script>alert(2)</script>"
CENTRE_OF_MARK = """([selector, label]) => {
    const chart = Chart.getChart(document.querySelector(selector));
    const labelOf = (mark, at) => mark.$context.raw?._data?.label ?? chart.data.labels[at];
    const marks = chart.getDatasetMeta(0).data;
    return marks.find((mark, at) => labelOf(mark, at).includes(label)).getCenterPoint();
}"""


@pytest.fixture
def report(transactional_db):
    """Listed before `page`, so that the site's own workers have nothing to take."""
    rows = [row | {"query": f"{row['query']} {MARKUP}"} for row in bank_rows()]
    rows = [row | {MARKUP: MARKUP + row["channel"]} for row in rows]
    reasons = {"card": MARKUP, "loan": f"Invented. {MARKUP}"}
    with serving(judge(lambda body: names_for(body, "<img src=x>"), reasons)) as server:
        return finished(bank_task(judged_by(factories.model(server.url)), rows=rows).criteria)


def click_mark(page, selector, label):
    centre = page.evaluate(CENTRE_OF_MARK, [selector, label])
    page.locator(selector).hover(position=centre)
    with page.expect_navigation():
        page.locator(selector).click(position=centre)
    return page.inner_text("main")


def test_a_box_and_a_bar_lead_to_their_cases_and_markup_stays_text(report, page):
    dialogs = []
    page.on("dialog", lambda dialog: dialogs.append(dialog.message) or dialog.dismiss())
    log_in(page, factories.user(roles.REVIEWER))

    page.goto(group_url(report))
    shown = click_mark(page, "[data-treemap]", "credit")
    assert "20 cases" in shown
    assert shown.count("credit card was stolen") >= 10
    assert "mortgage loan" not in shown

    page.goto(f"{group_url(report)}?by=channel")
    shown = click_mark(page, "[data-rates]", "phone")
    assert "10 cases" in shown
    assert "channel = phone" in shown
    assert shown.count("mortgage loan") >= 10

    page.goto(group_url(report))
    with page.expect_navigation():
        page.locator("#by-metadata nav").get_by_role("link", name=MARKUP).press("Enter")
    click_mark(page, "[data-rates]", "</script>")
    page.go_back()
    assert f"{MARKUP}web" in page.inner_text("#by-metadata")
    assert "<img src=x> credit" in page.inner_text("#query-clusters")
    assert "<img src=x> invented" in page.inner_text("#reason-clusters")
    assert page.locator("main img").count() == 0
    assert dialogs == []
