"""Vectors for a sample of texts, from a registered embedding model."""

from collections.abc import Sequence

import numpy as np
from django.utils.translation import gettext as _

from catalog import direct_calls
from catalog.clients.errors import CallError
from catalog.models import EvaluationModel
from catalog.prices import Tokens
from reports.clusters.spending import affordable_calls, charge_to, most_tokens_in
from reports.clusters.words import shortened
from runs.models import Run

# Many models take 512 tokens, and Korean can need one for each character.
MAX_CHARACTERS = 400
# Vectors arrive as lists of floats, eight times the size of an array.
TEXTS_AT_ONCE = 512


def embedding_model(run: Run) -> EvaluationModel | None:
    """One that the run used, or else the first registered."""
    models = EvaluationModel.objects.filter(kind=EvaluationModel.Kind.EMBEDDING, rule_based=False)
    return models.filter(snapshots__run=run).first() or models.order_by("pk").first()


def embeddings(run: Run, model: EvaluationModel, sample: Sequence[str]) -> np.ndarray:
    """Raises `CallError` or `SecretError`."""
    texts = [shortened(text, MAX_CHARACTERS) for text in sample]
    if not affordable_calls(run, model, Tokens(sum(map(most_tokens_in, texts)), 0)):
        raise CallError(_("More calls could pass the run's spending cap."))
    vectors = []
    for start in range(0, len(texts), TEXTS_AT_ONCE):
        some = texts[start : start + TEXTS_AT_ONCE]
        found = direct_calls.embed(model, some, charge_to(run))
        vectors += [np.array(found[text], np.float32) for text in some]
    if len(set(map(len, vectors))) > 1 or not np.isfinite(vectors).all():
        raise CallError(_("The model's vectors differ in length or are not finite."))
    return np.array(vectors)
