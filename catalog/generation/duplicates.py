"""Telling a new question from one that was already written."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable

from rapidfuzz import fuzz, process

NEAR_DUPLICATE_PERCENT = 90
_NOT_A_LETTER = re.compile(r"[\W_]+")
_NUMBER = re.compile(r"\d+")


class Questions:
    """Case, spacing and punctuation make no difference. Another number always does."""

    def __init__(self, known: Iterable[str] = ()) -> None:
        self._by_numbers: dict[tuple[str, ...], list[str]] = defaultdict(list)
        for question in known:
            letters, peers = self._place(question)
            peers.append(letters)

    def admit(self, question: str) -> bool:
        letters, peers = self._place(question)
        cutoff = NEAR_DUPLICATE_PERCENT
        if process.extractOne(letters, peers, scorer=fuzz.ratio, score_cutoff=cutoff):
            return False
        peers.append(letters)
        return True

    def _place(self, question: str) -> tuple[str, list[str]]:
        letters = _NOT_A_LETTER.sub("", unicodedata.normalize("NFKC", question).casefold())
        return letters, self._by_numbers[tuple(_NUMBER.findall(letters))]
