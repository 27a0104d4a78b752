import math

import pytest
from playwright.sync_api import expect

from catalog.models import Generation
from evalsite import roles
from runs.models import Case
from tests import factories
from tests.generation.files import fact
from tests.processes import log_in, wait_until
from tests.quick.pages import table

PATIENCE = 90_000


@pytest.fixture
def form(stand_in, page):
    page.set_default_timeout(PATIENCE)
    log_in(page, factories.user(roles.OPERATOR))
    page.goto("/admin/")
    page.get_by_role("link", name="Try a quick evaluation").click()
    page.get_by_role("link", name="New quick evaluation").click()
    page.fill("[name=name]", "상담 점검")
    return page


def reaches(page, stage):
    expect(page.locator("[data-stage]")).to_have_text(stage, timeout=PATIENCE)


def download(page, selector):
    with page.expect_download() as started:
        page.click(selector)
    return started.value.path().read_bytes()


def stop_and_finish_the_run(page, stand_in):
    wait_until(Case.objects.exists)
    page.click("[name=stop]")
    reaches(page, "Stopped")
    kept = set(Case.objects.values_list("pk", "score"))
    stand_in.allowed = math.inf
    page.click("[name=resume]")
    reaches(page, "Completed")
    assert kept < set(Case.objects.values_list("pk", "score"))


def test_from_the_template_to_the_result_csv(form, stand_in):
    page = form
    page.click("#save")
    reaches(page, "Awaiting upload")
    rows = "".join(f"질문 {n}번은?,={n}+1 입니다.,문서 {n}번입니다.\r\n" for n in range(10))
    filled = download(page, "#template-csv") + rows.encode()
    stand_in.allowed = 6
    page.set_input_files(
        "[name=file]", {"name": "답.csv", "mimeType": "text/csv", "buffer": filled}
    )
    page.click("#upload")
    page.get_by_role("link", name="bolt Quick evaluation").click()
    reaches(page, "Evaluating")
    stop_and_finish_the_run(page, stand_in)

    lines = table(download(page, "text=Result CSV"))
    assert [(line["query"], line["llm_answer"]) for line in lines] == [
        (f"질문 {n}번은?", f"'={n}+1 입니다.") for n in range(10) for _metric in range(2)
    ]
    assert {line["error"] for line in lines} == {""}


def test_from_a_document_to_a_generated_set_to_a_report(form, stand_in):
    page = form
    outputs = {"response": "answer", "retrieved_context": "contexts"}
    version = factories.http_version(
        factories.criteria(), f"{stand_in.server.url}/app", outputs=outputs
    )
    text = "\n\n".join(fact("fees", n) for n in range(250)).encode()
    stand_in.allowed = 4
    page.check("[value=automatic]")
    page.fill("[name=writing-wanted]", "10")
    page.set_input_files(
        "[type=file]", {"name": "규정.md", "mimeType": "text/plain", "buffer": text}
    )
    page.click("#save")
    expect(page.locator("#generation-count")).to_contain_text("4 of 10", timeout=PATIENCE)
    page.click("[name=stop]")
    reaches(page, "Generation stopped")
    kept = table(download(page, "#template-csv"))
    stand_in.allowed = math.inf
    page.click("[name=resume]")
    reaches(page, "Generated")
    rows = table(download(page, "#template-csv"))
    assert len(kept) == 4 and rows[:4] == kept
    assert len({row["query"] for row in rows}) == len(rows) == Generation.objects.get().made == 10

    stand_in.allowed = len(stand_in.server.calls) + 14
    page.select_option("[name=version]", str(version.pk))
    page.click("#send")
    stop_and_finish_the_run(page, stand_in)
    assert Case.objects.exclude(score=None).count() == 20
    page.click("text=Full report")
    expect(page.locator("main")).to_contain_text("General Performance", timeout=PATIENCE)
