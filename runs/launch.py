"""Starting a run, for the admin, the API and the command line alike."""

import logging
from typing import Any

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from catalog.models import BenchmarkSet, Criteria, Metric
from runs import snapshot
from runs.choices import Choices, select
from runs.engine import slices
from runs.models import Run

logger = logging.getLogger(__name__)


def default_name(number: int) -> str:
    return f"Run#{number}"


@transaction.atomic
def start_run(criteria: Criteria, choices: Choices, *, name: str = "", user: Any = None) -> Run:
    """Raises `RunError`, and then stores nothing."""
    # Locked, so that the revisions which it is about to keep cannot be pruned meanwhile.
    sets = BenchmarkSet.objects.filter(pk__in=criteria.tasks.values("benchmark_set"))
    list(sets.select_for_update(no_key=True).order_by("pk").values_list("pk"))
    selection = select(criteria, choices)
    is_trial = any(t.row_count < t.task.benchmark_set.row_count for t in selection.tasks)
    chosen = [metric.pk for task in selection.tasks for metric in task.metrics]
    left_out = Metric.objects.filter(task__criteria=criteria).exclude(pk__in=chosen)
    username = user.get_username() if user else ""
    run = Run.objects.create(
        name=name.strip(),
        application=criteria.application,
        application_name=criteria.application.name,
        criteria=criteria,
        criteria_name=criteria.name,
        language=criteria.application.language,
        currency=settings.CURRENCY,
        choices=choices.as_json(),
        sample_size=choices.sample_size if is_trial else None,
        spending_cap=choices.spending_cap,
        left_out_metric_ids=list(left_out.values_list("pk", flat=True)),
        max_error_rate=criteria.max_error_rate,
        created_by=username,
        continued_by=username,
        continued_at=timezone.now(),
    )
    if not run.name:
        run.name = default_name(run.pk)
        run.save(update_fields=["name"])
    snapshot.take(run, selection)
    slices.plan(run)
    logger.info("Run %s started by %s", run.pk, username or "a command")
    return run
