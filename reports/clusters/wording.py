"""Texts as TF-IDF vectors of word parts, which need no dictionary in any language."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, count

import numpy as np
from scipy import sparse

from reports.clusters.words import STOP_WORDS, is_korean

Words = Sequence[str]
_FIRST_SYLLABIC_SCRIPT = "\u3040"


def parts(word: str) -> list[str]:
    """Beginnings, which hold the stem, and short runs of characters."""
    if word in STOP_WORDS:
        return [f"={word}"]
    if is_korean(word) or word[0] >= _FIRST_SYLLABIC_SCRIPT:
        beginnings, run, padded = [1, 2, 3], 2, word
    else:
        beginnings, run, padded = [4, 6], 4, f" {word} "
    runs = (padded[start : start + run] for start in range(len(padded) - run + 1))
    return [*(f"^{word[:length]}" for length in beginnings), *runs]


def _incidence(lists: Sequence[Iterable[int]], width: int) -> sparse.csr_array:
    distinct = [set(each) for each in lists]
    ends = np.cumsum([0, *map(len, distinct)])
    columns = np.fromiter(chain.from_iterable(distinct), np.int32, ends[-1])
    ones = np.ones(len(columns), np.float32)
    return sparse.csr_array((ones, columns, ends), shape=(len(lists), width))


def unit_rows(matrix: sparse.csr_array) -> sparse.csr_array:
    lengths = np.sqrt((matrix * matrix).sum(axis=1))
    return sparse.csr_array(sparse.diags_array(1 / np.maximum(lengths, 1e-9)) @ matrix)


class Wording:
    """The word parts of a sample, each weighted by its rarity there."""

    def __init__(self, sample: Sequence[Words]) -> None:
        vocabulary = dict.fromkeys(chain.from_iterable(sample))
        all_parts = dict.fromkeys(chain.from_iterable(map(parts, vocabulary)))
        self._columns = {part: column for column, part in enumerate(all_parts)}
        texts_with = self._parts_in(sample).sum(axis=0)
        # A part that one text has links it to no other.
        weights = (1 + np.log(len(sample) / texts_with)) * (texts_with > 1)
        self._weights = sparse.diags_array(weights.astype(np.float32))

    def vectors(self, texts: Sequence[Words]) -> sparse.csr_array:
        return unit_rows(self._parts_in(texts) @ self._weights)

    def _parts_in(self, texts: Sequence[Words]) -> sparse.csr_array:
        # By way of the words, so that each is taken apart once.
        numbers: dict[str, int] = defaultdict(count().__next__)
        numbered = [list(map(numbers.__getitem__, text)) for text in texts]
        known = self._columns
        of_words = [[known[part] for part in parts(word) if part in known] for word in numbers]
        found = _incidence(numbered, len(numbers)) @ _incidence(of_words, len(known))
        found.data[:] = 1
        return found
