import asyncio
import threading

from aiohttp import web
from playwright.sync_api import expect

from catalog.models import Criteria
from evalsite import roles
from runs.models import Case, Run
from tests import factories
from tests.loopback import serving
from tests.processes import log_in
from tests.run_pages.pages import LIST, launch_url, set_up
from tests.runs.endpoints import service, times_asked

SLOW = {"timeout": 60_000}


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_a_run_goes_from_launch_through_stop_resume_and_retry_to_its_results(page):
    may_hurry, broken = threading.Event(), {"question 2"}

    async def unreliable(request, body):
        await asyncio.sleep(0 if may_hurry.is_set() else 0.5)
        return web.Response(status=400, text="No.") if body["query"] in broken else None

    with serving(service(override=unreliable)) as server:
        set_up(server, 300, concurrency=2)
        log_in(page, factories.user(roles.OPERATOR))
        page.goto(LIST)
        page.get_by_role("link", name="Run evaluation").click()
        press(page, "Continue")
        expect(page.get_by_label("Name")).to_have_value("Run#1")
        page.get_by_role("button", name="Start run").dblclick()

        state, tasks = page.locator("[data-state]"), page.locator(".run-task")
        name = page.get_by_label("Name", exact=True)
        name.fill("Half typ")
        expect(tasks).to_contain_text("Fetching", **SLOW)
        expect(page.locator(".run-state")).to_contain_text("left", **SLOW)
        expect(page.locator(".run-state")).to_contain_text("1 error", **SLOW)
        page.keyboard.type("ed")
        expect(name).to_have_value("Half typed")
        page.keyboard.press("Enter")
        expect(page.get_by_role("button", name="Half typed")).to_be_visible()

        press(page, "Stop")
        expect(state).to_have_text("Stopped")
        may_hurry.set()
        press(page, "Resume")
        expect(state).to_have_text("Completed", **SLOW)
        expect(tasks).to_contain_text("Partial fetch")
        broken.clear()
        press(page, "Retry")
        expect(tasks).to_contain_text("Fetched", **SLOW)
        expect(page.locator(".run-verdicts")).to_have_text("Pass v1", **SLOW)

    page.get_by_role("button", name="Half typed").click()
    expect(tasks).to_have_count(0)
    page.get_by_role("link", name="Results").click()
    page.get_by_role("link", name=Run.objects.get().tasks.get().name).click()
    page.get_by_role("searchbox").fill("question 299")
    press(page, "Search")
    expect(page.locator(".result")).to_contain_text(["answer 299"])
    assert Case.objects.filter(score=1).count() == 300
    assert times_asked(server)["question 2"] == 2


def test_the_launch_page_follows_the_versions_that_are_switched_on(page, server):
    criteria = factories.criteria()
    rows = [{"query": "q", "expected_response": "a", "reference_context": "c"}]
    factories.task(criteria, rows, "exact_match", "mrr", name="Loans")
    factories.http_version(criteria, server.url, "plain")
    outputs = {"response": "answer", "retrieved_context": "docs"}
    factories.http_version(criteria, server.url, "rag", outputs=outputs)
    other = Criteria.objects.create(application=criteria.application, name="Nightly")
    log_in(page, factories.user(roles.OPERATOR))
    page.goto(launch_url(criteria))
    plain, rag, task, exact, mrr = (
        page.get_by_label(name, exact=True)
        for name in ("plain", "rag", "Loans", "exact_match", "mrr")
    )

    expect(mrr).to_be_disabled()
    expect(page.get_by_text("nor an output of “plain”")).to_be_visible()
    plain.uncheck()
    expect(mrr).to_be_checked()
    rag.uncheck()
    expect(task).to_be_disabled()
    rag.check()
    task.uncheck()
    expect(mrr).not_to_be_checked()
    task.check()
    exact.uncheck()

    switcher = page.get_by_label("Criteria", exact=True)
    switcher.select_option(str(other.pk))
    expect(page.get_by_text("This Criteria has no tasks")).to_be_visible()
    switcher.select_option(str(criteria.pk))
    assert [box.is_checked() for box in (plain, rag, exact, mrr)] == [False, True, False, True]
