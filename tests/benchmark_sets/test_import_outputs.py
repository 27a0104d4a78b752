from dataclasses import astuple

import pytest

from catalog.imports import ImportRefused, coverage, import_outputs, import_rows, outputs_table
from catalog.models import OutputFile, UploadedOutput
from tests.benchmark_sets.pages import confirm, send, url

pytestmark = pytest.mark.usefixtures("small_batches")

FAQ = "id,query,expected_response,topic\n01,q1,r1,x\n02,q2,r2,y\n03,q3,r3,z\n"


@pytest.fixture
def faq(empty_set, file):
    import_rows(empty_set, file(FAQ))
    return empty_set


def counts(output_file, benchmark_set):
    """Matched, detached, missing and unknown."""
    return astuple(coverage(output_file, benchmark_set))


def test_outputs_join_on_the_id_as_trimmed_text(version, faq, file):
    text = (
        "ID,Question,topic,답변,contexts,human_label,intent\n 02 ,q2,y,a,c,right,i\n1,q1,x,b,,,\n"
    )
    stored = import_outputs(version, faq, file(text))
    header, rows = outputs_table(stored)
    assert header == ["id", "response", "retrieved_context", "human_label", "intent"]
    assert next(rows) == ["02", "a", "c", "right", "i"]
    assert counts(stored, faq) == (1, 0, 2, 1)


def test_a_new_file_takes_the_place_of_the_last_and_the_same_one_does_not(version, faq, file):
    first = import_outputs(version, faq, file("id,response\n01,a\n"))
    assert import_outputs(version, faq, file("id,response\n01,a\n")) == first
    second = import_outputs(version, faq, file("id,response\n01,b\n"))
    assert dict(OutputFile.objects.values_list("pk", "is_current")) == {
        first.pk: False,
        second.pk: True,
    }
    assert first.outputs.get().values == {"response": "a"}


def test_a_changed_input_detaches_an_output_and_a_changed_reference_does_not(version, faq, file):
    stored = import_outputs(version, faq, file("id,response\n01,a\n02,b\n03,c\n"))
    import_rows(faq, file(FAQ.replace("q1", "other").replace("r2", "other")))
    assert counts(stored, faq) == (2, 1, 0, 0)


def test_an_answer_to_another_question_is_detached(version, faq, file):
    stored = import_outputs(version, faq, file("id,query,response\n01,q1 ,a\n02,q3,b\n03,,c\n"))
    assert counts(stored, faq) == (2, 1, 0, 0)


@pytest.mark.django_db(transaction=True)
def test_a_file_that_cannot_be_joined_is_refused_and_leaves_nothing(version, faq, file):
    for text, message in [
        ("id,response\n01,a\n02,b\n01,c\n", "Row 4, column “id” repeats the id “01” of row 2"),
        ("query,response\nq1,a\nq2,b\nq3,c\n", "has no “id” column"),
        ("id,response\n1,a\n2,b\n", "None of the ids"),
        ("id,query,topic\n01,q1,x\n", "no column of outputs"),
        ("id,query,response\n01,q2,a\n", "“query” differs, first at the id “01”"),
    ]:
        with pytest.raises(ImportRefused, match=f"^v1.csv: .*{message}"):
            import_outputs(version, faq, file(text, "v1.csv"))
        assert (OutputFile.objects.count(), UploadedOutput.objects.count()) == (0, 0)


def test_a_numbered_set_takes_outputs_without_ids_only_in_its_own_order(version, empty_set, file):
    import_rows(empty_set, file("query\nq1\nq2\n"))
    for text in ("query,response\nq2,b\nq1,a\n", "response\na\n"):
        with pytest.raises(ImportRefused, match="same order"):
            import_outputs(version, empty_set, file(text))
    stored = import_outputs(version, empty_set, file("query,response\nq1,a\nq2,b\n"))
    assert list(outputs_table(stored)[1]) == [["1", "a"], ["2", "b"]]


def test_an_operator_uploads_outputs_sees_what_is_missing_and_downloads_them(
    operator, version, faq
):
    address = url("outputfile_add", version=version.pk)
    preview = send(operator, address, "id,response\n01,=a\n02,b\n", benchmark_set=faq.pk)
    assert "They answer 2 of the set's 3 rows." in operator.get(preview).text
    [(stored, found)] = confirm(operator, preview).context["files"]
    assert (stored.version, found.matched, found.missing) == (version, 2, 1)
    downloaded = operator.get(url("outputfile_download", stored.pk, "csv")).getvalue()
    assert downloaded.decode() == '\ufeff"id","response"\r\n01,\'=a\r\n02,b\r\n'
