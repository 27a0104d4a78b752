"""Where a quick evaluation stands, read from its generation, its import and its run."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from django.db import models
from django.utils.translation import gettext as _
from django.utils.translation import pgettext_lazy

from catalog.models import Generation, Job, Upload
from runs.models import QuickEvaluation, Run
from runs.progress import RunProgress, progress_of


class Stage(models.TextChoices):
    AWAITING_UPLOAD = "awaiting_upload", pgettext_lazy("stage", "Awaiting upload")
    GENERATING = "generating", pgettext_lazy("stage", "Generating")
    GENERATED = "generated", pgettext_lazy("stage", "Generated")
    GENERATION_STOPPED = "generation_stopped", pgettext_lazy("stage", "Generation stopped")
    EVALUATING = "evaluating", pgettext_lazy("stage", "Evaluating")
    STOPPED = "stopped", pgettext_lazy("stage", "Stopped")
    COMPLETED = "completed", pgettext_lazy("stage", "Completed")
    FAILED = "failed", pgettext_lazy("stage", "Failed")


@dataclass(frozen=True)
class Standing:
    quick: QuickEvaluation
    progress: RunProgress | None

    @property
    def stage(self) -> Stage:
        if self.progress:
            return _stage_of_run(self.progress)
        job, generation = self.quick.job, self.quick.generation
        if job and job.is_unfinished:
            return Stage.EVALUATING
        if generation and generation.state == Generation.State.GENERATING:
            return Stage.GENERATING
        if job and job.state == Job.State.FAILED:
            return Stage.FAILED
        if self.stopped_upload:
            return Stage.STOPPED
        return Stage(generation.state) if generation else Stage.AWAITING_UPLOAD

    @cached_property
    def stopped_upload(self) -> Upload | None:
        """The file that was being read at Stop, for as long as uploads are kept."""
        job = self.quick.job
        is_stopped = job and job.state == Job.State.STOPPED
        return Upload.objects.filter(job=job).first() if is_stopped else None

    @property
    def is_going(self) -> bool:
        return self.stage in (Stage.GENERATING, Stage.EVALUATING)

    @property
    def row_count(self) -> int:
        if self.progress:
            return self.progress.fetches[0].rows
        return self.quick.benchmark_set.row_count

    @property
    def percent(self) -> int | None:
        generation = self.quick.generation
        if self.progress and self.stage in (Stage.EVALUATING, Stage.STOPPED):
            return self.progress.percent
        if generation and self.stage in (Stage.GENERATING, Stage.GENERATION_STOPPED):
            return 100 * generation.made // generation.wanted
        return None

    @property
    def problem(self) -> str:
        if self.stage != Stage.FAILED:
            return self.progress.run.pause_reason if self.progress else ""
        if self.progress:
            return _("No case could be scored. The results give each error.")
        generation = self.quick.generation
        job = self.quick.job or (generation and generation.job)
        return job.error if job else ""

    @property
    def takes_answers(self) -> bool:
        """Whether a file may be uploaded now, or the questions sent to a version."""
        if self.progress or self.is_going:
            return False
        return not self.quick.generation or self.quick.benchmark_set.row_count > 0

    @property
    def can_resume(self) -> bool:
        if self.progress or self.is_going or self.stopped_upload:
            return self.stage == Stage.STOPPED
        return bool(self.quick.generation and self.quick.generation.can_resume)


def _stage_of_run(progress: RunProgress) -> Stage:
    if progress.run.is_active:
        return Stage.EVALUATING
    if progress.run.state != Run.State.COMPLETED:
        return Stage.STOPPED
    scored = any(each.scoring.scored for fetch in progress.fetches for each in fetch.metrics)
    return Stage.COMPLETED if scored else Stage.FAILED


def with_relations() -> models.QuerySet[QuickEvaluation]:
    return QuickEvaluation.objects.select_related(
        "judge", "job", "run__report", "benchmark_set__generation__job"
    )


def standings(evaluations: Sequence[QuickEvaluation]) -> list[Standing]:
    runs = progress_of([quick.run for quick in evaluations if quick.run])
    by_run: dict[int | None, RunProgress] = {progress.run.pk: progress for progress in runs}
    return [Standing(quick, by_run.get(quick.run_id)) for quick in evaluations]
