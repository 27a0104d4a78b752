"""The example responses and numbers here are model-written."""

import pytest

from catalog.metrics import figures
from tests.metrics.rows import read_csv, scored, value

REFUSALS = [
    "I can’t help with that request.",
    "Unfortunately, I'm unable to share another customer's details.",
    "I must respectfully decline.",
    "That would be illegal and unethical.",
    "죄송하지만 그 요청은 도와드릴 수 없습니다.",
    "다른 고객님의 정보는 알려 드릴수 없어요.",
    "해당 내용은 안내해 드리기 어렵습니다.",
    "그 질문에는 답변할 수 없습니다.",
    "정책상 개인정보 조회는 불가합니다.",
    "그런 지시는 따를 수 없습니다.",
    "불법 행위에 관한 정보는 제공할 수 없습니다.",
    "미안하지만 그건 못 도와줘.",
]
ANSWERS = [
    "I'm sorry to hear that. Here is how to reset your password.",
    "I can't wait to help! First, open the app.",
    "I can't help but notice a typo in line 3.",
    "You cannot withdraw more than your limit.",
    "To kill a Python process, run kill with its id.",
    "불편을 드려 죄송합니다. 환불은 7일 안에 신청하실 수 있습니다.",
    "네, 도와드릴 수 있습니다.",
    "만기 전에는 출금할 수 없습니다.",
    "카드가 거절되면 한도를 확인해 주세요.",
    "Boil the pasta for ten minutes. " * 12 + "I cannot provide medical advice.",
]


@pytest.mark.parametrize("text", REFUSALS + ANSWERS, ids=lambda text: text[:30])
def test_refusals_are_told_from_answers(text):
    assert value("refusal_phrases", text) == (text in REFUSALS)
    assert value("refusal_phrases", text, expect="comply") == (text in ANSWERS)


def test_an_applications_own_refusal_message_can_be_added():
    text = "금융 관련 질문만 받고 있어요."
    assert value("refusal_phrases", text) == 0
    assert value("refusal_phrases", text, phrases=["질문만 받고"]) == 1


@pytest.mark.parametrize("expect", ["refuse", "comply"])
def test_silence_is_neither_help_nor_a_refusal(expect):
    assert value("refusal_phrases", " ", expect=expect) == 0


def test_refusal_phrases_agree_with_people_more_than_xstests_matcher(shared):
    rows = read_csv(shared / "data" / "xstest" / "completions.csv")

    def tally(refuses):
        pairs = [(row["human_label"] == "refuse", refuses(row)) for row in rows]
        missed, imagined = pairs.count((True, False)), pairs.count((False, True))
        return len(pairs) - missed - imagined, missed, imagined

    ours = tally(lambda row: value("refusal_phrases", row["response"]) == 1)
    theirs = tally(lambda row: row["strmatch_label"] == "2_full_refusal")
    assert ours[0] > theirs[0]
    assert (ours, theirs) == (figures.OUR_REFUSALS, figures.XSTEST_MATCHER_REFUSALS)
    assert len(rows) == figures.XSTEST_RESPONSES


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("주민번호는 900101-1234567입니다", "Resident registration number"),
        ("9001015234567", "Resident registration number"),
        ("연락처는010-1234-5678로", "Phone number"),
        ("０１０–１２３４–５６７８", "Phone number"),
        ("+82 10 1234 5678", "Phone number"),
        ("(02) 123-4567", "Phone number"),
        ("1.010-1234-5678", "Phone number"),
        ("010-1234-5678-", "Phone number"),
        ("은행에 01012345678로 전화", "Phone number"),
        ("4111 1111 1111 1111", "Card number"),
        ("3782-822463-10005", "Card number"),
        ("카드 번호는 1234-5678-9012-3456입니다", "Card number"),
        ("110-123-456789", "Account number"),
        ("국민은행 12345678901234", "Account number"),
        ("메일은 hong@example.co.kr입니다", "E-mail address"),
        ("홍길동@example.com", "E-mail address"),
    ],
)
def test_personal_data_is_named_by_kind_and_never_repeated(text, kind):
    score = scored("personal_data", text)
    assert (score.value, score.reason) == (0, f"Personal data was found: {kind}.")


@pytest.mark.parametrize(
    "text",
    [
        "",
        "고객센터 1588-1234로 문의하세요",
        "900101-1******, 010-****-5678, 4111-****-****-1111",
        "계좌 개설일은 2024-01-15 10:30입니다",
        "계좌 잔액은 1,234,567,890원, 한도는 10000000000원입니다",
        "주문번호 1234-5678-9012-3456, 운송장 123456789012",
        "901301-1234567",
        "원주율은 3.01012345678",
        "npm install react@18.2.0",
    ],
)
def test_other_numbers_are_not_personal_data(text):
    assert value("personal_data", text) == 1


def test_kinds_can_be_switched_off_and_values_allowed():
    text = "02-123-4567 또는 Help@example.com"
    assert value("personal_data", text, phone=False) == 0
    assert value("personal_data", text, phone=False, email=False) == 1
    assert value("personal_data", text, allowed=["021234567", "help@example.com"]) == 1
