import io
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from catalog.imports import outputs_table
from catalog.models import BenchmarkSet, Job, Row, Upload, Version
from catalog.tabular import MAX_FILE_BYTES, write_xlsx
from tests import factories
from tests.benchmark_sets.pages import confirm, send, send_new, table, url
from tests.processes import log_in, work

FAQ = "질문,정답,등급\n영업 시간은 언제인가요?,아홉 시부터입니다,일반\n"


@pytest.fixture
def every_file_is_large(monkeypatch, small_batches):
    monkeypatch.setattr("catalog.imports.uploads.SMALL_TEXT_BYTES", 0)


def test_the_preview_stores_nothing_and_the_import_leads_on_to_a_task(
    operator, criteria, uploads_folder
):
    factories.http_version(criteria, "http://chatbot", body='{"q": "{{질문}} {{등급}}"}')
    preview = send_new(operator, criteria, FAQ.encode("cp949"))
    shown = operator.get(preview)
    assert "CP949" in shown.text
    assert list(shown.context["preview"].roles.values()) == ["input", "reference", "input"]
    assert not BenchmarkSet.objects.exists()
    done = confirm(operator, preview)
    made = BenchmarkSet.objects.get(name="faq")
    assert table(made)[1] == ["1", "영업 시간은 언제인가요?", "아홉 시부터입니다", "일반"]
    assert f"?criteria={criteria.pk}&amp;benchmark_set={made.pk}" in done.text
    assert list(uploads_folder.iterdir()) == []


def test_the_sheet_header_row_and_roles_can_be_chosen(operator, criteria):
    book = io.BytesIO()
    second = [["no", "text"], ["A-1", "hello"]]
    write_xlsx(book, [("One", ["query"], [["q"]]), ("Two", ["old", "names"], second)])
    preview = send_new(operator, criteria, book.getvalue(), "book.xlsx")
    assert "Several sheets hold a table" in operator.get(preview).text
    operator.post(preview, {"sheet": "Two"})
    reading = {"sheet": "Two", "header_row": 2}
    operator.post(preview, reading)
    assert "has no “query” column" in confirm(operator, preview, **reading).text
    confirm(operator, preview, **reading, **{"role:no": "id", "role:text": "input"})
    assert table(BenchmarkSet.objects.get()) == [["id", "text"], ["A-1", "hello"]]


def columns_of(response):
    return {each["field"]: each for each in response.context["columns"]}


def test_columns_with_headers_of_their_own_can_be_read_as_standard_keys(operator, criteria):
    factories.http_version(criteria, "http://chatbot")
    preview = send_new(operator, criteria, "Asked,Model answer,Bot said,Topic\nq,right,said,t\n")
    assert "choose Question above" in operator.get(preview).text
    picks = {"role:Asked": "key:query", "role:Model%20answer": "key:expected_response"}
    picks |= {"role:Bot%20said": "key:response", "role:Topic": "metadata"}
    shown = operator.post(preview, picks)
    assert {field: each["chosen"] for field, each in columns_of(shown).items()} == picks
    assert "key:query" not in dict(columns_of(shown)["role:Topic"]["choices"])
    assert shown.context["preview"].warnings == []

    confirm(operator, preview, **picks, take_outputs="on", version_name="Then")
    made = BenchmarkSet.objects.get()
    assert table(made) == [["id", "query", "expected_response", "Topic"], ["1", "q", "right", "t"]]
    header, rows = outputs_table(Version.objects.get(name="Then").output_file(made.pk))
    assert [header, *rows] == [["id", "response"], ["1", "said"]]


def test_a_chosen_key_can_be_undone_and_never_displaces_the_column_that_has_it(operator, criteria):
    preview = send_new(operator, criteria, "Asked,query,Note\na,q,n\n")
    operator.post(preview, {"role:Note": "key:expected_response"})
    confirm(operator, preview, **{"role:Asked": "key:query", "role:Note": "metadata"})
    assert table(BenchmarkSet.objects.get()) == [
        ["id", "Asked", "query", "Note"],
        ["1", "a", "q", "n"],
    ]


def test_a_file_of_outputs_can_have_headers_of_its_own(operator, criteria, version):
    made = factories.benchmark_set(criteria.application, [{"id": "A-1", "query": "q"}])
    address = url("outputfile_add", version=version.pk)
    preview = send(operator, address, "No,Bot said\nA-1,said\n", benchmark_set=made.pk)
    picks = {"role:No": "key:id", "role:Bot%20said": "key:response"}
    offered = columns_of(operator.get(preview))
    assert all(pick in dict(offered[field]["choices"]) for field, pick in picks.items())
    confirm(operator, preview, **picks)
    header, rows = outputs_table(version.output_file(made.pk))
    assert [header, *rows] == [["id", "response"], ["A-1", "said"]]


def test_output_columns_become_a_version_that_keeps_its_outputs_on_append(operator, criteria):
    taken = {"take_outputs": "on", "version_name": "January"}
    text = "query,llm_answer,contexts,human_label\nq1,a1,c1,right\n"
    confirm(operator, send_new(operator, criteria, text), **taken)
    made = BenchmarkSet.objects.get()
    more = send(operator, url("benchmarkset_upload", made.pk), "query,response\nq2,a2\n")
    confirm(operator, more, **taken)
    assert table(made) == [["id", "query", "human_label"], ["1", "q1", "right"], ["2", "q2", ""]]
    header, rows = outputs_table(Version.objects.get(name="January").output_file(made.pk))
    assert header == ["id", "response", "retrieved_context", "human_label"]
    assert sorted(rows) == [["1", "a1", "c1", "right"], ["2", "a2", "", ""]]


def test_outputs_can_be_declined_and_never_go_to_a_version_that_is_called(operator, criteria):
    factories.http_version(criteria, "http://chatbot", name="live")
    preview = send_new(operator, criteria, "query,response\nq,a\n")
    refused = confirm(operator, preview, take_outputs="on", version_name="live")
    assert "is not an uploaded one" in refused.text
    confirm(operator, preview, version_name="live")
    assert (BenchmarkSet.objects.get().output_files.count(), Version.objects.count()) == (0, 1)


def test_a_file_that_would_break_a_task_is_refused(operator, criteria):
    made = factories.task(criteria, factories.questions(2), "exact_match").benchmark_set
    preview = send(operator, url("benchmarkset_upload", made.pk), "query\nnew\n")
    refused = confirm(operator, preview, mode="replace")
    assert "row 1 lacks a needed column" in refused.text
    assert "“expected_response”" in refused.text
    assert len(table(made)) == 3


def test_a_column_that_a_version_sends_is_warned_about_in_a_new_set(operator, criteria):
    factories.http_version(criteria, "http://chatbot", body='{"tier": "{{tier}}"}')
    found = operator.get(send_new(operator, criteria, FAQ)).context["preview"]
    assert found.warnings == ["“v1” sends the input column “tier”, which would be missing."]
    assert found.refusal == ""


def test_a_row_with_no_input_is_warned_about(operator, criteria):
    preview = send_new(operator, criteria, "query,points\nq1,2\nq2,3\n,5\n")
    assert "no input, the first with the id “3”" in operator.get(preview).text


def test_a_second_click_does_not_append_twice(operator, empty_set):
    preview = send(operator, url("benchmarkset_upload", empty_set.pk), FAQ)
    confirm(operator, preview)
    confirm(operator, preview)
    assert len(table(empty_set)) == 2


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
@pytest.mark.parametrize("language", ["en", "ko"])
def test_the_sample_template_uploads_as_it_is(operator, criteria, suffix, language):
    sample = operator.get(url("benchmarkset_sample", suffix), HTTP_ACCEPT_LANGUAGE=language)
    confirm(operator, send_new(operator, criteria, b"".join(sample), f"sample.{suffix}"))
    made = BenchmarkSet.objects.get()
    assert (made.row_count, list(made.roles.values())) == (3, ["input", "reference", "metadata"])


def test_a_file_over_the_limit_is_not_kept(operator, criteria, monkeypatch):
    monkeypatch.setattr("catalog.admin.benchmarks.forms.MAX_FILE_BYTES", 10)
    fields = {"application": criteria.application_id, "file": SimpleUploadedFile("a", b"x" * 11)}
    assert "larger than the limit" in operator.post(url("benchmarkset_add"), fields).text
    assert not Upload.objects.exists()


def test_a_forgotten_upload_is_removed_after_a_day(operator, criteria, uploads_folder):
    forgotten = send_new(operator, criteria, FAQ)
    Upload.objects.update(created_at=timezone.now() - timedelta(hours=25))
    send_new(operator, criteria, FAQ)
    assert list(uploads_folder.iterdir()) == [Upload.objects.get().path]
    assert "no longer kept" in operator.get(forgotten, follow=True).text


@pytest.mark.django_db(transaction=True)
@pytest.mark.usefixtures("every_file_is_large")
class TestALargeFile:
    def test_is_imported_in_the_background(self, operator, criteria, uploads_folder):
        preview = send_new(operator, criteria, "query\na\nb\nc\n")
        assert "<progress" in confirm(operator, preview).text
        assert (Job.objects.get().lane, Row.objects.count()) == (Job.Lane.FILES, 0)
        work()
        assert "3 rows were imported" in operator.get(preview, follow=True).text
        assert list(uploads_folder.iterdir()) == []

    def test_with_a_late_fault_leaves_nothing(self, operator, criteria, uploads_folder):
        rows = "".join(f"{number % 20},q\n" for number in range(21))
        preview = send_new(operator, criteria, "id,query\n" + rows)
        confirm(operator, preview)
        work()
        assert "Row 22, column “id” repeats the id “0”" in operator.get(preview).text
        assert (BenchmarkSet.objects.count(), Row.objects.count()) == (0, 0)
        assert list(uploads_folder.iterdir()) == []

    def test_can_be_stopped(self, operator, criteria, uploads_folder):
        preview = send_new(operator, criteria, "query\na\nb\nc\n")
        confirm(operator, preview)
        operator.post(preview, {"cancel": ""})
        work()
        assert (BenchmarkSet.objects.count(), Row.objects.count()) == (0, 0)
        assert list(uploads_folder.iterdir()) == []


def test_in_a_browser_from_an_oversized_file_to_a_background_import(page, criteria, tmp_path):
    log_in(page, factories.user("Operator"))
    page.goto(url("benchmarkset_add", application=criteria.application_id))
    with (tmp_path / "huge.csv").open("wb") as huge:
        huge.truncate(MAX_FILE_BYTES + 1)
    page.set_input_files("[name=file]", tmp_path / "huge.csv")
    assert "200 MB" in page.locator("[name=file]").evaluate("input => input.validationMessage")

    rows = "".join(f"{'가나다 ' * 50}{number},서울\n" for number in range(8000))
    (tmp_path / "large.csv").write_bytes(f"문의 내용,지역\n{rows}".encode("cp949"))
    page.set_input_files("[name=file]", tmp_path / "large.csv")
    page.get_by_role("button", name="Upload and preview").click()
    page.get_by_label("Role of 문의 내용").select_option("input")
    page.get_by_role("alert").wait_for(state="detached")
    page.get_by_role("button", name="Import", exact=True).click()
    page.get_by_text("8,000 rows were imported").wait_for(timeout=90_000)
    assert BenchmarkSet.objects.get(name="large").roles == {
        "문의 내용": "input",
        "지역": "metadata",
    }
