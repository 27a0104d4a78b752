"""Every kind of metric by name, and the way from stored options to a scorer."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any

from catalog.metrics import (
    bert_score,
    embedding,
    json_format,
    matching,
    multiple_choice,
    overlap,
    patterns,
    personal_data,
    refusal_phrases,
    retrieval,
    statistical,
)
from catalog.metrics.judges import builtin, custom
from catalog.metrics.kinds import DECISION, GENERATIVE, Kind, Setup
from catalog.metrics.options import Options, OptionsError, parse_options
from catalog.metrics.scorers import Scorer
from catalog.translation import gettext as _

_MODULES = (
    matching,
    patterns,
    overlap,
    multiple_choice,
    json_format,
    refusal_phrases,
    personal_data,
    retrieval,
    builtin,
    embedding,
    bert_score,
    statistical,
    custom,
)
KINDS: dict[str, Kind] = {kind.name: kind for module in _MODULES for kind in module.KINDS}


def _parse(kind: str, options: Mapping[str, Any]) -> Options:
    if kind not in KINDS:
        raise OptionsError("kind", _("There is no metric kind “%(kind)s”.") % {"kind": kind})
    return parse_options(KINDS[kind].options, options)


def check_options(kind: str, options: Mapping[str, Any]) -> dict[str, Any]:
    """The options to store. Those at their default are left out, and so follow the default."""
    parsed = _parse(kind, options)
    fields = type(parsed).model_fields
    changed = {name for name, value in parsed if value != fields[name].default}
    return parsed.model_dump(mode="json", include=changed)


def full_options(kind: str, options: Mapping[str, Any]) -> dict[str, Any]:
    return _parse(kind, options).model_dump(mode="json")


def build(
    kind: str,
    options: Mapping[str, Any],
    *,
    language: str = "en",
    model_kind: str = "",
    model_name: str = "",
) -> Scorer:
    parsed = _parse(kind, options)
    return KINDS[kind].scorer(parsed, Setup(language, model_kind, model_name))


def signature(
    kind: str,
    options: Mapping[str, Any],
    mapping: Mapping[str, Any],
    model: Mapping[str, Any] | None,
    language: str,
) -> str:
    """Such as `rouge_l|r1|3f2a9c0b71de`. Scores are comparable when their signatures are equal."""
    settings = {
        "options": full_options(kind, options),
        # A key mapped to itself is the same as one left to map itself.
        "mapping": {key: source for key, source in mapping.items() if source != key},
    }
    described = KINDS[kind]
    if described.model_kinds:
        settings["model"] = dict(model or {})
    if GENERATIVE in described.model_kinds and (model or {}).get("kind") != DECISION:
        settings["reasons"] = {"language": language}
    digest = hashlib.sha256(json.dumps(settings, sort_keys=True, default=str).encode())
    return f"{kind}|r{described.revision}|{digest.hexdigest()[:12]}"


def set_value(
    kind: str, options: Mapping[str, Any], pairs: Mapping[tuple[str, str], int]
) -> float | None:
    """A statistical metric's value from counts of (expected, predicted); None if undefined."""
    parsed = _parse(kind, options)
    measure = KINDS[kind].set_value
    value = measure(parsed, pairs) if measure else None
    return None if value is None else float(value)
