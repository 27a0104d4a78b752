import pytest
from django.db.models.functions import Now

from catalog.imports import ImportRefused, append_rows, import_rows
from catalog.imports.draft import Draft
from catalog.imports.lease import LEASE, writing
from catalog.models import Job, Row, RowMetadata, SetLease, StagedMetadata
from runs.pruning import prune
from tests.benchmark_sets.pages import confirm, send, table, url
from tests.processes import wait_until

pytestmark = pytest.mark.django_db(transaction=True)

BEFORE = [["id", "query", "topic"], ["a", "q1", "x"], ["b", "q2", "y"]]


@pytest.fixture
def faq(empty_set, file):
    import_rows(empty_set, file("\n".join(map(",".join, BEFORE))))
    return empty_set


def half_done(writer, benchmark_set):
    draft = Draft(writer, benchmark_set, benchmark_set.roles, replace=True)
    draft.add([("a", ["changed", "changed"]), ("c", ["q3", "z"])])
    return draft


def test_an_import_under_way_is_invisible_and_keeps_other_writers_out(faq):
    with writing(faq) as writer:
        half_done(writer, faq)
        assert table(faq) == BEFORE
        with pytest.raises(ImportRefused, match="being changed by an import or an edit"):
            append_rows(faq, [{"query": "q"}])


def test_the_next_writer_cleans_up_after_a_silent_one_and_shuts_it_out(faq):
    with writing(faq) as writer:
        draft = half_done(writer, faq)
        SetLease.objects.update(renewed_at=Now() - 2 * LEASE)
        append_rows(faq, [{"id": "d", "query": "q4"}])
        with pytest.raises(ImportRefused):
            draft.publish()
    assert table(faq) == [*BEFORE, ["d", "q4", ""]]
    assert (Row.objects.count(), StagedMetadata.objects.count()) == (3, 0)
    assert not RowMetadata.objects.filter(key="c").exists()


def test_pruning_leaves_a_set_alone_until_its_writer_is_done(faq, file):
    import_rows(faq, file("id,query,topic\na,q1,x"))
    with writing(faq):
        prune()
        assert Row.objects.count() == 2
    prune()
    assert Row.objects.count() == 1


def test_an_import_whose_site_is_killed_ends_with_each_row_once(operator, faq, site, settings):
    settings.MEDIA_ROOT = settings.DATA_DIR / "uploads"
    site.env["EVALSITE_LEASE_SECONDS"] = "3"
    rows = "".join(f"question {number},topic\n" for number in range(150_000))
    confirm(operator, send(operator, url("benchmarkset_upload", faq.pk), f"query,topic\n{rows}"))
    served = site.serve()
    wait_until(lambda: Job.objects.get().progress > 0)
    site.kill(served)
    assert table(faq) == BEFORE
    site.serve()
    wait_until(lambda: not Job.objects.get().is_unfinished)
    faq.refresh_from_db()
    assert [faq.row_count, Row.objects.count(), RowMetadata.objects.count()] == [150_002] * 3
