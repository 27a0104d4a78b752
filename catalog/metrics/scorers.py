"""What a metric gives back, and the three ways in which a scorer is driven."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from catalog.translation import gettext as _

Values = Mapping[str, Any]


class ScoreError(Exception):
    """The case has no score, and the message says why."""


@dataclass(frozen=True, slots=True)
class Score:
    value: float
    reason: str = ""
    extras: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not 0 <= self.value <= 1:  # also true of NaN
            raise ScoreError(
                _("The score %(value)s is not a number from 0 to 1.") % {"value": self.value}
            )
        object.__setattr__(self, "value", float(self.value))


@dataclass(frozen=True, slots=True)
class JudgeRequest:
    """`schema` is shared between requests, so it must not be changed."""

    messages: list[dict[str, str]]
    schema: dict[str, Any] | None


class Scorer:
    inputs: tuple[str, ...]
    optional_inputs: tuple[str, ...] = ()


@dataclass
class RuleScorer(Scorer):
    score: Callable[[Values], Score]
    inputs: tuple[str, ...]
    optional_inputs: tuple[str, ...] = ()
    slow: bool = False


class JudgeScorer(Scorer, ABC):
    @abstractmethod
    def request(self, values: Values) -> JudgeRequest | Score:
        """What to ask the model, or the score itself when there is nothing to ask."""

    @abstractmethod
    def read(self, values: Values, text: str) -> Score:
        """Turn the model's message into a score, or raise ScoreError."""


class EmbeddingScorer(Scorer, ABC):
    @abstractmethod
    def texts(self, values: Values) -> list[str]:
        """The texts that need a vector; possibly none."""

    @abstractmethod
    def score(self, values: Values, vectors: Mapping[str, Sequence[float]]) -> Score: ...
