from django.db import models
from django.utils.translation import gettext_lazy as _

from catalog.models.pricing import Metered, Priced


class PaidCall(Metered, Priced):
    """A call made outside the run engine, with the names and prices of its day."""

    class Purpose(models.TextChoices):
        TEST = "test", _("Test")
        PREVIEW = "preview", _("Preview")
        GENERATION = "generation", _("Generation")
        CLUSTER_NAMING = "clusters", _("Clusters")

    purpose = models.CharField(max_length=20, choices=Purpose)
    application_name = models.CharField(max_length=200, blank=True)
    # One of these two says what was called.
    version_name = models.CharField(max_length=200, blank=True)
    model_name = models.CharField(max_length=200, blank=True)
    # Set when the call served a run's report.
    run_id = models.PositiveBigIntegerField(null=True, db_index=True)
    currency = models.CharField(max_length=3)

    class Meta:
        default_permissions = ("view",)

    def __str__(self) -> str:
        return f"{self.purpose}: {self.version_name or self.model_name}"
