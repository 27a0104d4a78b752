"""Metrics of a ranking, as trec_eval defines them for yes-or-no relevance."""

import math
from collections.abc import Callable, Iterable
from functools import partial

from catalog.keys import REFERENCE_CONTEXT, RETRIEVED_CONTEXT
from catalog.metrics.kinds import Family, Kind, Setup
from catalog.metrics.options import Options, option
from catalog.metrics.scorers import RuleScorer, Score, Values
from catalog.metrics.values import as_items, given, required_items
from catalog.translation import gettext_noop

# From the ranks of the relevant items found, the number that exist, and k.
Measure = Callable[[list[int], int, int], float]


class CutoffOptions(Options):
    k: int = option(
        gettext_noop("Cut-off (k)"), gettext_noop("How many of the top results count."), 5, ge=1
    )


def _single_spaced(text: str) -> str:
    return " ".join(text.split())


def _relevant_ranks(values: Values, k: int | None) -> tuple[list[int], int]:
    relevant = {_single_spaced(item) for item in required_items(values, REFERENCE_CONTEXT)}
    first_ranks: dict[str, int] = {}
    for rank, item in enumerate(as_items(given(values, RETRIEVED_CONTEXT))[:k], 1):
        first_ranks.setdefault(_single_spaced(item), rank)
    return [rank for item, rank in first_ranks.items() if item in relevant], len(relevant)


def _gain(ranks: Iterable[int]) -> float:
    return sum(1 / math.log2(rank + 1) for rank in ranks)


def _ndcg(ranks: list[int], relevant: int, k: int) -> float:
    return _gain(ranks) / _gain(range(1, min(relevant, k) + 1))


def _ranking_scorer(score: Callable[[Values], Score]) -> RuleScorer:
    return RuleScorer(score, (RETRIEVED_CONTEXT, REFERENCE_CONTEXT))


def _at_k(measure: Measure, options: CutoffOptions, _setup: Setup) -> RuleScorer:
    k = options.k
    return _ranking_scorer(lambda values: Score(measure(*_relevant_ranks(values, k), k)))


def _reciprocal_rank(values: Values) -> Score:
    ranks, _relevant = _relevant_ranks(values, None)
    return Score(1 / ranks[0] if ranks else 0)


def _cutoff_kind(name: str, label: str, description: str, measure: Measure) -> Kind:
    return Kind(name, Family.RULE, label, description, CutoffOptions, partial(_at_k, measure))


KINDS = (
    _cutoff_kind(
        "precision_at_k",
        gettext_noop("Precision@k"),
        gettext_noop("The relevant items among the top k, divided by k even if fewer came back."),
        lambda ranks, _relevant, k: len(ranks) / k,
    ),
    _cutoff_kind(
        "recall_at_k",
        gettext_noop("Recall@k"),
        gettext_noop("The share of the relevant items that are among the top k."),
        lambda ranks, relevant, _k: len(ranks) / relevant,
    ),
    _cutoff_kind(
        "hit_at_k",
        gettext_noop("Hit@k"),
        gettext_noop("1 when any relevant item is among the top k."),
        lambda ranks, _relevant, _k: bool(ranks),
    ),
    Kind(
        "mrr",
        Family.RULE,
        gettext_noop("MRR"),
        gettext_noop("1 divided by the rank of the first relevant item, or 0 if there is none."),
        Options,
        lambda _options, _setup: _ranking_scorer(_reciprocal_rank),
    ),
    _cutoff_kind(
        "ndcg_at_k",
        gettext_noop("nDCG@k"),
        gettext_noop("How close the top k come to the best order, with early ranks weighing most."),
        _ndcg,
    ),
)
