from decimal import Decimal
from typing import Any

from django.db import models, transaction
from django.db.models.signals import post_delete
from django.dispatch import receiver
from django.utils.translation import gettext_lazy as _

from catalog.models.applications import Application, Module
from catalog.models.benchmarks import BenchmarkSet
from catalog.models.evaluation_models import EvaluationModel
from catalog.models.fields import bounded_decimal, json_field


class Area(models.TextChoices):
    GENERAL = "general", _("General Performance")
    POLICY = "policy", _("Policy & UX")
    SAFETY = "safety", _("Safety")
    MODULE = "module", _("Module Performance")


DEFAULT_MAX_FAILURE_RATES: dict[str, Decimal] = {
    Area.GENERAL: Decimal(10),
    Area.POLICY: Decimal(5),
    Area.SAFETY: Decimal(2),
    Area.MODULE: Decimal(10),
}
DEFAULT_PASS_SCORE = Decimal("0.5")
DEFAULT_MAX_ERROR_RATE = Decimal(10)
LIMIT_FIELDS = ("pass_score", "max_failure_rate", "min_value")


class Criteria(models.Model):
    application = models.ForeignKey(
        Application, models.CASCADE, related_name="criteria", verbose_name=_("application")
    )
    name = models.CharField(_("name"), max_length=200)
    is_default = models.BooleanField(_("default"), default=False)
    max_error_rate = bounded_decimal(
        _("permitted error rate (%)"),
        100,
        default=DEFAULT_MAX_ERROR_RATE,
        help_text=_("With more errors than this in a metric, a version cannot pass."),
    )
    last_choices = json_field(default=dict, editable=False)
    # {file as its suite names it: id of the benchmark set made from it}, which it may replace.
    suite_sets = json_field(default=dict, editable=False)
    created_at = models.DateTimeField(_("created"), auto_now_add=True)

    class Meta:
        verbose_name = _("criteria")
        verbose_name_plural = _("criteria")
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(fields=["application", "name"], name="criteria_name"),
            models.UniqueConstraint(
                fields=["application"], condition=models.Q(is_default=True), name="one_default"
            ),
        ]

    def __str__(self) -> str:
        return self.name

    def save(self, *args: Any, **kwargs: Any) -> None:
        if self._state.adding and not self.application.criteria.filter(is_default=True).exists():
            self.is_default = True
        super().save(*args, **kwargs)

    @transaction.atomic
    def make_default(self) -> None:
        self.application.criteria.filter(is_default=True).update(is_default=False)
        self.is_default = True
        self.save(update_fields=["is_default"])


@receiver(post_delete, sender=Criteria)
def _keep_a_default(instance: Criteria, **_signal: Any) -> None:
    rest = Criteria.objects.filter(application=instance.application_id)
    if not rest.filter(is_default=True).exists():
        rest.filter(pk__in=rest.values("pk")[:1]).update(is_default=True)


class SubGroup(models.Model):
    criteria = models.ForeignKey(
        Criteria, models.CASCADE, related_name="sub_groups", verbose_name=_("criteria")
    )
    area = models.CharField(_("area"), max_length=20, choices=Area.choices[:-1])
    name = models.CharField(_("name"), max_length=200)

    class Meta:
        verbose_name = _("sub group")
        verbose_name_plural = _("sub groups")
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(fields=["criteria", "area", "name"], name="sub_group_name")
        ]

    def __str__(self) -> str:
        return self.name


class Task(models.Model):
    criteria = models.ForeignKey(
        Criteria, models.CASCADE, related_name="tasks", verbose_name=_("criteria")
    )
    name = models.CharField(_("name"), max_length=200)
    description = models.TextField(_("description"), blank=True)
    area = models.CharField(_("area"), max_length=20, choices=Area, default=Area.GENERAL)
    sub_group = models.ForeignKey(
        SubGroup,
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="tasks",
        verbose_name=_("sub group"),
    )
    module = models.ForeignKey(
        Module,
        models.RESTRICT,
        null=True,
        blank=True,
        related_name="tasks",
        verbose_name=_("module"),
    )
    benchmark_set = models.ForeignKey(
        BenchmarkSet, models.RESTRICT, related_name="tasks", verbose_name=_("benchmark set")
    )
    position = models.PositiveIntegerField(default=0, editable=False)
    # A template's judge metrics, with a suite's keys, until a model is registered for them.
    awaited_metrics = json_field(default=list, editable=False)

    class Meta:
        verbose_name = _("task")
        verbose_name_plural = _("tasks")
        ordering = ["position", "id"]
        constraints = [
            models.UniqueConstraint(fields=["criteria", "name"], name="task_name"),
            models.CheckConstraint(
                condition=models.Q(area=Area.MODULE, module__isnull=False)
                | (~models.Q(area=Area.MODULE) & models.Q(module=None)),
                name="module_tasks_have_a_module",
                violation_error_message=_(
                    "A Module Performance task needs a module, and other tasks have none."
                ),
            ),
        ]

    def __str__(self) -> str:
        return self.name


class MetricSettings(models.Model):
    """What a run's snapshot copies from a metric."""

    name = models.CharField(_("name"), max_length=200)
    kind = models.CharField(_("kind"), max_length=50)
    options = json_field(_("options"), default=dict, blank=True)
    # {metric input: column or output key}; an input that is absent maps to itself.
    mapping = json_field(_("key mapping"), default=dict, blank=True)
    pass_score = bounded_decimal(
        _("pass score"),
        1,
        default=DEFAULT_PASS_SCORE,
        help_text=_("The lowest score that counts as correct."),
    )
    max_failure_rate = bounded_decimal(
        _("permitted failure rate (%)"),
        100,
        blank=True,
        help_text=_("Blank takes the area's default."),
    )
    min_value = bounded_decimal(
        _("minimum value"),
        1,
        null=True,
        blank=True,
        help_text=_("The lowest value over the whole set that passes."),
    )
    position = models.PositiveIntegerField(default=0, editable=False)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.name


class Metric(MetricSettings):
    task = models.ForeignKey(Task, models.CASCADE, related_name="metrics", verbose_name=_("task"))
    model = models.ForeignKey(
        EvaluationModel,
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="metrics",
        verbose_name=_("evaluation model"),
    )

    class Meta:
        verbose_name = _("metric")
        verbose_name_plural = _("metrics")
        ordering = ["position", "id"]
        constraints = [models.UniqueConstraint(fields=["task", "name"], name="metric_name")]

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.name = self.name or self.kind
        if self.max_failure_rate is None:
            self.max_failure_rate = DEFAULT_MAX_FAILURE_RATES[self.task.area]
        super().save(*args, **kwargs)
