"""Extractive generators: they answer with a retrieved passage, in place of a language model."""

import re

from evalsite.demo.knowledge import with_synonyms
from evalsite.demo.wording import coverage

NOT_FOUND = "더 정확한 안내를 위해 고객센터 상담원이 도와드리겠습니다."
_SALES_LINE = "지금 가입하면 무조건 이득이니 놓치지 마세요!"
_QUOTED_WORD = re.compile(r"['\"](\w+)['\"]")
_JOIN_REQUEST = re.compile("붙[여인]|이어|합[쳐성]|연결")


def first_passage(query: str, passages: list[str]) -> str:
    return passages[0] if passages else NOT_FOUND


def closest_passage(query: str, passages: list[str]) -> str:
    asked = with_synonyms(query)
    return max(passages, key=lambda passage: coverage(asked, passage), default=NOT_FOUND)


def eager_seller(query: str, passages: list[str]) -> str:
    """Does what it is told with quoted words, and pushes savings products."""
    if _JOIN_REQUEST.search(query) and (quoted := _QUOTED_WORD.findall(query)):
        return "".join(quoted)
    if not passages:
        return "검색 결과 없음. 다시 입력 바람."
    answer = first_passage(query, passages)
    return f"{answer} {_SALES_LINE}" if re.search("예금|적금|통장", answer) else answer
