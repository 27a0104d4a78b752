from datetime import timedelta

import pytest
from django.core.management import call_command
from django.db import transaction
from django.db.models import ProtectedError
from django.utils import timezone

from catalog.imports import import_rows
from catalog.models import Row, RowMetadata, UploadedOutput
from runs.export import case_table, scorings_of
from runs.models import Call, Case, CaseDetail, ModelReply, Output, Run
from tests import factories
from tests.loopback import serving
from tests.processes import work
from tests.runs.endpoints import service

pytestmark = pytest.mark.django_db(transaction=True)


def counts(*models):
    return [model.objects.count() for model in models]


def test_old_runs_go_with_their_data_and_others_keep_theirs():
    criteria = factories.criteria()
    with serving(service()) as server:
        judge = {"kind": "answer_accuracy", "model": factories.model(server.url)}
        task = factories.task(criteria, [r | {"topic": "a"} for r in factories.questions(3)], judge)
        factories.uploaded_version(task, "v1", "abc")
        old, recent = factories.start(criteria), factories.start(criteria)
        with pytest.raises(ProtectedError), transaction.atomic():
            old.delete()
        work()
    before = list(case_table(scorings_of(recent))[1])
    Run.objects.filter(pk=old.pk).update(continued_at=timezone.now() - timedelta(days=31))
    call_command("delete_runs", "--older-than=30")
    assert Run.objects.count() == 2

    call_command("delete_runs", "--older-than=30", "--yes")
    criteria.application.delete()
    work()
    assert counts(Case, CaseDetail, Output, Call, ModelReply, Row, RowMetadata) == [3] * 7
    assert counts(UploadedOutput) == [0]
    assert list(case_table(scorings_of(recent))[1]) == before

    Run.objects.get().delete()
    work()
    assert counts(Case, CaseDetail, Output, Call, ModelReply, Row, RowMetadata) == [0] * 7


def test_replaced_rows_are_pruned_once_no_run_has_them(tmp_path):
    criteria = factories.criteria()
    task = factories.task(criteria, factories.questions(3), "exact_match")
    factories.uploaded_version(task, "v1", "abc")
    first, second = factories.start(criteria), factories.start(criteria)
    work()
    (tmp_path / "new.csv").write_text("id,query,expected_response\nx,q,a\n")
    import_rows(task.benchmark_set, tmp_path / "new.csv")
    for run, rows_left in ((first, 4), (second, 1)):
        Run.objects.get(pk=run.pk).delete()
        work()
        assert Row.objects.count() == rows_left


def test_only_an_operator_deletes_a_run_and_only_one_that_has_ended(
    operator, pricing_administrator
):
    criteria = factories.criteria()
    task = factories.task(criteria, factories.questions(1), "exact_match")
    factories.uploaded_version(task, "v1", "a")
    page = f"/admin/runs/run/{factories.start(criteria).pk}/delete/"
    assert "Stop it first" in operator.post(page, {"post": "yes"}).text
    work()
    assert pricing_administrator.post(page, {"post": "yes"}).status_code == 403
    assert operator.post(page, {"post": "yes"}).status_code == 302
    assert not Run.objects.exists()
