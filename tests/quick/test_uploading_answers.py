import io

import pytest
from django.urls import reverse

from catalog.models import Application, BenchmarkSet, Criteria, Upload
from catalog.tabular import write_xlsx
from runs.models import QuickEvaluation, Run
from runs.quick import answers
from tests.generation.files import uploaded
from tests.loopback import answering
from tests.processes import work
from tests.quick.pages import ANSWERS, create, downloaded, stage, table, url


@pytest.fixture
def pk(operator, stand_in):
    return create(operator, stand_in.model)


def upload(client, pk, content=ANSWERS, **fields):
    return client.post(url("change", pk), {"file": uploaded("answers.csv", content)} | fields)


def test_an_upload_is_scored_and_its_result_opens_in_excel(operator, pk):
    assert stage(pk) == "awaiting_upload"
    assert downloaded(operator, "template", pk, "csv").endswith(
        b'"query","llm_answer","contexts"\r\n'
    )
    upload(operator, pk, ANSWERS.encode("cp949"))
    assert stage(pk) == "evaluating"
    work()
    assert stage(pk) == "completed"
    content = downloaded(operator, "result", pk)
    lines = table(content)
    assert content.startswith(b"\xef\xbb\xbf") and len(lines) == 4
    assert (
        " ".join(lines[0])
        == "query llm_answer retrieval_context result success metric reason error"
    )
    assert list(lines[0].values())[:6] == [
        *("영업시간은 언제인가요?", "영업시간은 9시부터입니다.", '["영업시간은 9시부터입니다."]'),
        *("1.0", "TRUE", "Groundedness (Faithfulness)"),
    ]
    assert (lines[3]["llm_answer"], lines[3]["success"]) == ("'=1+1", "FALSE")
    report = reverse("reports:summary", args=[Run.objects.get().pk])
    assert report in operator.get(url("changelist")).text
    assert operator.get(report).status_code == 200


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("query,llm_answer\na,b\n", "needs the column “contexts”"),
        ("query,contexts\na,b\n", "needs the column “llm_answer”"),
        ("llm_answer,contexts\na,b\n", "needs the column “query”"),
        ("query,llm_answer,contexts\n", "a header but no rows"),
        ("", "The file is empty."),
    ],
)
def test_a_bad_file_is_refused_at_once_and_can_be_replaced(operator, pk, content, message):
    assert message in upload(operator, pk, content).text
    assert stage(pk) == "awaiting_upload" and not Upload.objects.exists()
    assert upload(operator, pk).status_code == 302


def test_a_fault_deep_in_the_file_fails_and_can_be_replaced(operator, pk):
    upload(operator, pk, ANSWERS + "a,b,c\n" * 4100 + "a,b,c,d\n")
    work()
    assert stage(pk) == "failed"
    assert "Row 4104 has a value in column D" in operator.get(url("change", pk)).text
    upload(operator, pk)
    work()
    assert len(table(downloaded(operator, "result", pk))) == 4


def test_a_workbook_with_two_tables_asks_which_sheet(operator, pk):
    file, header = io.BytesIO(), ["query", "llm_answer", "contexts"]
    write_xlsx(file, [(name, header, [[name, "답", "글"]]) for name in ("1차", "2차")])
    assert '<option value="2차"' in upload(operator, pk, file.getvalue()).text
    upload(operator, pk, file.getvalue(), sheet="2차")
    work()
    assert table(downloaded(operator, "result", pk))[0]["query"] == "2차"


def test_a_metric_that_the_file_cannot_feed_can_be_unticked(operator, stand_in):
    pk = create(operator, stand_in.model, metric_kinds=["groundedness", "answer_accuracy"])
    assert b"expected_response" in downloaded(operator, "template", pk, "csv")
    assert "needs the column “expected_response”" in upload(operator, pk).text
    settings = {"name": "n", "judge": stand_in.model.pk, "metric_kinds": ["groundedness"]}
    operator.post(url("settings", pk), settings)
    upload(operator, pk)
    work()
    assert len(table(downloaded(operator, "result", pk))) == 2


def test_errors_have_no_score_and_can_be_retried(operator, pk, stand_in):
    stand_in.override = answering({"error": "no such model"}, status=404)
    upload(operator, pk)
    work()
    line = table(downloaded(operator, "result", pk))[0]
    assert stage(pk) == "failed"
    assert line["result"] == line["success"] == "" and "404" in line["error"]
    stand_in.override = None
    operator.post(url("control", pk), {"retry": ""})
    work()
    assert stage(pk) == "completed"


def test_a_file_that_is_stopped_before_it_is_read_can_be_resumed(operator, pk):
    upload(operator, pk)
    assert "not waiting for answers" in upload(operator, pk).text
    operator.post(url("control", pk), {"stop": ""})
    work()
    assert stage(pk) == "stopped" and not Run.objects.exists()
    operator.post(url("control", pk), {"resume": ""})
    work()
    assert len(table(downloaded(operator, "result", pk))) == 4


def test_a_stop_between_the_import_and_the_run_loses_nothing(operator, pk, monkeypatch):
    upload(operator, pk)
    with monkeypatch.context() as patch:
        patch.setattr(
            answers, "_refuse_unfilled", lambda *_: operator.post(url("control", pk), {"stop": ""})
        )
        work()
    assert stage(pk) == "stopped" and not Run.objects.exists()
    operator.post(url("control", pk), {"resume": ""})
    work()
    assert len(table(downloaded(operator, "result", pk))) == 4


def test_a_stopped_file_can_be_replaced_and_goes_when_it_is_deleted(operator, pk):
    for _attempt in range(2):
        assert upload(operator, pk).status_code == 302
        operator.post(url("control", pk), {"stop": ""})
    operator.post(url("delete", pk), {"post": "yes"})
    assert not list(Upload.folder().iterdir())


def test_it_shows_in_no_catalog_list_and_leaves_nothing_when_deleted(operator, pk):
    upload(operator, pk)
    work()
    assert not Application.objects.exists() and not Criteria.objects.exists()
    for model in ("application", "benchmarkset", "version", "outputfile"):
        listed = operator.get(reverse(f"admin:catalog_{model}_changelist"))
        assert listed.context["cl"].result_count == 0
    for route in ("applications", "benchmark-sets", "versions"):
        assert operator.get(f"/api/{route}").json()["items"] == []
    operator.post(url("delete", pk), {"post": "yes"})
    for model in (QuickEvaluation, Run, BenchmarkSet, Application):
        assert not model._base_manager.exists()


def test_only_an_operator_changes_one(operator, reviewer, pricing_administrator, pk):
    upload(operator, pk)
    work()
    reading = [url("changelist"), url("change", pk), url("result", pk), url("template", pk, "xlsx")]
    for address in reading:
        assert reviewer.get(address).status_code == 403
        assert pricing_administrator.get(address).status_code == 200
    changing = [
        url("add"),
        *(url(name, pk) for name in ("change", "settings", "control", "delete")),
    ]
    for client in (reviewer, pricing_administrator):
        assert {client.post(address, {"post": "yes"}).status_code for address in changing} == {403}
