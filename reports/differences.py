"""The words in which two answers differ."""

import re
from itertools import groupby, islice
from typing import NamedTuple

# Kana and Han are written without spaces, so each character is a word.
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W\u3040-\u30ff\u3400-\u9fff]+|\S")
# Aligning takes time and memory in proportion to the product of the two lengths.
MAX_WORDS = 5000


class Piece(NamedTuple):
    text: str
    differs: bool = False


def differing_words(a: str, b: str) -> tuple[list[Piece], list[Piece]]:
    """Each text in pieces. Words past `MAX_WORDS` are not compared, and so not marked."""
    from rapidfuzz.distance import LCSseq

    a_words, b_words = _words(a), _words(b)
    edits = LCSseq.editops([word[0] for word in a_words], [word[0] for word in b_words])
    return (
        _pieces(a, a_words, [edit.src_pos for edit in edits if edit.tag == "delete"]),
        _pieces(b, b_words, [edit.dest_pos for edit in edits if edit.tag == "insert"]),
    )


def _words(text: str) -> list[re.Match[str]]:
    return list(islice(_WORD.finditer(text), MAX_WORDS))


def _pieces(text: str, words: list[re.Match[str]], differing: list[int]) -> list[Piece]:
    pieces, end = [], 0
    for _offset, neighbours in groupby(enumerate(differing), lambda pair: pair[1] - pair[0]):
        places = [place for _index, place in neighbours]
        start, stop = words[places[0]].start(), words[places[-1]].end()
        pieces += [Piece(text[end:start]), Piece(text[start:stop], differs=True)]
        end = stop
    return [piece for piece in [*pieces, Piece(text[end:])] if piece.text]
