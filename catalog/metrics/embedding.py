"""Closeness of meaning, from one vector for each text."""

import math
import operator
from collections.abc import Mapping, Sequence

from catalog.keys import ACCEPTED_RESPONSES, EXPECTED_RESPONSE, RESPONSE
from catalog.metrics.kinds import EMBEDDING, Family, Kind
from catalog.metrics.options import Options
from catalog.metrics.scorers import EmbeddingScorer, Score, ScoreError, Values
from catalog.metrics.values import empty_response, references, response
from catalog.translation import gettext as _
from catalog.translation import gettext_noop


def _cosine(first: Sequence[float], second: Sequence[float]) -> float:
    lengths = math.hypot(*first) * math.hypot(*second)
    if len(first) != len(second) or not 0 < lengths < math.inf:
        raise ScoreError(_("The embedding model returned a vector that cannot be compared."))
    return math.fsum(map(operator.mul, first, second)) / lengths


class _Similarity(EmbeddingScorer):
    inputs = (RESPONSE, EXPECTED_RESPONSE)
    optional_inputs = (ACCEPTED_RESPONSES,)

    def texts(self, values: Values) -> list[str]:
        answers, text = references(values), response(values)
        # Endpoints refuse to embed empty text.
        return list(dict.fromkeys([text, *answers])) if text else []

    def score(self, values: Values, vectors: Mapping[str, Sequence[float]]) -> Score:
        answers, text = references(values), response(values)
        if not text:
            return empty_response()
        best = max(_cosine(vectors.get(text, ()), vectors.get(answer, ())) for answer in answers)
        return Score(max(0, round(best, 12)))


KINDS = (
    Kind(
        "embedding_similarity",
        Family.EMBEDDING,
        gettext_noop("Embedding similarity"),
        gettext_noop(
            "The cosine between the response's and the reference's vectors, or 0 if negative. "
            "Its range depends on the model, so set the pass score from a trial."
        ),
        Options,
        lambda _options, _setup: _Similarity(),
        (EMBEDDING,),
    ),
)
