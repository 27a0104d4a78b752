"""The words that set each cluster apart from the others."""

import math
from collections import Counter
from collections.abc import Sequence

from reports.clusters import korean
from reports.clusters.words import STOP_WORDS, is_korean, words

KEYWORDS = 3
MAX_KEYWORD_LENGTH = 30


def _is_term(word: str) -> bool:
    """Loose Hangul letters, as in “ㅠㅠ”, are emoticons."""
    return len(word) > 1 and not "\u1100" <= word[0] <= "\u11ff"


def _terms(vocabulary: set[str]) -> dict[str, str]:
    in_korean = set(filter(is_korean, vocabulary))
    others = vocabulary - in_korean - STOP_WORDS
    return korean.stems(in_korean) | {word: word for word in others if _is_term(word)}


def _best(scores: dict[str, float]) -> list[str]:
    chosen: list[str] = []
    # Sorting is stable, so of equals the first met, in the most typical text, wins.
    for term in sorted(scores, key=lambda term: -scores[term]):
        if not any(term.startswith(other) or other.startswith(term) for other in chosen):
            chosen.append(term[:MAX_KEYWORD_LENGTH])
        if len(chosen) == KEYWORDS:
            break
    return chosen


def keywords(clusters: Sequence[Sequence[str]]) -> list[list[str]]:
    """For each cluster of texts, terms that are common in it and rare in the rest."""
    split = [[words(text) for text in texts] for texts in clusters]
    terms = _terms({word for texts in split for text in texts for word in text})
    counts: list[Counter[str]] = [Counter() for _cluster in clusters]
    everywhere: Counter[str] = Counter()
    for texts, inside in zip(split, counts, strict=True):
        for text in texts:
            inside.update(dict.fromkeys((terms[word] for word in text if word in terms), 1))
        everywhere.update(inside)
    total = sum(map(len, clusters))
    return [
        _best(
            {
                term: count
                * count
                / everywhere[term] ** 0.5
                * math.log(1 + total / everywhere[term])
                for term, count in inside.items()
            }
        )
        for inside in counts
    ]
