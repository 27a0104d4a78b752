"""What describes a kind of metric."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction
from typing import Any

from catalog.metrics.options import Options
from catalog.metrics.scorers import Scorer

GENERATIVE = "generative"
DECISION = "decision"
EMBEDDING = "embedding"
LOCAL = "local"

# How many rows had each (expected, predicted) pair of labels.
Pairs = Mapping[tuple[str, str], int]


class Family(StrEnum):
    RULE = "rule"
    JUDGE = "judge"
    EMBEDDING = "embedding"
    STATISTICAL = "statistical"
    CUSTOM = "custom"


@dataclass(frozen=True)
class Setup:
    """What a scorer needs to know besides its options."""

    language: str
    model_kind: str
    model_name: str


@dataclass(frozen=True)
class Kind:
    name: str
    family: Family
    label: str
    description: str
    options: type[Options]
    scorer: Callable[[Any, Setup], Scorer]
    model_kinds: tuple[str, ...] = ()
    set_value: Callable[[Any, Pairs], Fraction | None] | None = None
    # Raise it when a change to the code changes scores, so that old and new cases do not pair.
    revision: int = 1
