"""Counting a run's cases, with one read of each."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import asdict
from itertools import combinations
from typing import Any

from django.db.models import Count, Max, TextField
from django.db.models.functions import Cast
from django.utils import timezone

from catalog import metrics
from catalog.metrics.kinds import Pairs
from reports.compare import Outcomes, split
from reports.models import Completion, MetricResult, PairResult
from reports.verdict import metric_verdict
from runs.export import scorings_of
from runs.models import Case, CaseDetail, Run, Scoring

MAX_CONFUSION_LABELS = 20


def completion_now(run: Run) -> Completion:
    """Unsaved. It marks what the run has stored so far."""
    scorings = list(Scoring.objects.filter(fetch__run=run))
    return Completion(
        completed_at=run.finished_at or timezone.now(),
        caused_by=run.continued_by,
        is_partial=run.covers_part_of_criteria(),
        last_case_id=Case.objects.aggregate(last=Max("pk"))["last"] or 0,
        last_detail_id=CaseDetail.objects.aggregate(last=Max("pk"))["last"] or 0,
        totals=[[each.pk, each.errors, each.mean] for each in scorings],
    )


def outcomes_of(scoring: Scoring, last_case_id: int) -> Outcomes:
    cases = Case.objects.filter(scoring=scoring, pk__lte=last_case_id)
    return Outcomes(
        correct=set(cases.correct(scoring.metric).values_list("row", flat=True)),
        incorrect=set(cases.incorrect(scoring.metric).values_list("row", flat=True)),
    )


def tally(run: Run, completion: Completion) -> tuple[list[MetricResult], list[PairResult]]:
    """Unsaved. Only one metric's rows are in memory at a time."""
    totals = {scoring_id: rest for scoring_id, *rest in completion.totals}
    scorings = [each for each in scorings_of(run) if each.pk in totals]
    by_metric = defaultdict(list)
    for scoring in scorings:
        by_metric[scoring.metric_id].append(scoring)
    results: dict[Scoring, MetricResult] = {}
    pairs: list[PairResult] = []
    for rivals in by_metric.values():
        outcomes = {each: outcomes_of(each, completion.last_case_id) for each in rivals}
        for scoring, its_outcomes in outcomes.items():
            errors, mean = totals[scoring.pk]
            results[scoring] = _result(scoring, its_outcomes, errors, mean, completion)
        pairs += _pairs(outcomes)
    return [results[each] for each in scorings], pairs


def _pairs(outcomes: dict[Scoring, Outcomes]) -> Iterator[PairResult]:
    for a, b in combinations(sorted(outcomes, key=lambda each: each.fetch.version_id), 2):
        yield PairResult(a=a, b=b, **asdict(split(outcomes[a], outcomes[b])))


def _result(
    scoring: Scoring, outcomes: Outcomes, errors: int, mean: float | None, completion: Completion
) -> MetricResult:
    metric, incorrect = scoring.metric, len(outcomes.incorrect)
    scored = len(outcomes.correct) + incorrect
    result = MetricResult(
        scoring=scoring, scored=scored, incorrect=incorrect, errors=errors, mean=mean
    )
    minimum = None
    if scored and metrics.KINDS[metric.kind].set_value:
        labels = _label_pairs(scoring, completion.last_detail_id)
        result.set_value = metrics.set_value(metric.kind, metric.options, labels)
        result.confusion = _confusion(labels)
        minimum = metric.min_value
    result.verdict = metric_verdict(
        result.counts, metric.max_failure_rate, result.set_value, minimum
    )
    return result


def _label_pairs(scoring: Scoring, last_detail_id: int) -> Pairs:
    details = scoring.details.filter(error="", pk__lte=last_detail_id)
    pairs = Counter[tuple[str, str]]()
    for text, count in details.values_list(Cast("extras", TextField())).annotate(n=Count("*")):
        extras = json.loads(text)
        pairs[extras["expected"], extras["predicted"]] += count
    return pairs


def _confusion(pairs: Pairs) -> dict[str, Any]:
    """Free-text answers can give a label for every row, so only the commonest are kept."""
    expected, predicted = Counter[str](), Counter[str]()
    for (truth, guess), count in pairs.items():
        expected[truth] += count
        predicted[guess] += count
    ranked = sorted(expected | predicted, key=lambda it: (-expected[it], -predicted[it], it))
    labels = sorted(ranked[:MAX_CONFUSION_LABELS])
    place = {label: index for index, label in enumerate(labels)}
    size = min(len(ranked), MAX_CONFUSION_LABELS + 1)
    counts = [[0] * size for _line in range(size)]
    for (truth, guess), count in pairs.items():
        counts[place.get(truth, -1)][place.get(guess, -1)] += count
    return {"labels": labels, "counts": counts}
