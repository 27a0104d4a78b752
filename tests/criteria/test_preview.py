from catalog.models import Metric, PaidCall
from tests import factories
from tests.criteria.pages import submit, url
from tests.loopback import answering, chat_completion, serving
from tests.runs.endpoints import calls_to, service


def preview(client, task, kind, typed=None):
    return submit(client, url("metric_add", task=task, kind=kind), typed, "_preview")


def scores(response):
    return [shown.get("score") for shown in response.context["cases"]]


def test_a_preview_uses_the_unsaved_prompt_and_enters_its_calls_in_the_ledger(operator, task):
    with serving(service()) as server:
        factories.http_version(task.criteria, f"{server.url}/app")
        factories.model(server.url)
        response = preview(operator, task, "answer_accuracy", {"option-prompt": "Be strict."})
    assert scores(response) == ["1"] * 3
    sent = calls_to(server, "/chat/completions")[0].body["messages"]
    assert (
        "Be strict."
        in sent[0]["content"]
        in response.context["cases"][0]["case"].prompt[0].values()
    )
    assert "It agrees." in response.text
    assert (PaidCall.objects.filter(purpose="preview").count(), Metric.objects.count()) == (6, 1)


def test_uploaded_outputs_are_previewed_on_rows_that_have_one(operator, task):
    factories.uploaded_version(task, "v1", [None, "answer 1", None, "wrong"])
    assert scores(preview(operator, task, "exact_match")) == ["1", "0"]


def test_embeddings_are_asked_for_in_one_call(operator, task):
    factories.uploaded_version(task, "v1", ["answer 9"] * 4)
    with serving(service()) as server:
        factories.model(server.url, kind="embedding")
        assert scores(preview(operator, task, "embedding_similarity")) == ["1"] * 3
    assert len(server.calls) == 1


def test_an_unreadable_reply_is_shown_as_an_error_and_never_as_a_score(operator, task):
    factories.uploaded_version(task, "v1", ["a", None, None, None])
    with serving(answering(chat_completion("<i>I would rather not</i>"))) as server:
        factories.model(server.url)
        response = preview(operator, task, "tone")
    assert scores(response) == [None]
    assert "&lt;i&gt;I would rather not" in response.text


def test_a_failed_fetch_is_not_sent_to_the_judge(operator, task):
    with serving(answering({"error": "bad request"}, 400)) as server:
        factories.http_version(task.criteria, f"{server.url}/app")
        factories.model(server.url)
        assert scores(preview(operator, task, "tone")) == [None] * 3
    assert calls_to(server, "/chat/completions") == []


def test_a_metric_that_cannot_run_says_why(operator, task):
    factories.uploaded_version(task, "v1", ["a"] * 4)
    assert "It needs an evaluation model." in preview(operator, task, "tone").text


def test_a_score_is_not_rounded_onto_the_other_side_of_the_pass_score(operator, task):
    factories.uploaded_version(task, "v1", ["answer", None, None, None])
    assert scores(preview(operator, task, "rouge_1")) == ["0.667"]
    (score,) = scores(preview(operator, task, "rouge_1", {"pass_score": "0.667"}))
    assert score.startswith("0.6666")
