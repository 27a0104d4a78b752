"""One writer at a time for each benchmark set, and nothing left behind by one that fails."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from datetime import timedelta
from typing import Any
from uuid import uuid4

from django.db import IntegrityError, connection, transaction
from django.db.models import Max, Q, QuerySet
from django.db.models.functions import Now
from django.utils.translation import gettext as _

from catalog.imports.errors import ImportRefused
from catalog.models import (
    BenchmarkSet,
    OutputFile,
    Row,
    RowMetadata,
    SetLease,
    StagedMetadata,
    UploadedOutput,
)

# As long as a writer may wait for SQLite's lock, so that waiting is not taken for dying.
LEASE = timedelta(seconds=60)
_ROWS_PER_STEP = 10_000


class SetBusy(ImportRefused):
    """Another writer has the set."""


@dataclass
class Writer:
    lease: SetLease

    @contextmanager
    def step(self) -> Iterator[None]:
        """A short transaction, which proves that no other writer has taken the set over."""
        with transaction.atomic():
            mine = SetLease.objects.filter(pk=self.lease.pk, token=self.lease.token)
            if not mine.update(renewed_at=Now()):
                raise _busy()
            yield

    def in_steps(self, found: QuerySet[Any], change: Callable[[QuerySet[Any]], object]) -> None:
        """`change` must take what it is given out of `found`."""
        while ids := list(found.values_list("pk", flat=True)[:_ROWS_PER_STEP]):
            with self.step():
                change(found.model.objects.filter(pk__in=ids))

    def release(self) -> None:
        """Call it in the step that publishes, so that a lease never outlives its work."""
        SetLease.objects.filter(pk=self.lease.pk, token=self.lease.token).delete()

    def discard(self) -> None:
        """Remove all that was written and not published."""
        set_id = self.lease.pk
        with self.step():
            self.lease.refresh_from_db()
        metadata = RowMetadata.objects.filter(benchmark_set=set_id)
        rows = Row.objects.filter(benchmark_set=set_id)
        revision = self.lease.revision
        for unpublished in (
            metadata.filter(pk__gt=self.lease.last_metadata_id),
            rows.filter(added_in__gt=revision),
            StagedMetadata.objects.filter(benchmark_set=set_id),
            UploadedOutput.objects.filter(file=self.lease.output_file_id or 0),
            OutputFile.objects.filter(pk=self.lease.output_file_id or 0),
        ):
            self.in_steps(unpublished, lambda some: some.delete())
        removed = rows.filter(removed_in__gt=revision)
        self.in_steps(removed, lambda some: some.update(removed_in=None))


@contextmanager
def writing(benchmark_set: BenchmarkSet, job_id: int | None = None) -> Iterator[Writer]:
    """Refreshes `benchmark_set`. What the block does not publish is discarded."""
    # Inside a caller's transaction, a savepoint undoes a failure far more cheaply.
    nested = connection.in_atomic_block
    with transaction.atomic() if nested else nullcontext():
        writer = _claim(benchmark_set, job_id)
        try:
            yield writer
        except BaseException:
            if not nested:
                _give_up(writer)
            raise
        _give_up(writer)


def discard_abandoned_work() -> None:
    for set_id in SetLease.objects.values_list("pk", flat=True):
        clean_up_after(set_id)


def clean_up_after(set_id: int, job_id: int | None = None) -> None:
    """Discard the work of a writer that died, or of this job's earlier attempt."""
    abandoned = Q(renewed_at__lt=Now() - LEASE) | (Q(job_id=job_id) if job_id else Q())
    token = uuid4()
    lease = SetLease.objects.filter(abandoned, pk=set_id)
    if lease.update(token=token, renewed_at=Now(), job_id=job_id):
        _give_up(Writer(SetLease(pk=set_id, token=token)))


def _claim(benchmark_set: BenchmarkSet, job_id: int | None) -> Writer:
    clean_up_after(benchmark_set.pk, job_id)
    try:
        with transaction.atomic():
            lease = SetLease.objects.create(
                pk=benchmark_set.pk, job_id=job_id, revision=0, last_metadata_id=0
            )
            # Read only now, when the writer before has certainly finished.
            benchmark_set.refresh_from_db()
            lease.revision = benchmark_set.revision
            lease.last_metadata_id = RowMetadata.objects.aggregate(n=Max("pk", default=0))["n"]
            lease.save()
    except IntegrityError:
        raise _busy() from None
    except BenchmarkSet.DoesNotExist:
        raise set_deleted() from None
    return Writer(lease)


def _give_up(writer: Writer) -> None:
    # Busy means that it has published, or that its successor cleans up.
    with suppress(SetBusy):
        writer.discard()
        writer.release()


def _busy() -> SetBusy:
    return SetBusy(
        _("The benchmark set is being changed by an import or an edit; try again when it is done.")
    )


def set_deleted() -> ImportRefused:
    return ImportRefused(_("The benchmark set has been deleted."))
