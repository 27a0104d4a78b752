"""How far runs have got, read from the counters on fetches and scorings and never from cases."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from django.db import models
from django.db.models import Exists, OuterRef, Prefetch, prefetch_related_objects
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from catalog.metrics import KINDS
from catalog.models import Version
from runs.models import Fetch, Run, RunTask, Scoring, Slice

# A pace measured over less than this is mostly start-up.
SECONDS_BEFORE_TIME_LEFT = 3


class FetchState(models.TextChoices):
    WAITING = "waiting", _("Waiting")
    FETCHING = "fetching", _("Fetching")
    FETCHED = "fetched", _("Fetched")
    PARTIAL = "partial", _("Partial fetch")
    ERROR = "error", _("Fetch error")


class MetricState(models.TextChoices):
    WAITING = "waiting", _("Waiting")
    EVALUATING = "evaluating", _("Evaluating")
    SCORED = "scored", _("Scored")
    ERROR = "error", _("Error")


@dataclass(frozen=True)
class MetricProgress:
    scoring: Scoring
    state: MetricState

    @property
    def done(self) -> int:
        return self.scoring.scored + self.scoring.errors

    @property
    def is_statistical(self) -> bool:
        """Its mean is the share of right labels, which is not the F1 that it may be named after."""
        return KINDS[self.scoring.metric.kind].set_value is not None


@dataclass(frozen=True)
class FetchProgress:
    fetch: Fetch
    run_is_active: bool
    is_held: bool

    @property
    def rows(self) -> int:
        return self.fetch.task.row_count

    @property
    def done(self) -> int:
        return self.fetch.fetched + self.fetch.errors

    def _is_going(self, done: int) -> bool:
        return self.run_is_active and done < self.rows and (self.is_held or done > 0)

    @property
    def state(self) -> FetchState:
        if self._is_going(self.done):
            return FetchState.FETCHING
        if not self.fetch.fetched:
            return FetchState.ERROR if self.fetch.errors else FetchState.WAITING
        return FetchState.FETCHED if self.fetch.fetched >= self.rows else FetchState.PARTIAL

    def _state_of(self, scoring: Scoring) -> MetricState:
        if self.done and self._is_going(scoring.scored + scoring.errors):
            return MetricState.EVALUATING
        if scoring.scored:
            return MetricState.SCORED
        return MetricState.ERROR if scoring.errors else MetricState.WAITING

    @cached_property
    def metrics(self) -> list[MetricProgress]:
        """In the order of the task's metrics."""
        by_metric = {scoring.metric_id: scoring for scoring in self.fetch.scorings.all()}
        found = []
        for metric in self.fetch.task.metrics.all():
            # A metric that was added while these were being read has no scoring among them.
            if scoring := by_metric.get(metric.pk):
                scoring.metric = metric
                found.append(MetricProgress(scoring, self._state_of(scoring)))
        return found

    @property
    def has_errors_to_retry(self) -> bool:
        if self.fetch.errors and self.fetch.version.kind != Version.Kind.UPLOADED:
            return True
        return any(each.scoring.errors > self.fetch.errors for each in self.metrics)


@dataclass(frozen=True)
class TaskProgress:
    task: RunTask
    fetches: list[FetchProgress]


@dataclass(frozen=True)
class RunProgress:
    run: Run
    tasks: list[TaskProgress]

    @cached_property
    def fetches(self) -> list[FetchProgress]:
        return [fetch for task in self.tasks for fetch in task.fetches]

    @cached_property
    def done(self) -> int:
        """Outputs and cases stored, in the unit of `Run.done_before`."""
        return sum(each.done + sum(m.done for m in each.metrics) for each in self.fetches)

    @cached_property
    def total(self) -> int:
        return sum(each.rows * (1 + len(each.metrics)) for each in self.fetches)

    @property
    def percent(self) -> int:
        """Rounded down, so that 100 means all."""
        return 100 * self.done // self.total if self.total else 0

    @property
    def seconds_left(self) -> float | None:
        """At the pace since the run was last set going."""
        run = self.run
        if not run.is_active or not run.continued_at or self.done <= run.done_before:
            return None
        seconds = (timezone.now() - run.continued_at).total_seconds()
        if seconds < SECONDS_BEFORE_TIME_LEFT:
            return None
        return (self.total - self.done) * seconds / (self.done - run.done_before)

    @property
    def errors(self) -> int:
        """A failed fetch counts once, not again for each of its cases."""
        return sum(
            each.fetch.errors
            + sum(max(0, m.scoring.errors - each.fetch.errors) for m in each.metrics)
            for each in self.fetches
        )

    @property
    def offers_retry(self) -> bool:
        return not self.run.is_active and any(each.has_errors_to_retry for each in self.fetches)

    @cached_property
    def metric_count(self) -> int:
        return sum(len(each.task.metrics.all()) for each in self.tasks)

    @property
    def is_partial(self) -> bool:
        return self.metric_count > 0 and self.run.covers_part_of_criteria()


def progress_of(runs: Sequence[Run]) -> list[RunProgress]:
    """The same few queries for any number of runs."""
    held = Slice.objects.filter(fetch=OuterRef("pk"), is_done=False, shift__isnull=False)
    fetches = Fetch.objects.annotate(is_held=Exists(held)).select_related("version")
    prefetch_related_objects(
        runs,
        "versions",
        Prefetch("tasks", RunTask.objects.defer("sample")),
        Prefetch("tasks__fetches", fetches.defer("version__connection")),
        "tasks__fetches__scorings",
        "tasks__metrics",
    )
    return [RunProgress(run, [_of_task(run, task) for task in run.tasks.all()]) for run in runs]


def _of_task(run: Run, task: RunTask) -> TaskProgress:
    fetches = task.fetches.all()
    return TaskProgress(
        task, [FetchProgress(f, run.is_active, vars(f)["is_held"]) for f in fetches]
    )
