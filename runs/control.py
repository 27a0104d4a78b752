"""Stop, Resume, Retry and Evaluate. Each raises `RunError` when it does not apply."""

import logging
from collections.abc import Iterable
from decimal import Decimal
from typing import Any

from django.db import transaction
from django.db.models import F, Q, QuerySet, Sum
from django.utils import timezone
from django.utils.translation import gettext as _

from catalog import readiness
from catalog.changes import save_logged
from catalog.keys import Role
from catalog.models import EvaluationModel, Metric, Version
from catalog.money import money
from runs import snapshot
from runs.choices import RunError, cap_problem, model_of
from runs.engine import slices
from runs.models import Case, CaseDetail, Fetch, ModelReply, Run, RunTask, Scoring, Slice
from runs.spending import known_spending

logger = logging.getLogger(__name__)


def _lock(run: Run) -> None:
    run.refresh_from_db(from_queryset=Run.objects.select_for_update(no_key=True))


def work_done(run: Run) -> int:
    """Outputs and cases stored, errors included."""
    outputs = run.fetches.aggregate(n=Sum(F("fetched") + F("errors"), default=0))
    cases = Scoring.objects.filter(fetch__run=run).aggregate(
        n=Sum(F("scored") + F("errors"), default=0)
    )
    return outputs["n"] + cases["n"]


def _set_going(run: Run, user: Any) -> None:
    if not run.is_active:
        run.state = Run.State.UPDATING if run.finished_at else Run.State.QUEUED
        run.continued_at, run.done_before = timezone.now(), work_done(run)
    run.pause_reason = ""
    run.continued_by = user.get_username() if user else ""
    run.save()
    logger.info("Run %s continued by %s", run.pk, run.continued_by or "a command")
    slices.complete_if_done(run)


@transaction.atomic
def stop(run: Run) -> None:
    _lock(run)
    if not (run.is_active or run.state == Run.State.PAUSED):
        raise RunError(_("Only a run in progress can be stopped."))
    run.state, run.pause_reason = Run.State.STOPPED, ""
    run.save(update_fields=["state", "pause_reason"])
    logger.info("Run %s stopped", run.pk)


@transaction.atomic
def resume(run: Run, user: Any = None) -> None:
    _lock(run)
    if run.state not in (Run.State.STOPPED, Run.State.PAUSED):
        raise RunError(_("Only a stopped or paused run can be resumed."))
    _set_going(run, user)


@transaction.atomic
def set_spending_cap(run: Run, cap: Decimal | None, user: Any = None) -> None:
    _lock(run)
    if run.is_active:
        raise RunError(_("Stop the run before changing its spending cap."))
    if cap is not None:
        _check_cap([*run.versions.all(), *run.models.all()])
    run.spending_cap = cap
    save_logged(run, user)


def require_room_under_cap(run: Run) -> None:
    """For whoever resumes a run by hand: it would only pause again."""
    if run.is_active and run.spending_cap and (spent := known_spending(run)) >= run.spending_cap:
        raise RunError(
            _("This run has spent %(spent)s. Raise its spending cap above that, or remove it.")
            % {"spent": money(spent, run.currency)}
        )


def _check_cap(endpoints: Iterable[Any]) -> None:
    if problem := next(filter(None, map(cap_problem, endpoints)), None):
        raise RunError(problem)


def _fetches_to_retry(run: Run) -> QuerySet[Fetch]:
    """Not uploaded ones: the run keeps the file that it started with."""
    failed = run.fetches.filter(errors__gt=0, version__source__isnull=False)
    return failed.exclude(version__kind=Version.Kind.UPLOADED)


def _scorings_to_retry(run: Run) -> QuerySet[Scoring]:
    """Those with more errors than their fetch has, which are therefore their own."""
    can_call = (
        Q(metric__model=None)
        | Q(metric__model__source__isnull=False)
        | Q(metric__model__kind=EvaluationModel.Kind.LOCAL)
    )
    return Scoring.objects.filter(can_call, fetch__run=run, errors__gt=F("fetch__errors"))


def can_retry(run: Run) -> bool:
    return _fetches_to_retry(run).exists() or _scorings_to_retry(run).exists()


def is_being_worked(run: Run) -> bool:
    return Slice.objects.filter(fetch__run=run, shift__isnull=False).exists()


@transaction.atomic
def retry(run: Run, user: Any = None) -> None:
    """Redo the errors, and finish whatever else is left."""
    _lock(run)
    if run.is_active or is_being_worked(run):
        raise RunError(_("Errors can be retried once the run has ended or stopped."))
    if not can_retry(run):
        raise RunError(_("This run has no errors that a retry could mend."))
    for scoring in _scorings_to_retry(run).select_related("fetch"):
        not_fetched = scoring.fetch.outputs.exclude(error="").values("row")
        _forget_cases(scoring, scoring.cases.filter(score=None).exclude(row__in=not_fetched))
    for fetch in _fetches_to_retry(run):
        failed = fetch.outputs.exclude(error="")
        slices.reopen_around(fetch, failed)
        for scoring in fetch.scorings.all():
            _forget_cases(scoring, scoring.cases.filter(score=None, row__in=failed.values("row")))
        failed.delete()
        Fetch.objects.filter(pk=fetch.pk).update(errors=0)
    ModelReply.objects.filter(run=run).exclude(error="").delete()
    _set_going(run, user)


def _forget_cases(scoring: Scoring, cases: QuerySet[Case]) -> None:
    slices.reopen_around(scoring.fetch, cases)
    CaseDetail.objects.filter(scoring=scoring, row__in=cases.values("row")).delete()
    Scoring.objects.filter(pk=scoring.pk).update(errors=F("errors") - cases.delete()[0])


def left_out_metrics(task: RunTask) -> list[tuple[Metric, str]]:
    """The task's present metrics that the run lacks, each with why it cannot be added, if so."""
    if not task.source:
        return []
    taken = task.metrics.all()
    sources, names = {each.source_id for each in taken}, {each.name for each in taken}
    return [
        (metric, _problem(task, metric))
        for metric in task.source.metrics.all()
        if metric.pk not in sources and metric.name not in names
    ]


def _problem(task: RunTask, metric: Metric) -> str:
    columns = task.columns_with(Role.INPUT, Role.REFERENCE)
    problems = (
        readiness.metric_problem(metric, columns, fetch.output_keys, fetch.version.name)
        for fetch in task.fetches.all()
    )
    return next(filter(None, problems), "")


@transaction.atomic
def evaluate(run: Run, metric_ids: Iterable[int] | None = None, user: Any = None) -> None:
    """Score the stored outputs with left-out metrics: those named, or all that can be added."""
    _lock(run)
    wanted = None if metric_ids is None else set(metric_ids)
    additions = [
        (task, metric, problem)
        for task in run.tasks.all()
        for metric, problem in left_out_metrics(task)
        if (not problem if wanted is None else metric.pk in wanted)
    ]
    if not additions:
        raise RunError(_("There is no metric left to evaluate."))
    for task, metric, problem in additions:
        if problem:
            raise RunError(f"{metric.name}: {problem}")
        if run.spending_cap is not None:
            _check_cap(filter(None, [model_of(metric)]))
        snapshot.add_metric(task, metric)
        slices.reopen(Slice.objects.filter(fetch__task=task))
        run.left_out_metric_ids = [pk for pk in run.left_out_metric_ids if pk != metric.pk]
    _set_going(run, user)
