"""What people say of a run: marks on its cases, and sign-offs on its report."""

from typing import Any

from django.db import models
from django.utils.translation import gettext_lazy as _

from catalog.models import Job, Row
from reports.models.report import Revision
from runs.models import Fetch, RunVersion, Scoring

_UNCHECKED: dict[str, Any] = {"db_constraint": False, "db_index": False, "related_name": "+"}


class Mark(models.Model):
    """A reviewer's word on a case. It is kept by scoring and row, since Retry replaces cases."""

    scoring = models.ForeignKey(Scoring, models.CASCADE, db_index=False, related_name="+")
    row = models.ForeignKey(Row, models.DO_NOTHING, **_UNCHECKED)
    is_right = models.BooleanField()
    # False if the fetch had failed. Such a mark says nothing of an output that Retry brings.
    had_output = models.BooleanField(default=True)
    note = models.CharField(max_length=1000, blank=True)
    marked_by = models.CharField(max_length=150)
    marked_at = models.DateTimeField(auto_now=True)

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["scoring", "row"], name="one_mark")]

    def __str__(self) -> str:
        return f"{self.scoring_id}/{self.row_id}"


class LabelReading(models.Model):
    """One pass over a fetch's `human_label` column. It can always be made again."""

    fetch = models.ForeignKey(Fetch, models.CASCADE, db_index=False, related_name="+")
    # Says what was read. The reading is stale when a page would make another stamp.
    stamp = models.CharField(max_length=64)
    is_complete = models.BooleanField(default=False)
    # Set when it was too large to make on the spot.
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["fetch", "stamp"], name="one_label_reading")]

    def __str__(self) -> str:
        return f"{self.fetch_id}: {self.stamp}"


class Label(models.Model):
    """A filled `human_label` cell, kept narrow so that counting reads no outputs."""

    reading = models.ForeignKey(LabelReading, models.DO_NOTHING, **_UNCHECKED)
    row = models.ForeignKey(Row, models.DO_NOTHING, **_UNCHECKED)
    # Null when the cell could not be read.
    is_right = models.BooleanField(null=True)

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["reading", "row"], name="one_label")]

    def __str__(self) -> str:
        return f"{self.reading_id}/{self.row_id}"


class SignOff(models.Model):
    """Never changed: whoever changes their mind signs again."""

    class Decision(models.TextChoices):
        APPROVED = "approved", _("Approved")
        REJECTED = "rejected", _("Rejected")

    revision = models.ForeignKey(Revision, models.CASCADE, related_name="sign_offs")
    version = models.ForeignKey(RunVersion, models.CASCADE, related_name="+")
    decision = models.CharField(max_length=20, choices=Decision)
    comment = models.TextField(blank=True)
    # The name, not the user, so that the record outlives the account.
    signed_by = models.CharField(max_length=150)
    signed_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.version_id} {self.decision} on {self.revision_id}"

    def save(self, *args: Any, **kwargs: Any) -> None:
        if not self._state.adding:
            raise ValueError("A sign-off cannot be changed.")
        super().save(*args, **kwargs)
