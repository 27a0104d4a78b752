"""Starting a quick evaluation's run."""

from copy import copy
from typing import Any
from uuid import uuid4

from django.db import transaction
from django.utils.translation import gettext as _

from catalog.keys import Role
from catalog.models import Area, BenchmarkSet, Criteria, Version
from runs.choices import Choices, RunError
from runs.launch import start_run
from runs.models import QuickEvaluation
from runs.quick import metrics


@transaction.atomic
def start(quick: QuickEvaluation, benchmark_set: BenchmarkSet, version: Version, user: Any) -> None:
    """Raises `RunError`.

    The Criteria lasts only until the run has its snapshot, and the run belongs to no application.
    So no application gains a Criteria, or has its latest verdict replaced.
    """
    _check(quick, benchmark_set, version)
    criteria = _criteria(quick, benchmark_set, version)
    run = start_run(
        criteria, Choices.everything(criteria, [version.pk]), name=quick.name, user=user
    )
    run.application = run.criteria = None
    run.application_name, run.criteria_name = str(version.application), _("Quick evaluation")
    if version.application.is_hidden:  # It goes by that same name.
        run.criteria_name = _("Automatic set") if quick.generation else _("Manual set")
    run.save(update_fields=["application", "criteria", "application_name", "criteria_name"])
    criteria.delete()
    quick.run = run
    quick.save(update_fields=["run"])


def _check(quick: QuickEvaluation, benchmark_set: BenchmarkSet, version: Version) -> None:
    if not quick.judge:
        raise RunError(_("Its judge has been deleted; choose another in its settings."))
    columns = benchmark_set.columns_with(Role.INPUT, Role.REFERENCE)
    output_keys = version.output_keys(benchmark_set.pk)
    for metric, key in metrics.lacks(quick.metric_kinds, columns, output_keys):
        message = _(
            "“%(metric)s” needs “%(key)s”, which “%(version)s” does not give. Add that output to "
            "the version, or untick the metric in the settings."
        )
        raise RunError(message % {"metric": metric, "key": key, "version": version.name})


def _criteria(quick: QuickEvaluation, benchmark_set: BenchmarkSet, version: Version) -> Criteria:
    # The run takes its language from this copy, which is never saved.
    application = copy(version.application)
    application.language = benchmark_set.application.language
    criteria = Criteria.objects.create(application=application, name=uuid4().hex)
    task = criteria.tasks.create(
        name=quick.name,
        benchmark_set=benchmark_set,
        area=Area.MODULE if version.module else Area.GENERAL,
        module=version.module,
    )
    for position, kind in enumerate(quick.metric_kinds):
        name = metrics.label(kind)
        task.metrics.create(kind=kind, name=name, model=quick.judge, position=position)
    return criteria
