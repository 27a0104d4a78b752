"""Metrics that count what the response and the reference have in common."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Literal

import regex

from catalog.metrics.kinds import Family, Kind, Setup
from catalog.metrics.options import Options, option
from catalog.metrics.scorers import RuleScorer
from catalog.metrics.tokens import BY_CHARACTER, TOKENIZERS
from catalog.metrics.values import best_over_references
from catalog.translation import gettext_noop

Measure = Callable[[list[str], list[str]], float]

_CHARACTER = regex.compile(BY_CHARACTER)
_ARTICLES = frozenset({"a", "an", "the"})


class OverlapOptions(Options):
    tokenizer: Literal["default", "morphemes"] = option(
        gettext_noop("Tokenizer"),
        gettext_noop(
            "“default” takes Hangul, kana and Han by character and other scripts by word. "
            "“morphemes” takes Korean content morphemes, and needs the “korean” extra."
        ),
        "default",
    )


def _f_measure(shared: int, total: int) -> float:
    # One division, so that a score of exactly 0.4 is not 0.39999… against its pass score.
    return 2 * shared / total if shared else 0.0


def _ngrams(tokens: list[str], n: int) -> Counter[tuple[str, ...]]:
    return Counter(zip(*(tokens[start:] for start in range(n)), strict=False))


def _rouge_n(n: int, ours: list[str], theirs: list[str]) -> float:
    first, second = _ngrams(ours, n), _ngrams(theirs, n)
    return _f_measure((first & second).total(), first.total() + second.total())


def _rouge_l(ours: list[str], theirs: list[str]) -> float:
    from rapidfuzz.distance import LCSseq

    return _f_measure(LCSseq.similarity(ours, theirs), len(ours) + len(theirs))


def _token_f1(ours: list[str], theirs: list[str]) -> float:
    def without_articles(tokens: list[str]) -> list[str]:
        return [token for token in tokens if token not in _ARTICLES] or tokens

    return _rouge_n(1, without_articles(ours), without_articles(theirs))


def _overlap(compare: Callable[[str, str], float]) -> RuleScorer:
    # Identical text scores 1 even when it is too short for a bigram, or is only symbols.
    return best_over_references(
        lambda text, reference: text == reference or compare(text, reference)
    )


def _by_tokens(measure: Measure, options: OverlapOptions, _setup: Setup) -> RuleScorer:
    split = TOKENIZERS[options.tokenizer]
    return _overlap(lambda text, reference: measure(split(text), split(reference)))


def _from_percent(score: float) -> float:
    # sacreBLEU's logarithms give a perfect match 100.00000000000004.
    return round(score / 100, 12)


def _bleu(options: OverlapOptions, _setup: Setup) -> RuleScorer:
    from sacrebleu.metrics import BLEU
    from sacrebleu.tokenizers.tokenizer_13a import Tokenizer13a
    from sacrebleu.tokenizers.tokenizer_re import TokenizerRegexp

    bleu = BLEU(effective_order=True)  # as sacrebleu.sentence_bleu

    def spaced(text: str) -> str:
        if options.tokenizer == "default":
            return _CHARACTER.sub(r" \g<0> ", text)
        return " ".join(TOKENIZERS[options.tokenizer](text))

    def compare(text: str, reference: str) -> float:
        score = bleu.sentence_score(spaced(text), [spaced(reference)]).score
        # Each tokenizer would keep its last 65,536 texts for the life of the worker.
        Tokenizer13a.__call__.cache_clear()
        TokenizerRegexp.__call__.cache_clear()
        return _from_percent(score)

    return _overlap(compare)


def _chrf(_options: Options, _setup: Setup) -> RuleScorer:
    from sacrebleu.metrics import CHRF

    chrf = CHRF()
    return _overlap(
        lambda text, reference: _from_percent(chrf.sentence_score(text, [reference]).score)
    )


def _token_kind(name: str, label: str, description: str, measure: Measure) -> Kind:
    return Kind(name, Family.RULE, label, description, OverlapOptions, partial(_by_tokens, measure))


KINDS = (
    _token_kind(
        "token_f1",
        gettext_noop("Token F1"),
        gettext_noop(
            "The F1 of the tokens shared with the reference, without case, punctuation "
            "or English articles."
        ),
        _token_f1,
    ),
    Kind(
        "bleu",
        Family.RULE,
        gettext_noop("BLEU"),
        gettext_noop("sacreBLEU's sentence BLEU ÷ 100: shared runs of up to four tokens."),
        OverlapOptions,
        _bleu,
    ),
    Kind(
        "chrf",
        Family.RULE,
        gettext_noop("chrF"),
        gettext_noop("sacreBLEU's sentence chrF ÷ 100: shared runs of up to six characters."),
        Options,
        _chrf,
    ),
    _token_kind(
        "rouge_1",
        gettext_noop("ROUGE-1"),
        gettext_noop("The F-measure of the single tokens shared with the reference."),
        partial(_rouge_n, 1),
    ),
    _token_kind(
        "rouge_2",
        gettext_noop("ROUGE-2"),
        gettext_noop(
            "The F-measure of the pairs of neighbouring tokens shared with the reference."
        ),
        partial(_rouge_n, 2),
    ),
    _token_kind(
        "rouge_l",
        gettext_noop("ROUGE-L"),
        gettext_noop("The F-measure of the longest sequence of tokens shared with the reference."),
        _rouge_l,
    ),
)
