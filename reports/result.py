"""A run's result, as the command line prints it and the API returns it."""

from dataclasses import asdict, dataclass
from decimal import Decimal

from django.utils.translation import gettext as _
from pydantic import BaseModel

from reports import sentences
from reports.frame import Frame
from reports.models import MetricResult, PairResult, Report
from reports.standing import VersionStanding, standings
from reports.tally import completion_now, tally
from reports.verdict import MetricVerdict, Verdict
from runs.limits import freeze_limits
from runs.models import Case, Run
from usage.totals import version_cost


class MetricLine(BaseModel):
    task: str
    metric: str
    verdict: MetricVerdict
    scored: int
    incorrect: int
    errors: int
    mean: float | None


class VersionResult(BaseModel):
    verdict: Verdict
    cost: str | None
    metrics: list[MetricLine]


class ComparisonLine(BaseModel):
    task: str
    metric: str
    a: str
    b: str
    only_a: int
    only_b: int
    both_correct: int
    both_incorrect: int
    unpaired: int
    p_value: float


class RunResult(BaseModel):
    run: int
    is_trial: bool
    is_partial: bool
    versions: dict[str, VersionResult]
    comparisons: list[ComparisonLine]


@dataclass
class Findings:
    run: Run
    results: list[MetricResult]
    pairs: list[PairResult]

    @property
    def is_final(self) -> bool:
        return self.run.state == Run.State.COMPLETED


def findings_of(run_id: int) -> Findings:
    """From the report if it is up to date, and otherwise counted now."""
    run = Run.objects.select_related("report__latest").get(pk=run_id)
    report: Report | None = getattr(run, "report", None)
    if report and run.state == Run.State.COMPLETED:
        if (frame := Frame.latest(report)) and not report.is_behind:
            return Findings(run, frame.results, list(frame.revision.pairs.all()))
        # So that the report which is on its way cannot disagree with this.
        freeze_limits(run)
    return Findings(run, *tally(run, completion_now(run)))


def result_of(run: Run) -> RunResult:
    found = findings_of(run.pk)
    versions = sorted(standings(found.run, found.results), key=lambda each: each.version.pk)
    return RunResult(
        run=run.pk,
        is_trial=found.run.is_trial,
        is_partial=found.run.covers_part_of_criteria(),
        versions={each.version.name: _version_result(each, found) for each in versions},
        comparisons=_comparisons(versions, found),
    )


def verdict_sentences(run: Run) -> dict[str, str]:
    """By version name."""
    found = findings_of(run.pk)
    notes = sentences.caveats(found.run, found.run.covers_part_of_criteria())
    ending = f" ({'; '.join(notes)})" if notes else ""
    unfinished = _("%(version)s is inconclusive: the run has not finished.")
    return {
        each.version.name: sentences.version_sentence(each) + ending
        if found.is_final
        else unfinished % {"version": each.version.name}
        for each in standings(found.run, found.results)
    }


def _version_result(standing: VersionStanding, found: Findings) -> VersionResult:
    return VersionResult(
        verdict=standing.verdict if found.is_final else Verdict.INCONCLUSIVE,
        cost=_plain(version_cost(standing.version)),
        metrics=[
            MetricLine(
                task=each.task.name,
                metric=each.metric.name,
                verdict=MetricVerdict(each.verdict),
                mean=each.mean,
                **asdict(each.counts),
            )
            for each in found.results
            if each.version == standing.version
        ],
    )


def _plain(amount: Decimal | None) -> str | None:
    if amount is None:
        return None
    # Not `normalize`, which rounds to the context's precision.
    whole, _point, decimals = f"{amount:f}".partition(".")
    return f"{whole}.{decimals.rstrip('0')}".rstrip(".")


def _comparisons(versions: list[VersionStanding], found: Findings) -> list[ComparisonLine]:
    first = {each.version.module: each.version for each in reversed(versions)}
    results = {each.scoring_id: each for each in found.results}
    lines = []
    for pair in sorted(found.pairs, key=lambda each: results[each.b_id].version.pk):
        a, b = results[pair.a_id], results[pair.b_id]
        if a.version == first[a.version.module]:
            lines.append(
                ComparisonLine(
                    task=a.task.name,
                    metric=a.metric.name,
                    a=a.version.name,
                    b=b.version.name,
                    unpaired=_rows_reached(a, b, found) - pair.cells.paired,
                    p_value=pair.cells.p_value,
                    **asdict(pair.cells),
                )
            )
    return lines


def _rows_reached(a: MetricResult, b: MetricResult, found: Findings) -> int:
    if found.is_final:
        return a.task.row_count
    cases = Case.objects.filter(scoring__in=[a.scoring_id, b.scoring_id])
    return cases.values("row").distinct().count()
