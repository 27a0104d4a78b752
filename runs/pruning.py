"""Removing, in short steps, the results, rows and outputs that nothing needs any more."""

from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet

from catalog.models import (
    BenchmarkSet,
    OutputFile,
    Row,
    RowMetadata,
    SetLease,
    UploadedOutput,
)
from runs.models import Call, Case, CaseDetail, Fetch, ModelReply, Output, Run, RunTask

ROWS_PER_STEP = 10_000


def delete_in_steps(found: QuerySet[Any]) -> None:
    while ids := list(found.values_list("pk", flat=True)[:ROWS_PER_STEP]):
        found.model.objects.filter(pk__in=ids).delete()


def clear_results(run_id: int, fetch_ids: list[int], scoring_ids: list[int]) -> None:
    for found in (
        Case.objects.filter(scoring__in=scoring_ids),
        CaseDetail.objects.filter(scoring__in=scoring_ids),
        Output.objects.filter(fetch__in=fetch_ids),
        Call.objects.filter(fetch__in=fetch_ids),
        ModelReply.objects.filter(run=run_id),
    ):
        delete_in_steps(found)


def prune() -> None:
    being_read = Fetch.objects.filter(run__in=Run.objects.unfinished(), output_file__isnull=False)
    being_written = SetLease.objects.filter(output_file_id__isnull=False)
    unused = (
        OutputFile.objects.filter(Q(is_current=False) | Q(version=None) | Q(benchmark_set=None))
        .exclude(pk__in=being_read.values("output_file"))
        .exclude(pk__in=being_written.values("output_file_id"))
    )
    for file in unused:
        delete_in_steps(UploadedOutput.objects.filter(file=file))
        file.delete()
    # A set with a writer is left for the next pruning: its rows are still being marked.
    at_rest = Row.objects.exclude(benchmark_set__in=SetLease.objects.values("pk"))
    for set_id in at_rest.values_list("benchmark_set", flat=True).distinct():
        _prune_rows(set_id)


def _prune_rows(set_id: int) -> None:
    with transaction.atomic():
        current = BenchmarkSet.objects.select_for_update(no_key=True).filter(pk=set_id).first()
        kept = set(RunTask.objects.filter(benchmark_set=set_id).values_list("revision", flat=True))
    rows = Row.objects.filter(benchmark_set=set_id)
    if current:
        rows = rows.filter(removed_in__lte=current.revision)
    elif not kept:
        delete_in_steps(RowMetadata.objects.filter(benchmark_set=set_id))
    for added_in, removed_in in list(rows.values_list("added_in", "removed_in").distinct()):
        if not any(added_in <= each < (removed_in or each + 1) for each in kept):
            delete_in_steps(rows.filter(added_in=added_in, removed_in=removed_in))
