from aiohttp import web
from playwright.sync_api import expect

from catalog.models import Metric, SubGroup
from evalsite import roles
from tests import factories
from tests.criteria.pages import url
from tests.loopback import chat_completion, serving
from tests.processes import log_in
from tests.suite.files import FILES, UNPRICED, zipped


def test_an_operator_imports_a_suite_edits_a_limit_in_place_and_adds_a_task(page):
    log_in(page, factories.user(roles.OPERATOR))
    page.goto(url("criteria_changelist"))
    page.get_by_role("link", name="Import a suite").click()
    suite = zipped(FILES | {"suite.toml": UNPRICED})
    page.get_by_label("Suite").set_input_files({"name": "a.zip", "mimeType": "", "buffer": suite})
    expect(page.get_by_role("rowheader", name="Questions › Support")).to_be_visible()
    assert not Metric.objects.exists()
    page.get_by_role("button", name="Import", exact=True).click()

    row = page.get_by_role("row").filter(has_text="Support")
    for typed, answer in (("3", "less than or equal to 1"), ("0.80", "Saved")):
        page.get_by_label("Support: Pass score").fill(typed)
        page.keyboard.press("Enter")
        expect(row).to_contain_text(answer)
    page.reload()
    expect(page.get_by_label("Support: Pass score")).to_have_value("0.8")

    page.get_by_role("row").filter(has_text="Deposits").get_by_text("Add task").click()
    expect(page.get_by_label("Sub group")).to_have_value(str(SubGroup.objects.get().pk))
    page.get_by_label("Benchmark set").select_option(label="questions")
    expect(page.get_by_label("Answer accuracy")).to_be_checked()
    page.get_by_label("Area").select_option("policy")
    page.get_by_label("Personal data").uncheck()
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_label("Tone: Permitted failure rate")).to_have_value("5")
    assert Metric.objects.filter(task__area="policy").count() == 1


async def half_supported(request):
    claims = [
        {"claim": "It is free", "label": "supported"},
        {"claim": "On Mars", "label": "made up"},
    ]
    return web.json_response(
        chat_completion({"reason": "Half of it.", "sentences": {"s1": claims}})
    )


def test_an_operator_edits_a_rubric_and_previews_it_before_saving(page):
    task = factories.task(factories.criteria(), factories.questions(1))
    factories.uploaded_version(task, "v1", [{"response": "Free on Mars.", "docs": "It is free."}])
    log_in(page, factories.user(roles.OPERATOR))
    with serving(half_supported) as server:
        factories.model(server.url)
        page.goto(url("criteria_change", task.criteria))
        page.get_by_role("link", name="Add metric").click()
        page.get_by_role("link", name="Groundedness").click()
        page.get_by_role("button", name="Preview").click()
        expect(page.locator("#cases")).to_contain_text("It needs “retrieved_context”")
        page.get_by_label("retrieved_context").select_option("docs")
        page.get_by_label("Prompt").fill("Be strict.")
        page.get_by_role("button", name="Add a level").click()
        page.keyboard.type("made up")
        page.get_by_label("Score", exact=True).last.fill("0.2")
        page.get_by_role("button", name="Preview").click()
        for text in ("Correct · 0.6", "Half of it.", "made up On Mars", "Be strict."):
            expect(page.locator("#cases")).to_contain_text(text)
    assert not Metric.objects.exists()
    for button in page.get_by_role("button", name="Restore the default").all():
        button.click()
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("has been saved")).to_be_visible()
    assert Metric.objects.values_list("options", "mapping").get() == (
        {},
        {"retrieved_context": "docs"},
    )
