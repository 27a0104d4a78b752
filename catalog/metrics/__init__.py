"""Ways to score an output from 0 to 1. Nothing here loads Django or calls an endpoint."""

from catalog.metrics.kinds import Family, Kind
from catalog.metrics.options import OptionsError
from catalog.metrics.registry import KINDS, build, check_options, full_options, set_value, signature
from catalog.metrics.scorers import (
    EmbeddingScorer,
    JudgeRequest,
    JudgeScorer,
    RuleScorer,
    Score,
    ScoreError,
    Scorer,
)

__all__ = [
    "KINDS",
    "EmbeddingScorer",
    "Family",
    "JudgeRequest",
    "JudgeScorer",
    "Kind",
    "OptionsError",
    "RuleScorer",
    "Score",
    "ScoreError",
    "Scorer",
    "build",
    "check_options",
    "full_options",
    "set_value",
    "signature",
]
