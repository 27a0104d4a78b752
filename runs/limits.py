"""A run's limits: read from the catalog for its first report, and fixed from then on."""

from django.db import transaction

from catalog.models.criteria import LIMIT_FIELDS
from runs.models import Run, RunMetric


@transaction.atomic
def freeze_limits(run: Run) -> None:
    if Run.objects.filter(pk=run.pk, limits_are_frozen=False).update(limits_are_frozen=True):
        if run.criteria:
            Run.objects.filter(pk=run.pk).update(max_error_rate=run.criteria.max_error_rate)
        for metric in RunMetric.objects.filter(task__run=run).select_related("source"):
            # A metric turned into another kind is no longer the one that gave these scores.
            if metric.source and metric.source.kind == metric.kind:
                for field in LIMIT_FIELDS:
                    setattr(metric, field, getattr(metric.source, field))
                metric.save(update_fields=LIMIT_FIELDS)
    run.refresh_from_db(fields=["max_error_rate", "limits_are_frozen"])
