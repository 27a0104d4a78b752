"""BERTScore (Zhang et al., 2020) from a local model, without IDF weights or rescaling."""

import functools
import os
import threading
import time
from typing import Any

from catalog.metrics.kinds import LOCAL, Family, Kind, Setup
from catalog.metrics.options import Options, option
from catalog.metrics.scorers import RuleScorer, ScoreError
from catalog.metrics.values import best_over_references
from catalog.translation import gettext as _
from catalog.translation import gettext_noop

MAX_TOKENS = 5_000
_RELOAD_AFTER_SECONDS = 60

# Tokenizers are not thread-safe, and torch already uses every core.
_lock = threading.Lock()
_failed_loads: dict[str, tuple[float, str]] = {}


class BertOptions(Options):
    layer: int = option(
        gettext_noop("Layer"),
        gettext_noop("The layer whose token vectors are compared, from 1; 0 means the last."),
        0,
        ge=0,
    )


@functools.cache
def _load(name: str) -> tuple[Any, Any]:
    try:
        from transformers import AutoModel, AutoTokenizer
    except ImportError:
        raise ScoreError(
            _("BERTScore needs the “local” extra: pip install 'evalsite[local]'.")
        ) from None
    # In a closed network each attempt waits for the hub, so the rows of a run share one failure.
    retry_at, problem = _failed_loads.get(name, (0, ""))
    if time.monotonic() >= retry_at:
        try:
            # The hub's client would not keep to an allow-list.
            is_confined = bool(os.environ.get("EVALSITE_ALLOWED_TARGETS"))
            options = {"trust_remote_code": False, "local_files_only": is_confined}
            tokenizer = AutoTokenizer.from_pretrained(name, **options)
            return tokenizer, AutoModel.from_pretrained(name, **options).eval()
        except Exception as error:  # each file format and the hub raise their own
            problem = str(error).partition("\n")[0]
            _failed_loads[name] = (time.monotonic() + _RELOAD_AFTER_SECONDS, problem)
    raise ScoreError(
        _("The local model “%(name)s” could not be loaded: %(problem)s")
        % {"name": name, "problem": problem}
    )


def _windows(tokenizer: Any, config: Any, text: str) -> Any:
    """Text longer than the model reads is taken in pieces, so that none of it is ignored."""
    if len(tokenizer.encode(text, verbose=False)) > MAX_TOKENS:
        raise ScoreError(
            _("BERTScore takes texts of up to %(limit)s tokens.") % {"limit": MAX_TOKENS}
        )
    length = tokenizer.model_max_length
    positions = getattr(config, "max_position_embeddings", 512)
    return tokenizer(
        text,
        # RoBERTa keeps two of its positions for itself.
        max_length=length if length <= positions else positions - 2,
        truncation=True,
        return_overflowing_tokens=True,
        return_special_tokens_mask=True,
    )


@functools.lru_cache(maxsize=32)  # precision, recall and F1 of a row share their vectors
def _token_vectors(name: str, layer: int, text: str) -> tuple[Any, Any]:
    """Unit vectors, and which of them are the text's own tokens and not the model's markers."""
    tokenizer, model = _load(name)
    import torch

    if layer > model.config.num_hidden_layers:
        raise ScoreError(
            _("The model has only %(count)s layers.") % {"count": model.config.num_hidden_layers}
        )
    windows = _windows(tokenizer, model.config, text)
    with torch.inference_mode():
        states = [
            model(torch.tensor([ids]), output_hidden_states=True).hidden_states[layer or -1][0]
            for ids in windows["input_ids"]
        ]
    own = [not marker for mask in windows["special_tokens_mask"] for marker in mask]
    return torch.nn.functional.normalize(torch.cat(states).float(), dim=1), torch.tensor(own)


def _measures(name: str, layer: int, text: str, reference: str) -> dict[str, float]:
    with _lock:
        ours, our_tokens = _token_vectors(name, layer, text)
        theirs, their_tokens = _token_vectors(name, layer, reference)
    if not (our_tokens.any() and their_tokens.any()):
        return {"precision": 0, "recall": 0, "f1": 0}
    similarity = ours @ theirs.T
    precision = similarity.amax(dim=1)[our_tokens].mean().clamp(0, 1).item()
    recall = similarity.amax(dim=0)[their_tokens].mean().clamp(0, 1).item()
    f1 = 2 * precision * recall / (precision + recall) if precision else 0
    return {"precision": precision, "recall": recall, "f1": f1}


def _bert(measure: str, options: BertOptions, setup: Setup) -> RuleScorer:
    def compare(text: str, reference: str) -> float:
        # Single precision leaves identical texts a hair short of 1.
        return round(_measures(setup.model_name, options.layer, text, reference)[measure], 5)

    return best_over_references(compare, slow=True)


def _bert_kind(measure: str, label: str, description: str) -> Kind:
    scorer = functools.partial(_bert, measure)
    return Kind(
        f"bert_{measure}", Family.EMBEDDING, label, description, BertOptions, scorer, (LOCAL,)
    )


KINDS = (
    _bert_kind(
        "precision",
        gettext_noop("BERTScore precision"),
        gettext_noop("How closely each token of the response is matched in the reference."),
    ),
    _bert_kind(
        "recall",
        gettext_noop("BERTScore recall"),
        gettext_noop("How closely each token of the reference is matched in the response."),
    ),
    _bert_kind(
        "f1",
        gettext_noop("BERTScore F1"),
        gettext_noop("The harmonic mean of BERTScore precision and recall."),
    ),
)
