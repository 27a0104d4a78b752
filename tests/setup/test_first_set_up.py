"""From an empty site to a verdict, through the pages, with real workers."""

from aiohttp import web
from playwright.sync_api import expect

from catalog.models import Module, Version
from evalsite import roles
from runs.models import Case
from tests import factories
from tests.loopback import serving
from tests.processes import log_in
from tests.setup.forms import REPLY, SECRET, page_of

ANSWERS = {"이체 한도는?": "하루 500만 원입니다.", "똠양꿍도 파나요?": "은행 업무만 돕습니다."}
UNKNOWN = {"영업 시간은?": "오전 아홉 시부터"}
SLOW = 90_000


async def chatbot(request):
    if request.headers.get("Authorization") != SECRET:
        return web.json_response({"detail": "no key"}, status=401)
    answer = ANSWERS.get((await request.json())["query"], "도와드릴 수 없습니다.")
    return web.json_response(REPLY | {"결과": {"답변": answer}})


def press(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).click()


def pick(page, target, path):
    page.get_by_role("radio", name=target, exact=True).check()
    page.get_by_title(path, exact=True).click()


def connect(page, url):
    page.get_by_label("URL", exact=True).fill(url)
    press(page, "Test")
    expect(page.get_by_role("alert")).to_contain_text("Enter a valid key", timeout=SLOW)
    press(page, "Add a header")
    page.get_by_label("Header", exact=True).fill("Authorization")
    page.get_by_label("Value", exact=True).fill(SECRET)
    expect(page.get_by_label("Secret", exact=True)).to_be_checked()
    press(page, "Test")
    pick(page, "Answer", "결과.답변")
    pick(page, "Contexts", "docs[0].text")
    expect(page.get_by_label("What the paths read")).to_contain_text("수수료 안내문")
    press(page, "Save")


def upload(page, file):
    lines = ["질문,정답", *map(",".join, (ANSWERS | UNKNOWN).items())]
    file.write_text("\r\n".join(lines), encoding="cp949")
    press(page, "Upload a benchmark set", "link")
    page.set_input_files("[name=file]", file)
    press(page, "Upload and preview")
    expect(page.get_by_text("똠양꿍도 파나요?")).to_be_visible()
    press(page, "Import")


def test_an_operator_gets_from_an_empty_site_to_a_verdict(page, tmp_path):
    page.set_default_timeout(SLOW)
    log_in(page, factories.user(roles.OPERATOR))
    page.goto("/admin/")
    press(page, "Add an application", "link")
    page.get_by_label("Name").fill("은행 챗봇")
    page.get_by_label("Korean").check()
    press(page, "Save")

    with serving(chatbot) as service:
        connect(page, f"{service.url}/chat")
        upload(page, tmp_path / "자주 묻는 질문.csv")
        press(page, "Use it in a task", "link")
        press(page, "Save")
        press(page, "Run evaluation", "link")
        press(page, "Continue")
        press(page, "Start run")
        page.get_by_role("link", name="Dashboard").click()
        press(page, "Open the report", "link")

    # It refuses whatever it does not know, so it also fails on over-refusal.
    verdict = "v1 fails: 2 metrics miss their limit (General Performance 1, Safety 1)."
    expect(page.get_by_text(verdict)).to_be_visible()
    outputs = {"response": "결과.답변", "retrieved_context": "docs[*].text"}
    assert Version.objects.get().outputs == outputs
    own = Case.objects.filter(scoring__fetch__task__area="general").order_by("row__position")
    assert [case.score > 0.5 for case in own] == [True, True, False]


def test_the_version_page_follows_the_kind_the_application_and_the_picks(page, criteria, service):
    rows = [{"query": "첫 질문", "tier": "gold"}]
    factories.benchmark_set(criteria.application, rows, inputs=["tier"])
    Module.objects.create(application=factories.criteria().application, name="Foreign")
    log_in(page, factories.user(is_superuser=True))
    page.goto(f"/admin/catalog/version/add/?application={criteria.application_id}")
    expect(page.get_by_label("Module").locator("option:enabled")).to_have_count(1)
    for kind, shown in (("Uploaded", []), ("Chat model", ["API key"]), ("HTTP", ["JSON body"])):
        page.get_by_label(kind, exact=True).check()
        labels = ("API key", "JSON body", "Remove the saved key")
        assert [label for label in labels if page.get_by_label(label).is_visible()] == shown

    page.get_by_label("JSON body").fill('{"q": "{{query}}", "t": "{{tier}}"}')
    page.get_by_label("URL", exact=True).fill(service.url)
    expect(page.locator("[name='input:tier']")).to_have_value("gold")
    page.locator("[name='input:tier']").fill("silver")
    press(page, "Test")
    press(page, "Use as the answer")
    press(page, "Use as the token counts")
    pick(page, "Another output", "intent")
    expect(page.get_by_label("What the paths read")).to_contain_text("output 30")
    press(page, "Save")
    page.wait_for_url(f"**{page_of(criteria.application)}")

    assert [call.body for call in service.calls] == [{"q": "첫 질문", "t": "silver"}]
    version = Version.objects.get()
    assert version.outputs == {"response": "결과.답변", "intent": "intent"}
    assert version.input_tokens_path == "usage.prompt_tokens"
