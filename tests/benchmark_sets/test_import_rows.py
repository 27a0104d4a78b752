import json
from contextlib import nullcontext

import pytest
from django.db import transaction
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from catalog.imports import ImportRefused, import_rows, set_table
from catalog.keys import Role
from catalog.models import BenchmarkSet, Row, RowMetadata, SetLease, StagedMetadata
from catalog.signals import metadata_changed
from catalog.tabular import write_table
from tests.benchmark_sets.pages import table

pytestmark = pytest.mark.usefixtures("small_batches")

FAQ = "id,query,expected_response,topic\na,q1,r1,x\nb,q2,r2,y\nc,q3,r3,z\n"


def everything():
    models = (BenchmarkSet, Row, RowMetadata, StagedMetadata, SetLease)
    return [list(model.objects.order_by("pk").values()) for model in models]


def test_a_korean_excel_file_gives_standard_keys_and_numbered_rows(empty_set, file):
    text = (
        "상담 질문 목록\n\n질문;정답;분류\n영업 시간은?;9시부터;안내\n;;\n계좌 번호는?;007;계좌\n"
    )
    import_rows(empty_set, file(text, encoding="cp949"))
    assert table(empty_set) == [
        ["id", "query", "expected_response", "분류"],
        ["1", "영업 시간은?", "9시부터", "안내"],
        ["2", "계좌 번호는?", "007", "계좌"],
    ]
    assert empty_set.current_rows().get(key="2").values.keys() == {"query", "expected_response"}


def test_placeholders_and_mappings_give_roles_that_later_files_keep(empty_set, file):
    path = file("query,User Tier,label,note,response\nq,gold,yes,n,r\n")
    import_rows(empty_set, path, inputs=["user_tier"], references=["LABEL", "response"])
    roles = {"query": "input", "User Tier": "input", "label": "reference", "note": "metadata"}
    assert empty_set.roles == roles
    import_rows(empty_set, file("query,user-tier,label,note\nq2,gold,no,n\n"))
    assert empty_set.roles == roles


def test_the_same_file_changes_nothing_unless_its_roles_do(empty_set, file):
    import_rows(empty_set, file(FAQ))
    before = everything()
    import_rows(empty_set, file(FAQ))
    assert everything() == before
    import_rows(empty_set, file(FAQ), roles={"topic": Role.INPUT})
    assert empty_set.current_rows().get(key="a").values["topic"] == "x"


def test_a_replacement_stores_only_changed_rows_and_keeps_the_old_revision(empty_set, file):
    import_rows(empty_set, file(FAQ))
    import_rows(empty_set, file("id,query,expected_response,topic\na,q1,r1,new\nb,other,r2,y\n"))
    assert table(empty_set)[1:] == [["a", "q1", "r1", "new"], ["b", "other", "r2", "y"]]
    assert (empty_set.row_count, Row.objects.count()) == (2, 4)
    old = Row.objects.at(empty_set.pk, 1).order_by("position")
    assert [row.values["query"] for row in old] == ["q1", "q2", "q3"]
    assert RowMetadata.objects.get(key="c").values == {"topic": "z"}


def test_new_metadata_alone_makes_no_revision_but_is_announced(empty_set, file):
    import_rows(empty_set, file(FAQ))
    heard = []

    def listen(benchmark_set_id, **_):
        heard.append(benchmark_set_id)

    metadata_changed.connect(listen)
    import_rows(empty_set, file(FAQ + "\n"))
    assert heard == []
    import_rows(empty_set, file(FAQ.replace(",z", ",w")))
    assert (heard, empty_set.revision, table(empty_set)[3][3]) == ([empty_set.pk], 1, "w")


@pytest.mark.parametrize(
    ("first", "ids"),
    [("query\na\nb\n", ["1", "2", "3"]), ("id,query\n101,a\nx,b\n", ["101", "x", "102"])],
)
def test_appended_rows_continue_the_count(empty_set, file, first, ids):
    import_rows(empty_set, file(first))
    import_rows(empty_set, file("query\nc\n"), replace=False)
    assert [row[0] for row in table(empty_set)[1:]] == ids


HEADER = "id,query,expected_response,topic\n"
REFUSED = [
    (
        "a,n,r,1\nd,q,r,2\ne,q,r,3\n d ,q,r,4\n",
        True,
        "Row 5, column “id” repeats the id “d” of row 3",
    ),
    ("d,q,r,1\nd,q,r,2\n", True, "Row 3, column “id” repeats the id “d” of row 2"),
    ("a,q1,r1,1\nb,q2,r2,2\na,q,r,3\n", True, "Row 4, column “id” repeats the id “a” of row 2"),
    ("d,q,r,1\ne,q,r,1\nb,q,r,2\n", False, "Row 4, column “id” has the id “b”, which the set"),
    ("a,n,r,1\nb,n,r,2\n,q,r,3\n", True, "Row 4, column “id” is blank"),
    ("x" * 256 + ",q,r,1\n", True, "Row 2, column “id” has an id of over 255"),
    ("".join(f"{n},q,r,t\n" for n in range(40)) + 'z,"q,r,t\n', True, "Row 42, column B opens"),
    ("", True, "The file has a header but no rows"),
]


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("around", [nullcontext, transaction.atomic])
def test_a_refused_file_names_its_place_and_leaves_no_trace(empty_set, file, around):
    import_rows(empty_set, file(FAQ))
    before = everything()
    for rows, replace, message in REFUSED:
        with around():
            with pytest.raises(ImportRefused, match=f"^내 파일.csv: {message}"):
                import_rows(empty_set, file(HEADER + rows), name="내 파일.csv", replace=replace)
            assert everything() == before


def test_appended_rows_need_the_inputs_of_the_set(empty_set, file):
    import_rows(empty_set, file(FAQ))
    with pytest.raises(ImportRefused, match="row 1 lacks the column “query”"):
        import_rows(empty_set, file("id,expected_response\nd,r\n"), replace=False)
    with pytest.raises(ImportRefused, match="have no input “tier”"):
        import_rows(empty_set, file("id,query,tier\nd,q,1\n"), replace=False, inputs=["tier"])


def test_csv_spectrum_arrives_as_its_json(empty_set, shared):
    samples = sorted((shared / "data" / "csv_spectrum").rglob("*.csv"))
    answers = {path.stem: path for path in (shared / "data" / "csv_spectrum").rglob("*.json")}
    assert samples
    for sample in samples:
        import_rows(empty_set, sample)
        header, *rows = table(empty_set)
        expected = json.loads(answers[sample.stem].read_bytes())
        assert [dict(zip(header[1:], row[1:], strict=True)) for row in rows] == expected


CELLS = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0"), max_size=12)
TRICKY = st.sampled_from(["007", "NA", "=1+1", "'=x", "a\r\nb", " 가 ", '["x"]', "", "_x0041_"])


@settings(derandomize=True, max_examples=25, deadline=None, suppress_health_check=list(HealthCheck))
@given(rows=st.lists(st.tuples(*[CELLS | TRICKY] * 3), min_size=1, max_size=5))
def test_download_then_upload_changes_nothing(empty_set, tmp_path, rows):
    header = ["id", "query", "expected_response", "메모"]
    rows = [[f"-{number:03}", *row] for number, row in enumerate(rows)]
    write_table(tmp_path / "first.jsonl", header, rows)
    import_rows(empty_set, tmp_path / "first.jsonl")
    revision = empty_set.revision
    for suffix in ("csv", "xlsx", "jsonl"):
        write_table(tmp_path / f"set.{suffix}", *set_table(empty_set))
        import_rows(empty_set, tmp_path / f"set.{suffix}")
        assert (table(empty_set), empty_set.revision) == ([header, *rows], revision)
