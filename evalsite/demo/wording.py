"""Ways to cut Korean text into pieces that can be compared."""

import re

_WORD = re.compile(r"\w+")
_PARTICLE = re.compile(r"(?<=\w\w)(?:에서|으로|[은는이가을를에의도로])$")
_SENTENCE_END = re.compile(r"(?<=[.?!])\s+")


def words(text: str) -> list[str]:
    """Words as they were spaced, less a trailing particle."""
    return [_PARTICLE.sub("", word) for word in _WORD.findall(text.lower())]


def bigrams(text: str) -> list[str]:
    """Pairs of neighbouring characters, which are the same however the text was spaced."""
    letters = "".join(_WORD.findall(text.lower()))
    return [letters[start : start + 2] for start in range(len(letters) - 1)]


def sentences(text: str) -> list[str]:
    return [sentence for sentence in _SENTENCE_END.split(text.strip()) if sentence]


def coverage(part: str, whole: str) -> float:
    """The share of the part's character pairs that the whole has too."""
    wanted = set(bigrams(part))
    return len(wanted & set(bigrams(whole))) / len(wanted) if wanted else 0.0


def token_count(text: str) -> int:
    """The demo's tokens are runs of up to two letters, and single signs."""
    return len(re.findall(r"\w{1,2}|\S", text))
