import json

import pytest
from aiohttp import web
from django.core.files.uploadedfile import SimpleUploadedFile

from catalog.models import BenchmarkSet, EvaluationModel, PaidCall, Version
from tests import factories
from tests.loopback import answering, chat_completion, serving
from tests.setup.forms import (
    REPLY,
    SECRET,
    model_form,
    page_of,
    text_of,
    version_form,
    version_with_secret,
)

TEST = "/admin/catalog/version/add/test/"
TEST_MODEL = "/admin/catalog/evaluationmodel/add/test/"


def replying(text, content_type):
    async def handler(request):
        return web.Response(text=text, content_type=content_type)

    return handler


def suggested(response):
    paths = (json.loads(each["paths"]) for each in response.context["suggestions"])
    return {name: path for each in paths for name, path in each.items()}


def test_it_sends_the_unsaved_form_and_stores_only_the_charge(operator, criteria, service):
    form = version_form(criteria, [("X-Api-Key", SECRET)], [], name="", url=service.url)
    response = operator.post(TEST, form | {"input:query": '한도가 "얼마"?'})
    [call] = service.calls
    assert (call.body, call.headers["X-Api-Key"]) == ({"query": '한도가 "얼마"?'}, SECRET)
    assert suggested(response) == {"response": "결과.답변", "retrieved_context": "docs[*].text"}
    assert "input_tokens_path" not in text_of(response)
    assert (Version.objects.count(), PaidCall.objects.get().purpose) == (0, "test")


def test_inputs_come_from_the_applications_own_rows(operator, criteria, service):
    hostile = factories.benchmark_set(criteria.application, [{"query": "attack"}])
    BenchmarkSet.objects.filter(pk=hostile.pk).update(origin="template")
    sample = f"/admin/catalog/version/sample/?application={criteria.application_id}&name=question"
    assert operator.get(sample).json() == {"question": "Hello. What can you help me with?"}

    rows = [{"id": "007", "query": "first", "tier": "gold", "expected_response": "hidden"}]
    factories.benchmark_set(criteria.application, rows, inputs=["tier"])
    cells = operator.get(f"{sample}&name=tier&name=id&name=expected_response").json()
    assert cells == {"question": "first", "tier": "gold", "id": "007"}


def test_each_path_shows_what_it_reads_or_why_it_does_not_fit(operator, criteria):
    outputs = [("response", "answer"), ("retrieved_context", "docs[*].text")]
    kept = SimpleUploadedFile("reply", json.dumps([REPLY, False]).encode())
    form = version_form(criteria, outputs=outputs, reply=kept)
    response = operator.post("/admin/catalog/version/add/read/", form)
    misfit, contexts = response.context["readings"]
    assert suggested(response) == {"response": "결과.답변"}
    assert "does not fit" in misfit["error"]
    assert contexts["texts"] == ["이체 한도 안내문", "수수료 안내문"]


@pytest.mark.parametrize(
    ("text", "content_type", "path"),
    [
        ("Hello there", "text/plain", "$"),
        ("data: Hello\n\ndata:  there\n\n", "text/event-stream", "$"),
        (
            'data: {"id": "r1", "d": {"text": "Hello"}}\n\ndata: {"d": {"text": " there"}}\n\n',
            "text/event-stream",
            "d.text",
        ),
        (json.dumps(chat_completion("Hello there")), "text/json", "choices[0].message.content"),
    ],
)
def test_the_suggested_path_reads_the_answer(operator, criteria, text, content_type, path):
    with serving(replying(text, content_type)) as server:
        first = operator.post(TEST, version_form(criteria, outputs=[], url=server.url))
        form = version_form(criteria, outputs=suggested(first).items(), url=server.url)
        [reading] = operator.post(TEST, form).context["readings"]
    assert (reading["path"], reading["texts"]) == (path, ["Hello there"])


def test_a_reply_stays_text_and_never_echoes_the_secret(operator, criteria):
    with serving(answering({"<b>": f"</script><img src=x> {SECRET}"})) as server:
        form = version_form(criteria, [("Authorization", SECRET)], url=server.url)
        html = operator.post(TEST, form).content.decode()
    assert "&lt;img src=x&gt; [secret]" in html
    assert not any(text in html for text in ("<img", "<b>", SECRET))


def test_a_huge_reply_gives_a_short_tree(operator, criteria):
    with serving(answering({"vector": [0] * 50_000, "answer": "last"})) as server:
        tree = operator.post(TEST, version_form(criteria, url=server.url)).context["tree"]
    assert (len(tree.lines), tree.lines[-1].path, tree.is_cut) == (13, "answer", True)


def test_a_stored_secret_goes_only_to_its_own_host(operator, criteria, service):
    version = version_with_secret(criteria, service.url)
    form = version_form(criteria, [("Authorization", "")], url=f"{service.url}/new")
    operator.post(f"{page_of(version)}test/", form)
    assert service.calls[0].headers["Authorization"] == SECRET
    with serving(answering(REPLY)) as other:
        response = operator.post(f"{page_of(version)}test/", form | {"url": other.url})
    assert "Enter it again" in text_of(response)
    assert other.calls == []


def test_a_pricing_administrator_tests_the_saved_connection_for_token_paths(
    pricing_administrator, criteria, service
):
    version = factories.http_version(criteria, f"{service.url}/saved")
    form = version_form(criteria, url=f"{service.url}/posted")
    response = pricing_administrator.post(f"{page_of(version)}test/", form)
    assert [call.path for call in service.calls] == ["/saved"]
    assert suggested(response)["output_tokens_path"] == "usage.completion_tokens"
    assert all(name.endswith("_tokens_path") for name, _ in response.context["targets"])


def test_a_failure_says_what_to_do(operator, criteria):
    with serving(answering({"detail": "no"}, status=401)) as server:
        response = operator.post(TEST, version_form(criteria, url=server.url))
    assert "Enter a valid key" in text_of(response)
    assert "Enter the URL first" in text_of(operator.post(TEST, version_form(criteria, url="")))
    assert "line 1" in text_of(operator.post(TEST, version_form(criteria, body="{")))


def test_a_chat_version_reads_its_answer_and_tokens_without_paths(operator, criteria):
    with serving(answering(chat_completion("Hi"))) as server:
        form = version_form(criteria, outputs=[], kind="chat", model="m", url=server.url)
        context = operator.post(TEST, form).context
    assert (context["readings"][0]["texts"], context["tokens"].output) == (["Hi"], 5)


@pytest.mark.parametrize(
    ("kind", "reply", "words"),
    [
        ("generative", chat_completion({"label": "true"}), "the JSON that judges need"),
        ("generative", chat_completion("Yes!"), "not a JSON object. The model said: Yes!"),
        ("generative", chat_completion({"label": "7"}), "does not follow the schema"),
        ("decision", chat_completion("safe"), "bare label"),
        ("embedding", {"data": [{"embedding": [1, 2, 3]}]}, "embedding of 3 numbers"),
        ("embedding", chat_completion("Hi"), "did not return one usable embedding"),
    ],
)
def test_a_model_is_tested_by_its_kind(operator, kind, reply, words):
    with serving(answering(reply)) as server:
        response = operator.post(TEST_MODEL, model_form(server.url, kind=kind, api_key=SECRET))
    assert words in text_of(response)
    assert server.calls[0].headers["Authorization"] == f"Bearer {SECRET}"
    assert ("response_format" in server.calls[0].body) == (kind == "generative")
    assert not EvaluationModel.objects.exists()


def test_a_reviewer_cannot_make_a_call(reviewer, criteria, service):
    assert reviewer.post(TEST, version_form(criteria, url=service.url)).status_code == 403
    assert reviewer.post(TEST_MODEL, model_form(service.url)).status_code == 403
    assert service.calls == []
