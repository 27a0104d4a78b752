"""Telling the nouns among Korean words by their endings, well enough for a keyword."""

import re
from collections.abc import Collection

_PARTICLES = (
    "에서는|에서도|에서의|으로는|으로도|에게는|이라는|이라고|입니까|입니다|인가요|이에요|인데요|"
    "에서|에게|한테|으로|부터|까지|보다|처럼|마다|이랑|이나|이란|에는|에도|과는|와는|로는|라는|"
    "인지|인데|인가|이야|이고|이며|예요|들은|들을|들이|들의|을|를|은|는|에"
)
_SURE = re.compile(rf"(..+?)(?:{_PARTICLES}|(?<=적)인)")
# These also end nouns: 고양이, 전문가, 신용도, 고속도로, 계약해지.
_DOUBTFUL = re.compile(r"(..+)(?:[이가의도로와과만랑나야요인]|해지)")
_NOUN_ENDING = re.compile(
    r".*(?:[양린숭랑걸잡놀벌둥팡]이|떡볶이|나들이|(?:전문|[평국휴추허증작]|판매|정상|할인)가|"
    r"[주회동문합협강논]의|[결효학내외치초부통]과|[도경근]로)"
)
# A noun made into a verb: 환불하고, 배송됩니다, 문의드립니다.
_VERB_OF_NOUN = re.compile(
    r"(..+?)(?:[했합됩됐돼].*|[할한된될해]|[하되받][고는나면려지기여게며다던세시셨도였었았어아을은죠니].*"
    r"|해[요서야도주줘줄보봐드달].*|[할한된될][까지지데가수게래다].*|드[립려리릴렸].*|시[키켜킬].*)"
)
_PREDICATE = re.compile(
    r".*(?:니다|니까|[나가어아세예에데까네게래워와봐려져해돼]요|[는은한인된을할]지|[는은한]데|[는은던]가|"
    r"[으다려하되리르나가오보시]면|[어아여해져라려워]서|[어아여해져]야|[다려라하되]고|[하되]지|[하되렇떻]게|"
    r"[줘죠냐니까봐렴]|[는한된하되이렇]다|[하되리르지오보]는)"
    r"|.*[있없않싶했됐었았겠였같좋많졌렸났왔갔].*"
    r"|[받알찾넣먹읽맞잊][고는나지을은아어으려기게].*"
    r"|.[을를은는에]|.*(?:[어아]지지|지마|시다|[시십][오쇼]|[져어아]와|[들열갈걸물]어|[딘뭔]지)"
    r"|[심나만뛰][한온든어드].?|[두쓰켜끄]지도?|[집돈값밥물왕앱일말것]이|[보오가]고"
    r"|.(?:까지|부터|처럼|보다|에서|으로|에는)|..+[며줄]|(?:엉뚱|비슷|다양|분명|괜찮).?"
)
_GRAMMAR = """
가능 가장 가지고 각각 같이 건데 경우 관련 관한 관해 궁금 그거 그것 그게 그냥 그래 그런 그럼
그리고 그중 근데 나의 나한테 내가 너무 누가 누구 다른 다시 대신 대한 대해 도대체 되나 따라 따로
또는 마세 만약 많이 말고 말도록 말아 말지 말해 먼저 모두 모든 무슨 무엇 뭐가 뭐야 뭐예 뭐지
뭔가 뭔지 미리 바로 반드시 부탁 빨리 사이 새로 아니 아니면 아님 아직 안녕 안돼 어느 어디 어디서
어때 어떤 어떻 어쩌면 언제 얼마 얼마나 여기 여기서 우리 위한 위해 이거 이것 이게 이런 이번 이제
자꾸 저한테 저희 절대 정도 정말 제가 제발 제일 조금 좀더 주세 지금 진짜 채로 통해 하고 하나
하지 하지만 한번 함께 해도 해야 혹시
"""
STOP_WORDS = frozenset(_GRAMMAR.split())


def stems(vocabulary: Collection[str]) -> dict[str, str]:
    """Each word without its particle or ending. Words that are no nouns are left out."""
    sure = {
        word: match[1]
        for word in vocabulary
        if (match := _VERB_OF_NOUN.fullmatch(word) or _SURE.fullmatch(word))
    }
    nouns = set(sure.values())
    found = {}
    for word in vocabulary:
        stem = sure.get(word, word)
        if word not in sure and word not in nouns and (match := _DOUBTFUL.fullmatch(word)):
            seen_otherwise = match[1] in nouns or match[1] in vocabulary or match[1] in STOP_WORDS
            stem = match[1] if seen_otherwise or _ends_in_particle(word) else word
        is_verb = _PREDICATE.fullmatch(stem) or (
            stem == word[:-1] and not _VERB_OF_NOUN.fullmatch(word) and _PREDICATE.fullmatch(word)
        )
        if len(stem) > 1 and not is_verb and not {stem, word} & STOP_WORDS:
            found[word] = stem
    return found


def _ends_in_particle(word: str) -> bool:
    """A particle's form follows the sound before it, so the other form belongs to the noun."""
    after_consonant = (ord(word[-2]) - ord("가")) % 28 > 0
    particles = "이과의" if after_consonant else "가와로의"
    return word[-1] in particles and not _NOUN_ENDING.fullmatch(word)
