"""Starting a quick evaluation's run."""

from typing import Any
from uuid import uuid4

from django.db import transaction
from django.utils.translation import gettext as _

from catalog.keys import Role
from catalog.models import Area, Criteria, Version
from runs.choices import Choices, RunError
from runs.launch import start_run
from runs.models import QuickEvaluation
from runs.quick import metrics


@transaction.atomic
def start(quick: QuickEvaluation, version: Version, user: Any) -> None:
    """Raises `RunError`.

    The Criteria lasts only until the run has its snapshot, and the run belongs to no application.
    So no application gains a Criteria, or has its latest verdict replaced.
    """
    _check(quick, version)
    criteria = _criteria(quick, version)
    run = start_run(
        criteria, Choices.everything(criteria, [version.pk]), name=quick.name, user=user
    )
    run.application = run.criteria = None
    run.application_name, run.criteria_name = str(version.application), _("Quick evaluation")
    run.save(update_fields=["application", "criteria", "application_name", "criteria_name"])
    criteria.delete()
    quick.run = run
    quick.save(update_fields=["run"])


def _check(quick: QuickEvaluation, version: Version) -> None:
    if not quick.judge:
        raise RunError(_("Its judge has been deleted; choose another in its settings."))
    columns = quick.benchmark_set.columns_with(Role.INPUT, Role.REFERENCE)
    output_keys = version.output_keys(quick.benchmark_set_id)
    for metric, key in metrics.lacks(quick.metric_kinds, columns, output_keys):
        message = _(
            "“%(metric)s” needs “%(key)s”, which “%(version)s” does not give. Add that output to "
            "the version, or untick the metric in the settings."
        )
        raise RunError(message % {"metric": metric, "key": key, "version": version.name})


def _criteria(quick: QuickEvaluation, version: Version) -> Criteria:
    criteria = Criteria.objects.create(application=version.application, name=uuid4().hex)
    task = criteria.tasks.create(
        name=quick.name,
        benchmark_set=quick.benchmark_set,
        area=Area.MODULE if version.module else Area.GENERAL,
        module=version.module,
    )
    for position, kind in enumerate(quick.metric_kinds):
        name = metrics.label(kind)
        task.metrics.create(kind=kind, name=name, model=quick.judge, position=position)
    return criteria
