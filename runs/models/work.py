"""The engine's own state: who holds which rows, and what has been asked of models."""

from django.db import models
from django.db.models.functions import Now

from catalog.models import Worker
from runs.models.results import Fetch
from runs.models.run import Run


class Shift(models.Model):
    """One process's lease on all that it holds. Its id is the lease token: never used again."""

    worker = models.ForeignKey(Worker, models.SET_NULL, null=True, related_name="shifts")
    has_started = models.BooleanField(default=False)
    renewed_at = models.DateTimeField(db_default=Now())
    # The last batch stored, so that one whose commit was never confirmed is not stored twice.
    batch = models.PositiveBigIntegerField(default=0)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Shift {self.pk}"


class Slice(models.Model):
    """A range of a fetch's row ids. What is left to do in it is derived from what is stored."""

    fetch = models.ForeignKey(Fetch, models.CASCADE, related_name="slices", db_index=False)
    first_row = models.PositiveBigIntegerField()
    last_row = models.PositiveBigIntegerField()
    is_done = models.BooleanField(default=False)
    shift = models.ForeignKey(Shift, models.SET_NULL, null=True, related_name="slices")
    # Raised when work is added, so that a shift which took it earlier does not close it.
    round = models.PositiveIntegerField(default=0)
    # Since anything of it was last stored.
    crashes = models.PositiveIntegerField(default=0)

    class Meta:
        default_permissions = ()
        indexes = [models.Index(fields=["fetch", "is_done", "shift"], name="slice_free")]

    def __str__(self) -> str:
        return f"{self.fetch_id}: {self.first_row}–{self.last_row}"


class ModelReply(models.Model):
    """A request to an evaluation model, made once in a run by the shift that claims it first."""

    run = models.ForeignKey(
        Run, models.DO_NOTHING, related_name="+", db_index=False, db_constraint=False
    )
    key = models.CharField(max_length=32)
    # Null once it is answered.
    claimed_by = models.PositiveBigIntegerField(null=True)
    text = models.TextField(blank=True)
    error = models.TextField(blank=True)

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["run", "key"], name="one_model_reply")]
        indexes = [
            models.Index(
                fields=["claimed_by"],
                condition=models.Q(claimed_by__isnull=False),
                name="model_reply_claim",
            )
        ]

    def __str__(self) -> str:
        return self.key
