from django.db import models
from django.utils.translation import gettext_lazy as _

from catalog.models import PaidCall
from catalog.models.fields import json_field
from catalog.models.pricing import Priced
from runs.models import Run, RunVersion
from usage.tallies import Tally


class Summary(models.Model):
    """All that a run's usage pages show, so that they never read its calls."""

    run = models.OneToOneField(Run, models.CASCADE, related_name="+")
    # Of what it was built from. Once the run's own stamp differs, it is built again.
    stamp = models.CharField(max_length=64)
    # Each by the snapshot's id.
    versions = json_field(default=dict)
    evaluation_models = json_field(default=dict)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return str(self.run_id)


class Recount(models.Model):
    """While this exists, some of the version's calls have tokens read by its former paths."""

    version = models.OneToOneField(RunVersion, models.CASCADE, related_name="+")
    # How far it has come.
    fetch_id = models.PositiveBigIntegerField(default=0)
    after_row_id = models.PositiveBigIntegerField(default=0)
    rows_done = models.PositiveBigIntegerField(default=0)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return str(self.version_id)


class Posting(models.Model):
    """When a run's calls were last entered in the ledger."""

    run = models.OneToOneField(Run, models.CASCADE, related_name="posting")
    posted_at = models.DateTimeField(auto_now=True)
    # The run's `continued_at`, if it was at rest: the entries hold until it is set going again.
    final_for = models.DateTimeField(null=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return str(self.run_id)


class LedgerEntry(Priced):
    """A month's calls for one purpose to one version or model. It outlives all that it names."""

    RUN = "run"
    PURPOSES = [(RUN, _("Run")), *PaidCall.Purpose.choices]

    month = models.DateField(db_index=True)
    purpose = models.CharField(max_length=20, choices=PURPOSES)
    application_name = models.CharField(max_length=200, blank=True)
    version_name = models.CharField(max_length=200, blank=True)
    model_name = models.CharField(max_length=200, blank=True)
    run_id = models.PositiveBigIntegerField(null=True, db_index=True)
    run_name = models.CharField(max_length=200, blank=True)
    # For calls outside the engine: those up to this id have been entered.
    through_paid_call_id = models.PositiveBigIntegerField(null=True, db_index=True)
    currency = models.CharField(max_length=3)
    counts = json_field(default=dict)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.month:%Y-%m}: {self.version_name or self.model_name}"

    @property
    def tally(self) -> Tally:
        return Tally(**self.counts)


class Ledger(LedgerEntry):
    """The admin page."""

    class Meta:
        proxy = True
        verbose_name = verbose_name_plural = _("usage ledger")
        default_permissions = ()
