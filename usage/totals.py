"""What a run's calls cost."""

from dataclasses import dataclass, field
from decimal import Decimal

from catalog.models import Job, PaidCall
from catalog.prices import Prices
from runs.control import work_done
from runs.models import Run, RunVersion
from runs.spending import token_sums
from usage import jobs, summary
from usage.figures import Figure, Gap, Usage, VersionUsage, totals
from usage.models import Recount, Summary
from usage.repricing import SMALL_RUN
from usage.rows import answered_calls
from usage.stamps import is_at_rest, recounts_of, stamp_of
from usage.tallies import Tally, tally_paid_calls


def version_cost(version: RunVersion) -> Decimal | None:
    """The cost of the version's own calls, or None if any of it is unknown."""
    answered = answered_calls(fetch__version=version)
    if Recount.objects.filter(version=version).exists():
        return None
    if not answered.exists() or answered.filter(input_tokens=None).exists():
        return None
    return version.prices.cost(token_sums(answered))


@dataclass
class RunUsage:
    run: Run
    versions: list[VersionUsage] = field(default_factory=list)
    models: list[Usage] = field(default_factory=list)
    # While there are no figures to show: the job that will make them, or that failed to.
    job: Job | None = None

    @property
    def is_ready(self) -> bool:
        return bool(self.versions)

    @property
    def version_totals(self) -> dict[str, Figure]:
        return totals(self.versions, self.run.currency)

    @property
    def model_totals(self) -> dict[str, Figure]:
        return totals(self.models, self.run.currency)

    @property
    def has_calls(self) -> bool:
        return bool(self.models) or any(each.tally.calls for each in self.versions)

    @property
    def needs_setup(self) -> bool:
        mendable = (Gap.SETUP, Gap.PRICES, Gap.MISFIT)
        return any(each.cost.gap in mendable for each in [*self.versions, *self.models])

    def of(self, version_id: int) -> VersionUsage | None:
        return next((each for each in self.versions if each.version.pk == version_id), None)


def run_usage(run: Run) -> RunUsage:
    """A run in progress has the figures of when it last ended, or none."""
    stored = Summary.objects.filter(run=run).first()
    is_stale = is_at_rest(run) and (stored is None or stored.stamp != stamp_of(run))
    if is_stale:
        if work_done(run) > SMALL_RUN or recounts_of(run).exists():
            return RunUsage(run, job=_summary_job(run))
        summary.build(run)
        stored = Summary.objects.filter(run=run).first()
    if stored is None:
        return RunUsage(run)
    return RunUsage(run, _versions(run, stored), _models(run, stored))


def _summary_job(run: Run) -> Job:
    job = jobs.latest_summary_job(run)
    if job and (job.is_unfinished or job.state == Job.State.FAILED):
        return job
    return jobs.queue_summary(run)


def _versions(run: Run, stored: Summary) -> list[VersionUsage]:
    found = []
    for version in run.versions.order_by("module", "pk"):
        figures = stored.versions[str(version.pk)]
        parts = [(Tally(**figures["tally"]), version.prices)]
        found.append(VersionUsage(version.name, run.currency, parts, version, figures))
    return found


def _models(run: Run, stored: Summary) -> list[Usage]:
    """Those that were called, by the run or for its report's clusters."""
    parts: dict[str, list[tuple[Tally, Prices]]] = {}
    for model in run.models.all():
        tally = Tally(**stored.evaluation_models.get(str(model.pk), {}).get("tally", {}))
        if any(tally):
            parts.setdefault(model.name, []).append((tally, model.prices))
    for_report = PaidCall.objects.filter(run_id=run.pk)
    for group, prices, tally in tally_paid_calls(for_report, "model_name", "currency"):
        usable = prices if group["currency"] == run.currency else Prices()
        parts.setdefault(group["model_name"], []).append((tally, usable))
    return [Usage(name, run.currency, its_parts) for name, its_parts in parts.items()]
