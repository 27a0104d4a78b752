"""How people write “right” and “wrong” in a `human_label` cell."""

import unicodedata

_RIGHT = """correct right true yes y t pass passed ok good 1 1.0 o ○ ◯ ⭕ ✓ ✔ ✅
    정답 맞음 맞다 참 예 네 통과 합격 적합 정확 성공"""
_WRONG = """incorrect wrong false no n f fail failed ng bad 0 0.0 x × ✕ ✗ ✘ ❌
    오답 틀림 틀리다 거짓 아니오 아니요 불통과 불합격 부적합 부정확 실패"""
_MEANINGS = dict.fromkeys(_RIGHT.split(), True) | dict.fromkeys(_WRONG.split(), False)
_EMOJI_STYLE = "\ufe0f"


def label_text(cell: object) -> str:
    """Empty for a blank cell. A version's reply may hold a number or a boolean."""
    return "" if cell is None else str(cell).strip()


def meaning_of(text: str) -> bool | None:
    """None for anything unknown, such as “partly” or 0.5."""
    return _MEANINGS.get(unicodedata.normalize("NFKC", text).casefold().rstrip(_EMOJI_STYLE))
