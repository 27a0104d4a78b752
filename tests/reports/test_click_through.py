from aiohttp import web
from playwright.sync_api import expect

from catalog.models import Job
from evalsite import roles
from runs.models import Run
from tests import factories
from tests.loopback import chat_completion, serving
from tests.processes import log_in, wait_until
from tests.reports import scenes
from tests.runs.endpoints import verdict

MARKUP = "</script><img src=x onerror=alert(1)><b id=injected>{{7}} %(a)s"


def open_report(page, criteria):
    factories.start(criteria)
    wait_until(lambda: Run.objects.filter(report__latest__isnull=False).exists())
    log_in(page, factories.user(roles.REVIEWER))


def click(page, locator, **options):
    with page.expect_navigation():
        locator.click(**options)


def drawn_chart(page):
    # Chart.js sets the width when it takes a canvas over.
    return page.locator("canvas[data-bars][width]")


def rows_shown(page):
    return page.locator(".case").evaluate_all("cards => cards.map(card => +card.dataset.row)")


def test_a_card_a_cell_and_a_bar_lead_to_their_cases(page):
    criteria = factories.criteria()
    scenes.add_task(criteria, {"v1": "+++-", "v2": "--++"}, "exact_match")
    scenes.add_task(criteria, {"v1": "++++", "v2": "++-+"}, "contains")
    open_report(page, criteria)

    card = page.locator(".group-card").nth(1)
    card.get_by_text("2 metrics not met").click()
    click(page, card.locator(".metric-line", has_text="exact_match"))
    assert rows_shown(page) == [1, 2]

    click(page, page.locator(".tabs").get_by_text("General Performance"))
    click(page, page.locator("[data-cell=only_a]"))
    assert rows_shown(page) == [1, 2, 3]

    chart = drawn_chart(page)
    bar = chart.evaluate("it => Chart.getChart(it).getDatasetMeta(0).data[1].getCenterPoint()")
    click(page, chart, position=bar)
    assert rows_shown(page) == [3]
    expect(page.locator(".case .card-head")).to_contain_text("contains")

    page.go_back()
    click(page, page.get_by_role("link", name="Swap"))
    expect(page.locator("[data-cell=only_a]")).to_contain_text("Only v2 correct")
    click(page, page.locator(".metric-card .bar").first)
    assert rows_shown(page) == [4]

    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.get_by_role("button", name="Share").click()
    expect(page.get_by_role("button", name="Link copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == page.url


def test_markup_in_names_questions_answers_and_reasons_stays_text(page):
    async def judge(request):
        reply = verdict(await request.json()) | {"reason": MARKUP}
        return web.json_response(chat_completion(reply))

    with serving(judge) as server:
        criteria = factories.criteria(name=MARKUP)
        rows = [{"query": MARKUP, "expected_response": "yes", MARKUP: MARKUP}] * 8
        judged = {"kind": "answer_accuracy", "model": factories.model(server.url)}
        named = {"kind": "accuracy", "name": MARKUP}
        task = factories.task(criteria, rows, named, judged, name=MARKUP)
        factories.uploaded_version(task, "v1", ["yes"] * 8)
        factories.uploaded_version(task, MARKUP, [MARKUP] * 8)
        open_report(page, criteria)
    report = page.url
    for path in ("", "run/", "criteria/", "revisions/", "cases/", "area/general/?cell=only_a"):
        page.goto(report + path)
        expect(page.locator(".report-tab")).to_contain_text(MARKUP)
        assert page.locator("#injected, main img").count() == 0
    chart = drawn_chart(page)
    assert chart.evaluate("it => Chart.getChart(it).data.labels") == [MARKUP]
    page.goto(report + "area/general/?cell=both_correct")
    expect(page.locator(".case-reason").first).to_contain_text(MARKUP)


def test_a_cells_chart_and_the_version_details_charts_share_a_page(page):
    criteria = factories.criteria()
    rows = [row | {"channel": "ab"[n % 2]} for n, row in enumerate(factories.questions(12))]
    scenes.add_task(criteria, {"v1": "+" * 12, "v2": "-" * 12}, rows=rows)
    open_report(page, criteria)
    wait_until(lambda: not Job.objects.filter(state__in=Job.UNFINISHED).exists())
    page.goto(page.url + "area/general/?cell=only_a")
    expect(page.locator("canvas[width]")).to_have_count(3)
