from playwright.sync_api import expect

from evalsite import roles
from reports.models import Revision
from tests import factories
from tests.loopback import serving
from tests.processes import log_in, wait_until
from tests.usage.scenes import application, criteria_with


def test_from_setup_needed_to_a_priced_chart(page):
    with serving(application()) as server:
        run = factories.start(criteria_with(server, {"v1": {}, "v2": {}}))
        wait_until(Revision.objects.exists)
    log_in(page, factories.user(roles.PRICING_ADMINISTRATOR))
    page.goto(f"/reports/{run.pk}/usage/")
    expect(page.get_by_text("Setup needed", exact=True)).to_have_count(2)
    expect(page.get_by_text("SAMPLE", exact=True)).to_have_count(2)

    page.get_by_role("link", name="Usage settings").click()
    step = page.locator(".usage-step:visible")

    def field(name):
        return step.get_by_role("textbox", name=name, exact=True)

    step.get_by_title("usage.prompt_tokens", exact=True).click()
    step.get_by_role("radio", name="Output token path").check()
    step.get_by_title("usage.completion_tokens", exact=True).click()
    expect(field("Output token path")).to_have_value("usage.completion_tokens")
    field("Input price").fill("0")
    field("Output price").fill("1000")
    expect(step.get_by_role("status")).to_contain_text("It costs $0.1")

    page.get_by_role("button", name="Next").click()
    step.get_by_role("button", name="Use the suggested paths").click()
    field("Input price").fill("0")
    field("Output price").fill("-500")
    page.get_by_role("button", name="Save").click()
    expect(field("Output price")).to_be_focused()
    expect(step).to_contain_text("greater than or equal to 0")
    field("Output price").fill("500")
    page.get_by_role("button", name="Save").click()

    # Each version wrote 2,190 tokens.
    bars = page.locator("a.usage-bar")
    expect(bars).to_have_count(2)
    assert [bar.get_attribute("aria-label") for bar in bars.all()] == ["v2: $1.10", "v1: $2.19"]
    half, whole = (bar.locator("span").bounding_box()["width"] for bar in bars.all())
    assert round(whole / half, 1) == 2
    expect(page.get_by_text("SAMPLE", exact=True)).to_have_count(0)

    page.get_by_role("link", name="Tokens", exact=True).click()
    page.locator(".outliers a").click()
    expect(page.locator("tbody tr")).to_contain_text(["question 7"])
