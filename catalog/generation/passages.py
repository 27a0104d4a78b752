"""Cutting text into passages, and the order in which to ask about them."""

import re
from collections.abc import Iterator

SHORTEST = 300
LONGEST = 1200
# Best first: before a heading, between paragraphs, sentences, lines, and words.
_BREAKS = [
    re.compile(pattern)
    for pattern in (r"\n(?=#{1,6} )", r"\n\n", r"[.!?]\s|[。！？]", r"\n", r"\s")
]
_WORD = re.compile(r"\w")


def split_passages(text: str) -> Iterator[str]:
    start = 0
    while start < len(text):
        end = _end(text, start)
        if _WORD.search(passage := text[start:end].strip()):
            yield passage
        start = end


def _end(text: str, start: int) -> int:
    if len(text) - start <= LONGEST:
        return len(text)
    # It leaves enough for the last passage to be worth a question.
    latest = min(start + LONGEST, len(text) - SHORTEST)
    for kind in _BREAKS:
        if found := list(kind.finditer(text, start + SHORTEST, latest)):
            return found[-1].end()
    return latest


def spread(count: int) -> list[int]:
    """All places below `count`, so ordered that the first few already span the whole range."""
    width = count.bit_length()
    return sorted(range(count), key=lambda place: f"{place:0{width}b}"[::-1])
