"""What a run is likely to cost and take, from earlier calls to the same endpoints."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from statistics import fmean
from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from catalog.calls import Outcome
from catalog.models import EvaluationModel, PaidCall, Task, Version
from catalog.prices import Tokens
from runs.choices import Selection, model_of
from runs.models import Call, Case, Fetch, RunModel

SAMPLE_CALLS = 200
FETCHES_SEARCHED = 5
_FIELDS = ("latency_ms", "input_tokens", "output_tokens", "cached_tokens")
Called = Version | EvaluationModel


@dataclass(frozen=True)
class Sample:
    """Earlier calls, each as its latency and then its tokens."""

    calls: list[tuple[Any, ...]]
    # Below one for an embedding model, which is sent many texts at once.
    calls_per_use: float = 1

    @property
    def mean_seconds(self) -> float:
        return fmean(call[0] for call in self.calls) / 1000

    def mean_cost(self, endpoint: Called) -> Decimal | None:
        counted = (Tokens(i, o, c or 0) for _ms, i, o, c in self.calls if None not in (i, o))
        costs = [cost for each in counted if (cost := endpoint.prices.cost(each)) is not None]
        return sum(costs, Decimal(0)) / len(costs) if costs else None


@dataclass
class EndpointEstimate:
    """`cost` and `seconds` are None when unknown, and `why` then gives the reason."""

    endpoint: Called
    # Outputs for a version, cases for an evaluation model.
    uses: int
    cost: Decimal | None = None
    seconds: float | None = None
    why: str = ""


@dataclass(frozen=True)
class Estimate:
    """The totals are those of the endpoints that have an estimate, or None if none has."""

    endpoints: list[EndpointEstimate] = field(default_factory=list)

    @property
    def cost(self) -> Decimal | None:
        known = [each.cost for each in self.endpoints if each.cost is not None]
        return sum(known, Decimal(0)) if known else None

    @property
    def seconds(self) -> float | None:
        """Endpoints are called side by side, so the slowest one sets the time."""
        known = (each.seconds for each in self.endpoints if each.seconds is not None)
        return max(known, default=None)

    @property
    def cost_is_whole(self) -> bool:
        return all(each.cost is not None for each in self.endpoints)

    @property
    def time_is_whole(self) -> bool:
        return all(each.seconds is not None for each in self.endpoints)


def estimate(selection: Selection) -> Estimate:
    uses: dict[Called, Counter[Task]] = {}
    for endpoint, task, number in _uses(selection):
        uses.setdefault(endpoint, Counter())[task] += number
    in_order = sorted(uses, key=lambda endpoint: isinstance(endpoint, EvaluationModel))
    return Estimate([_estimate(endpoint, uses[endpoint]) for endpoint in in_order])


def _uses(selection: Selection) -> Iterator[tuple[Called, Task, int]]:
    for chosen in selection.tasks:
        for version in chosen.versions:
            if version.kind != Version.Kind.UPLOADED:
                yield version, chosen.task, chosen.row_count
        for model in filter(None, map(model_of, chosen.metrics)):
            yield model, chosen.task, chosen.row_count * len(chosen.versions)


def _estimate(endpoint: Called, uses: Counter[Task]) -> EndpointEstimate:
    result = EndpointEstimate(endpoint, uses.total())
    if endpoint.kind == EvaluationModel.Kind.LOCAL:
        result.cost, result.why = Decimal(0), _("It runs on the workers, and is not timed.")
        return result
    fallback = _from_runs(endpoint) or _from_direct_calls(endpoint)
    if not fallback:
        result.why = _("It has not been called yet. A trial would give an estimate.")
        return result
    # Tasks differ in the length of their texts, so each is measured by its own calls if it can be.
    samples = {task: _from_runs(endpoint, task) or fallback for task in uses}
    parts = [(sample, uses[task] * sample.calls_per_use) for task, sample in samples.items()]
    result.seconds = _seconds(endpoint, parts)
    result.cost = _cost(endpoint, parts)
    if not endpoint.prices.known:
        result.why = _("It has no prices.")
    elif result.cost is None:
        result.why = _("Its earlier calls recorded no tokens.")
    return result


def _cost(endpoint: Called, parts: list[tuple[Sample, float]]) -> Decimal | None:
    total = Decimal(0)
    for sample, calls in parts:
        if (mean := sample.mean_cost(endpoint)) is None:
            return None
        total += mean * Decimal(str(calls))
    return total


def _seconds(endpoint: Called, parts: list[tuple[Sample, float]]) -> float:
    busy = sum(sample.mean_seconds * calls for sample, calls in parts)
    one_call = max(sample.mean_seconds for sample, _calls in parts)
    all_calls = sum(calls for _sample, calls in parts)
    by_rate = 60 * all_calls / endpoint.rate_limit if endpoint.rate_limit else 0
    return max(busy / endpoint.concurrency, one_call, by_rate)


def _from_runs(endpoint: Called, task: Task | None = None) -> Sample | None:
    """The first calls of the latest fetch that has any."""
    fetches = Fetch.objects.filter(fetched__gt=0, **({"task__source": task} if task else {}))
    for fetch_id, model_id in _places(endpoint, fetches.order_by("-pk"))[:FETCHES_SEARCHED]:
        answered = Call.objects.filter(fetch=fetch_id, model=model_id).exclude(
            outcome=Outcome.FAILED
        )
        if calls := list(answered.order_by("row_id").values_list("row", *_FIELDS)[:SAMPLE_CALLS]):
            per_use = 1.0
            if endpoint.kind == EvaluationModel.Kind.EMBEDDING:
                per_use = len(calls) / _cases_served(fetch_id, model_id, calls)
            return Sample([call[1:] for call in calls], per_use)
    return None


def _places(endpoint: Called, fetches: QuerySet[Fetch]) -> Any:
    """(fetch id, the run's model id or None for the version) where it has been called."""
    if isinstance(endpoint, Version):
        ids = fetches.filter(version__source=endpoint).values_list("pk", flat=True)
        return [(pk, None) for pk in ids[:FETCHES_SEARCHED]]
    same_model = RunModel.objects.filter(source=endpoint, config__model=endpoint.model)
    scored = fetches.filter(scorings__metric__model__in=same_model, scorings__scored__gt=0)
    return scored.values_list("pk", "scorings__metric__model").distinct()


def _cases_served(fetch_id: int, model_id: int, calls: list[tuple[Any, ...]]) -> int:
    cases = Case.objects.filter(scoring__fetch=fetch_id, scoring__metric__model=model_id)
    if len(calls) == SAMPLE_CALLS:
        cases = cases.filter(row__lte=calls[-1][0])
    return max(1, cases.exclude(score=None).count())


def _from_direct_calls(endpoint: Called) -> Sample | None:
    """A version's Test sends a real row. A model's does not, so only its previews count."""
    if isinstance(endpoint, Version):
        names = {"application_name": endpoint.application.name, "version_name": endpoint.name}
        made = PaidCall.objects.filter(**names)
    elif endpoint.kind == EvaluationModel.Kind.EMBEDDING:
        return None  # How many cases a preview's call served is not recorded.
    else:
        made = PaidCall.objects.filter(model_name=endpoint.name, purpose=PaidCall.Purpose.PREVIEW)
    calls = list(made.order_by("-pk").values_list(*_FIELDS)[:SAMPLE_CALLS])
    return Sample(calls) if calls else None
