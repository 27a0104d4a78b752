import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from catalog.imports import import_outputs, import_rows
from catalog.models import BenchmarkSet, Row, RowMetadata, UploadedOutput
from tests import factories
from tests.benchmark_sets.pages import table, url
from tests.processes import work

FAQ = 'query,expected_response,분류\n"two\nlines",r1,카드\n"say ""hi"" 100%",r2,대출\n'


@pytest.fixture
def faq(empty_set, file):
    import_rows(empty_set, file(FAQ))
    return empty_set


def submit(client, address, **changes):
    """Posts the form as a browser would."""
    form = client.get(address).context["form"]
    shown = {field.name: (field.value() or "").replace("\n", "\r\n") for field in form}
    return client.post(address, shown | changes, follow=True)


def row_url(benchmark_set, key):
    benchmark_set.refresh_from_db()
    return url("row_change", benchmark_set.pk, benchmark_set.current_rows().get(key=key).pk)


def test_an_edit_replaces_the_row_in_its_place(operator, faq):
    submit(operator, row_url(faq, "1"), cell_1="new\r\nanswer")
    assert table(faq)[1] == ["1", "two\nlines", "new\nanswer", "카드"]
    assert Row.objects.at(faq.pk, 1).get(key="1").values["expected_response"] == "r1"
    assert (faq.row_count, faq.digest) == (2, "")


def test_an_edit_of_metadata_makes_no_new_row(operator, faq):
    submit(operator, row_url(faq, "1"), cell_2="예금")
    assert (table(faq)[1][3], faq.revision, Row.objects.count()) == ("예금", 1, 2)


def test_an_edit_of_a_row_that_changed_meanwhile_is_refused_and_keeps_the_typing(operator, faq):
    address = row_url(faq, "1")
    submit(operator, address, cell_1="first")
    refused = submit(operator, address, cell_1="second")
    assert "changed or deleted meanwhile" in refused.text
    assert refused.context["form"]["cell_1"].value() == "second"
    assert table(faq)[1][2] == "first"


def test_a_deleted_row_keeps_its_metadata_and_its_number(operator, faq):
    operator.post(row_url(faq, "2"), {"delete": ""})
    submit(operator, url("row_add", faq.pk), cell_0="third")
    assert [row[0] for row in table(faq)[1:]] == ["1", "3"]
    assert RowMetadata.objects.get(key="2").values == {"분류": "대출"}
    submit(operator, url("row_add", faq.pk), id="2", cell_0="back again")
    assert table(faq)[3] == ["2", "back again", "", "대출"]


def test_a_new_row_cannot_take_an_id_in_use(operator, faq):
    refused = submit(operator, url("row_add", faq.pk), id=" 1 ", cell_0="q")
    assert "already has a row with the id “1”" in refused.text


def test_a_set_can_be_started_without_a_file(operator, criteria):
    fields = {"application": criteria.application_id, "name": "By row", "empty": ""}
    submit(operator, operator.post(url("benchmarkset_add"), fields).url, cell_0="q", cell_1="a")
    assert table(BenchmarkSet.objects.get())[1:] == [["1", "q", "a"]]


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("small_set_rows", [100, 0])
def test_columns_can_change_role_come_and_go(operator, faq, monkeypatch, small_set_rows):
    monkeypatch.setattr("catalog.admin.benchmarks.columns.SMALL_SET_ROWS", small_set_rows)
    roles = {"role:%EB%B6%84%EB%A5%98": "input", "role:expected_response": "remove"}
    shown = submit(operator, url("benchmarkset_settings", faq.pk), new_column="note", **roles)
    assert ("columns are being changed" in shown.text) == (not small_set_rows)
    work()
    assert table(faq)[:2] == [["id", "query", "분류", "note"], ["1", "two\nlines", "카드", ""]]
    assert faq.current_rows().get(key="1").values == {"query": "two\nlines", "분류": "카드"}


def test_a_column_that_a_metric_reads_cannot_become_metadata(operator, criteria):
    made = factories.task(criteria, factories.questions(1), "exact_match").benchmark_set
    address = url("benchmarkset_settings", made.pk)
    assert (
        "reads the column"
        in submit(operator, address, **{"role:expected_response": "metadata"}).text
    )
    made.refresh_from_db()
    assert made.roles["expected_response"] == "reference"


@pytest.mark.parametrize(
    ("text", "ids"),
    [("LINES", ["1"]), ('"hi"', ["2"]), ("%", ["2"]), ("대출", ["2"]), ("query", []), ("\0", [])],
)
def test_search_looks_in_the_cells_alone(operator, faq, text, ids):
    rows = operator.get(url("benchmarkset_change", faq.pk, q=text)).context["rows"]
    assert [row.key for row, _cells in rows] == ids


def test_pages_and_deletion_take_the_same_queries_at_100_000_rows(operator, faq, version, file):
    def queries():
        addresses = [
            url("benchmarkset_changelist"),
            url("benchmarkset_change", faq.pk, page=1999),
            url("benchmarkset_change", faq.pk, q="r1"),
            url("benchmarkset_delete", faq.pk),
            url("outputfile_add", version=version.pk),
        ]
        with CaptureQueriesContext(connection) as made:
            assert {operator.get(address).status_code for address in addresses} == {200}
        return len(made)

    import_outputs(version, faq, file("id,response\n1,a\n"))
    queries()  # Fills the caches.
    few = queries()
    rows = "".join(f"q{number},r{number},t\n" for number in range(100_000))
    import_rows(faq, file(f"query,expected_response,분류\n{rows}"))
    assert queries() == few

    with CaptureQueriesContext(connection) as made:
        operator.post(url("benchmarkset_delete", faq.pk), {"post": "yes"})
        version.delete()
    assert not BenchmarkSet.objects.exists()
    large = [f'"{model._meta.db_table}"' for model in (Row, RowMetadata, UploadedOutput)]
    assert [query for query in made if any(name in query["sql"] for name in large)] == []


def test_a_pricing_administrator_only_reads(pricing_administrator, reviewer, faq, version, file):
    outputs = import_outputs(version, faq, file("id,response\n1,a\n"))
    readable = [
        url("benchmarkset_changelist"),
        url("benchmarkset_change", faq.pk),
        url("benchmarkset_download", faq.pk, "jsonl"),
        url("outputfile_changelist"),
        url("outputfile_change", outputs.pk),
        row_url(faq, "1"),
    ]
    assert {pricing_administrator.get(address).status_code for address in readable} == {200}
    assert {reviewer.get(address).status_code for address in readable} == {403}
    for address in [
        url("benchmarkset_add"),
        url("benchmarkset_upload", faq.pk),
        url("benchmarkset_settings", faq.pk),
        url("upload", "00000000-0000-0000-0000-000000000000"),
        url("row_add", faq.pk),
        url("outputfile_add", version=version.pk),
        row_url(faq, "1"),
    ]:
        assert pricing_administrator.post(address, {"delete": ""}).status_code == 403
