"""The words of a text, without numbers: two order numbers do not make two kinds of question."""

import re
import unicodedata

MAX_CHARACTERS = 1000
# Hangul is split from other scripts, since particles attach to Latin words too: “VIP는”.
_WORD = re.compile(r"[가-힣]+|[^\W\d_가-힣]+")
_ENGLISH_GRAMMAR = """a about after again all also am an and any are aren as at be because been
before being both but by can cannot could couldn d did didn do does doesn doing don each for from
get got had has hasn have haven having he hello her here hers hi him his how i if in into is isn it
its just know let like ll m many may me might more much must my need no nor not of on one only or
other our own please re s shall she should so some such t tell than thank thanks that the their
them then there these they this those through to too us ve very want was wasn way we were what
whats when where whether which while who whom whose why will with won would you your"""
STOP_WORDS = frozenset(_ENGLISH_GRAMMAR.split())


def shortened(text: str, length: int = MAX_CHARACTERS) -> str:
    """Both ends are kept, since a long input often has its question last."""
    return text if len(text) <= length else f"{text[: length // 2]} … {text[-length // 2 :]}"


def words(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFKC", shortened(text)).lower())


def is_korean(word: str) -> bool:
    return "가" <= word[0] <= "힣"
