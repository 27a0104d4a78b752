"""Finding clusters in a sample of texts, and placing any other text in one of them."""

import random
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, lru_cache

import numpy as np
from threadpoolctl import threadpool_limits

from reports.clusters.communities import communities, membership, merged, neighbour_graph
from reports.clusters.wording import Wording, unit_rows
from reports.clusters.words import shortened, words

SEED = 0
MAX_DRAWN = 10_000
SAMPLE_SIZE = 1500
MAX_CLUSTERS = 30
RESOLUTION = 1.5
# Beside an embedding, wording keeps the names and terms that the model does not know.
WORDING_SHARE = 0.55
# The label of a text that shares no wording with any other.
UNPLACED = -1


@lru_cache(MAX_DRAWN)  # Each drawn text is met again when it is placed.
def _form(text: str) -> str:
    return " ".join(words(text))


def _drawn(texts: Iterable[str]) -> list[str]:
    """Up to `MAX_DRAWN` of the texts, in a random order, in one pass."""
    chance = random.Random(SEED)
    drawn: list[str] = []
    for seen, text in enumerate(texts, 1):
        if seen <= MAX_DRAWN:
            drawn.append(shortened(text))
        elif (place := int(chance.random() * seen)) < MAX_DRAWN:
            drawn[place] = shortened(text)
    chance.shuffle(drawn)
    return drawn


def sample_of(texts: Iterable[str]) -> Counter[str]:
    """Up to `SAMPLE_SIZE` differently worded texts, and how often each was drawn."""
    first_of_form: dict[str, str] = {}
    sample: Counter[str] = Counter()
    for text in _drawn(texts):
        if form := _form(text):
            sample[first_of_form.setdefault(form, text)] += 1
        if len(sample) == SAMPLE_SIZE:
            break
    return sample


def _cosines(embeddings: np.ndarray) -> np.ndarray:
    # Less their mean, since many models put all texts in one narrow cone.
    vectors = embeddings - embeddings.mean(axis=0)
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
    # Other processes are using the other cores, and a forked one must not wait on a thread pool.
    with threadpool_limits(1):
        return vectors @ vectors.T


class Grouping:
    """The clusters of a sample from `sample_of`, with or without an embedding of each text."""

    def __init__(
        self,
        sample: Mapping[str, int],
        embeddings: np.ndarray | None = None,
        *,
        resolution: float = RESOLUTION,
        most: int = MAX_CLUSTERS,
        seed: int = SEED,
    ) -> None:
        self.sample = list(sample)
        self._copies = np.array(list(sample.values())) - 1
        sample_words = [words(text) for text in sample]
        self._wording = Wording(sample_words)
        self._vectors = self._wording.vectors(sample_words)
        self.labels = np.zeros(len(sample), int)
        if len(sample) > 1:
            self.labels = self._label_sample(embeddings, resolution, most, seed)
        self.has_placed_others = False
        self._known = dict(zip(map(" ".join, sample_words), self.labels.tolist(), strict=True))

    @property
    def count(self) -> int:
        return int(self.labels.max(initial=UNPLACED)) + 1

    def _label_sample(
        self, embeddings: np.ndarray | None, resolution: float, most: int, seed: int
    ) -> np.ndarray:
        similarity = (self._vectors @ self._vectors.T).toarray()
        if embeddings is not None:
            similarity = WORDING_SHARE * similarity + (1 - WORDING_SHARE) * _cosines(embeddings)
        graph = neighbour_graph(similarity, self._copies)
        labels = np.full(len(self.sample), UNPLACED)
        if len(linked := np.flatnonzero(graph.sum(axis=1))):
            graph = graph[linked][:, linked]
            labels[linked] = merged(graph, communities(graph, resolution, seed), most)
        return labels

    @cached_property
    def _centres(self) -> np.ndarray:
        """A column for each cluster, after an empty one that wins when nothing is shared."""
        sums = (membership(self.labels + 1) @ self._vectors)[1:]
        return np.pad(unit_rows(sums).toarray().T, ((0, 0), (1, 0)))

    def place(self, texts: Sequence[str]) -> list[int]:
        """Each text's cluster. One outside the sample goes to the cluster worded most like it."""
        forms = {text: _form(shortened(text)) for text in set(texts)}
        labels = dict(self._known)
        if self.count and (new := list(set(forms.values()) - labels.keys() - {""})):
            self.has_placed_others = True
            likeness = self._wording.vectors([form.split() for form in new]) @ self._centres
            labels.update(zip(new, (likeness.argmax(axis=1) - 1).tolist(), strict=True))
        return [labels.get(forms[text], UNPLACED) for text in texts]

    def members(self, label: int) -> list[str]:
        """The cluster's texts in the sample, the most typical first."""
        inside = np.flatnonzero(self.labels == label)
        likeness = self._vectors[inside] @ self._centres[:, label + 1]
        return [self.sample[at] for at in inside[np.argsort(-likeness, kind="stable")]]
