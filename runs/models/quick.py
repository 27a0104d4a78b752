from django.db import models
from django.utils.translation import gettext_lazy as _

from catalog.models import BenchmarkSet, EvaluationModel, Generation, Job
from catalog.models.fields import json_field
from runs.models.run import Run


class QuickEvaluation(models.Model):
    """Its set and uploaded answers belong to a hidden application of its own."""

    name = models.CharField(_("name"), max_length=200)
    judge = models.ForeignKey(EvaluationModel, models.SET_NULL, null=True, related_name="+")
    metric_kinds = json_field(default=list)
    benchmark_set = models.OneToOneField(
        BenchmarkSet, models.CASCADE, related_name="quick_evaluation"
    )
    # The one that imports the latest file and then starts the run.
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    run = models.OneToOneField(Run, models.SET_NULL, null=True, related_name="quick_evaluation")
    created_by = models.CharField(max_length=150, blank=True)
    created_at = models.DateTimeField(_("created"), auto_now_add=True)

    class Meta:
        verbose_name = _("quick evaluation")
        verbose_name_plural = _("quick evaluations")
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name

    @property
    def generation(self) -> Generation | None:
        """None for a manual set."""
        return getattr(self.benchmark_set, "generation", None)
