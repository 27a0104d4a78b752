"""Splitting text into the sentences that a judge labels."""

import re

_END = re.compile(
    r"[.!?。！？]"  # a plain first character lets the search skip ahead
    r"(?:[\"'”’)\]]{0,3}+(?: ?\[\d{1,3}\])*+(?:\s++|$)"
    r"|(?<=[。！？])(?![。！？])[”」』]?"
    r"|(?<=[다요까죠].)(?=[가-힣]))"
)
# A list number, a part of a Korean date, an initial or a short form.
_NOT_AN_END = re.compile(
    r"(?:^\W*+(?:\d{1,3}|[가나다라마])|\b\d{4}\. ?\d\d?(?:\. ?\d\d?)?|(?<![\w.])[A-Z]"
    r"|\b(?:Mrs?|Ms|Dr|Prof|St|vs|[A-Za-z]\.[A-Za-z]))\.\s+$"
)
_LOOK_BACK = 16
_WORD = re.compile(r"\w")


def _ends_sentence(line: str, start: int, end: re.Match[str]) -> bool:
    if line[end.start()] != ".":
        return True
    before, after = (
        line[max(start, end.end() - _LOOK_BACK) : end.end()],
        line[end.end() : end.end() + 1],
    )
    starts_a_date = after.isdigit() and line[end.start() - 1].isdigit()
    return not (starts_a_date or _NOT_AN_END.search(before))


def split_sentences(text: str) -> list[str]:
    """Each line ends a sentence too. Pieces with no word, such as a table's rule, are dropped."""
    pieces = []
    for line in text.splitlines():
        start = 0
        for end in _END.finditer(line):
            if _ends_sentence(line, start, end):
                pieces.append(line[start : end.end()])
                start = end.end()
        pieces.append(line[start:])
    sentences = [piece.strip() for piece in pieces if _WORD.search(piece)]
    return sentences or ([" ".join(text.split())] if text.strip() else [])
