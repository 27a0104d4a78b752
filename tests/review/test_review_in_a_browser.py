from playwright.sync_api import expect

from reports.models import Mark
from tests import factories
from tests.processes import wait_until
from tests.reports.scenes import add_task
from tests.reports.test_click_through import MARKUP, click, open_report, rows_shown


def press_in_korean(page, code, letter):
    event = {"code": code, "key": letter, "bubbles": True}
    page.locator(":focus").dispatch_event("keydown", event)


def stored():
    return list(Mark.objects.order_by("row").values_list("row__key", "is_right", "note"))


def test_a_reviewer_marks_by_keyboard_signs_off_and_follows_the_trend(page):
    criteria = factories.criteria()
    add_task(criteria, {MARKUP: "+--+"}, {"kind": "exact_match", "name": MARKUP})
    open_report(page, criteria)

    page.locator(".signing summary").click()
    page.get_by_label("Comment").fill(MARKUP)
    click(page, page.get_by_role("button", name="Reject"))
    page.emulate_media(media="print")
    expect(page.locator(".sign-off .text")).to_have_text(MARKUP)
    expect(page.locator(".sign-off")).to_be_visible()
    expect(page.locator(".signing")).to_be_hidden()
    page.emulate_media(media="screen")

    click(page, page.get_by_role("link", name="Trend"))
    chart = page.locator("canvas[data-trend][width]")
    assert chart.evaluate("it => Chart.getChart(it).data.datasets[0].label") == MARKUP
    assert page.locator("#injected, main img").count() == 0
    point = chart.evaluate("it => Chart.getChart(it).getDatasetMeta(0).data[0].getCenterPoint()")
    click(page, chart, position=point)
    assert rows_shown(page) == [2, 3]

    page.wait_for_load_state()
    page.evaluate("window.notReloaded = true")
    page.keyboard.type(f"jrn{MARKUP}\n")
    press_in_korean(page, "KeyJ", "ㅓ")
    press_in_korean(page, "KeyW", "ㅈ")
    states = page.locator(".mark-state")
    expect(states).to_contain_text([MARKUP, "Marked wrong"])
    assert stored() == [("2", True, MARKUP), ("3", False, "")]
    page.keyboard.type("c")
    wait_until(lambda: page.get_by_role("button", pressed=True).count() == 1)
    assert stored() == [("2", True, MARKUP)]
    assert page.evaluate("window.notReloaded")
    assert page.locator("#injected, main img").count() == 0

    click(page, page.locator(".metric-link").first)
    assert rows_shown(page) == [2]
