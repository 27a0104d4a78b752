"""One served site and one browser, since starting them takes longer than the checks."""

import re

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from evalsite import roles
from tests import factories
from tests.access import scene
from tests.access.routes import addresses
from tests.loopback import serving

MAIN_PAGES = """
    admin:index admin:catalog_application_change admin:catalog_version_change admin:catalog_upload
    admin:catalog_benchmarkset_changelist admin:catalog_criteria_change admin:catalog_metric_change
    admin:runs_run_launch admin:runs_run_changelist admin:runs_quickevaluation_change
    admin:catalog_benchmarkset_change admin:catalog_evaluationmodel_change
    admin:catalog_change_changelist admin:usage_ledger_changelist runs:task usage:settings
    reports:metric reports:summary reports:group reports:cases reports:usage reports:trend
""".split()  # noqa: SIM905
SERIOUS = ("serious", "critical")
MOST_TABS = 120
# Colours are measured once the theme's fades have ended.
SETTLED = """dark => document.documentElement.matches(".dark, [data-theme=dark]") === dark
    && document.getAnimations().every(it => !(it instanceof CSSTransition))"""
SHOWS_FOCUS = """it => {
    const style = getComputedStyle(it);
    const isOutlined = style.outlineStyle !== "none" && parseFloat(style.outlineWidth) > 0;
    return it.checkVisibility() && isOutlined;
}"""


def violations(page, url):
    for theme in ("light", "dark"):
        page.emulate_media(color_scheme=theme)
        page.goto(url)
        page.wait_for_function(SETTLED, arg=theme == "dark")
        for rule in Axe().run(page).response["violations"]:
            for node in rule["nodes"]:
                if node["impact"] in SERIOUS:
                    cause = " ".join(node["failureSummary"].split())
                    yield f"{url} ({theme}) {rule['id']}: {node['html'][:200]} {cause}"


def tab_to(page, target):
    """Each stop on the way must show that it has the focus."""
    expect(target).to_be_visible()
    for _ in range(MOST_TABS):
        if target.evaluate("it => it === document.activeElement"):
            return
        page.keyboard.press("Tab")
        focused = page.evaluate_handle("document.activeElement")
        assert focused.evaluate(SHOWS_FOCUS), focused.evaluate("it => it.outerHTML.slice(0, 300)")
    raise AssertionError(f"Tab never reaches {target}")


def follow(page, role, name, within="body"):
    tab_to(page, page.locator(within).get_by_role(role, name=name).first)
    with page.expect_navigation():
        page.keyboard.press("Enter")


def log_in_by_keyboard(page, user):
    page.goto("/login/?next=/admin/")
    for label, text in (("Username", user.username), ("Password", factories.PASSWORD)):
        tab_to(page, page.get_by_label(label))
        page.keyboard.type(text)
    follow(page, "button", "Log in")


def run_and_reach_a_wrong_answer_by_keyboard(page):
    follow(page, "link", "Run evaluation")
    follow(page, "button", "Continue")
    follow(page, "button", "Start run")
    scene.wait_for_the_workers()
    page.reload()
    follow(page, "link", re.compile("^Report$"))
    tab_to(page, page.locator("summary", has_text="not met").first)
    page.keyboard.press("Enter")
    follow(page, "link", "정확도", within="details[open]")
    expect(page.locator(".case").first).to_contain_text("틀린 답")


def test_the_main_pages_pass_axe_work_by_keyboard_and_call_no_other_host(page, site):
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    with serving(scene.answering_in_korean()) as server:
        named = addresses(scene.build(server, finish=scene.wait_for_the_workers))
        found = list(violations(page, "/login/"))
        log_in_by_keyboard(page, factories.user(roles.OPERATOR, roles.PRICING_ADMINISTRATOR))
        found += [each for name in MAIN_PAGES for each in violations(page, named[name])]
        assert not found, "\n".join(found)
        page.goto("/admin/")
        run_and_reach_a_wrong_answer_by_keyboard(page)
    assert {url for url in requested if not url.startswith((f"{site.url}/", "data:"))} == set()
