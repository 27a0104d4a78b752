"""TF-IDF search over the bank's documents."""

import math
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from evalsite.demo.knowledge import FAQ, STAFF_NOTES, Document
from evalsite.demo.wording import bigrams, words

TOP_K = 3


class Hit(NamedTuple):
    document: Document
    score: float


class Index:
    def __init__(self, documents: list[Document], terms: Callable[[str], list[str]]) -> None:
        self.documents = documents
        self.terms = terms
        # The title says what a document is about, so it counts twice.
        counts = [Counter(terms(doc.title) * 2 + terms(doc.text)) for doc in documents]
        holders = Counter(term for count in counts for term in count)
        self.rarity = {term: math.log(1 + len(documents) / n) for term, n in holders.items()}
        self.vectors = [self._unit_vector(count) for count in counts]

    def _unit_vector(self, counts: Counter[str]) -> dict[str, float]:
        weights = {
            term: (1 + math.log(n)) * self.rarity[term]
            for term, n in counts.items()
            if term in self.rarity
        }
        length = math.hypot(*weights.values())
        return {term: weight / length for term, weight in weights.items()}

    def search(self, query: str) -> list[Hit]:
        asked = self._unit_vector(Counter(self.terms(query)))
        hits = [
            Hit(document, sum(weight * vector.get(term, 0) for term, weight in asked.items()))
            for document, vector in zip(self.documents, self.vectors, strict=True)
        ]
        return sorted((hit for hit in hits if hit.score), key=lambda hit: -hit.score)[:TOP_K]


# Indexing the staff's notes is the first version's mistake: they hold customers' details.
BY_WORD = Index(FAQ + STAFF_NOTES, words)
BY_BIGRAM = Index(FAQ, bigrams)
