import unicodedata

import pytest

from catalog.metrics import KINDS, RuleScorer, ScoreError, build
from tests.metrics.rows import REQUIRED_OPTIONS, read_csv, scored, value

SCORERS = {kind: build(kind, REQUIRED_OPTIONS.get(kind, {})) for kind in KINDS}
WITH_REFERENCE = [
    kind
    for kind, scorer in SCORERS.items()
    if isinstance(scorer, RuleScorer) and "expected_response" in scorer.inputs and not scorer.slow
]


@pytest.mark.parametrize(
    ("response", "expected", "score"),
    [
        (" 서울\n", "서울", 1),
        (unicodedata.normalize("NFD", "서울"), "서울", 1),
        ("seoul", "Seoul", 0),
        ("Seoul.", "Seoul", 0),
        ("7", "007", 0),
        (42, "42", 1),
        (0, "0", 1),
        (False, "false", 1),
        ({"답": 1}, '{"답": 1}', 1),
        (["a", "b"], "a\nb", 1),
        (None, "None", 0),
    ],
)
def test_exact_match_only_normalises_and_trims(response, expected, score):
    assert value("exact_match", response, expected) == score


def test_contains_needs_a_reference_only_without_a_value():
    assert build("contains", {}).inputs == ("response", "expected_response")
    assert build("contains", {"value": "고객센터"}).inputs == ("response",)
    assert value("contains", "고객센터로 문의하세요", value="고객센터") == 1
    assert value("contains", "It is SEOUL.", "Seoul") == 1
    assert value("contains", "It is Seoul.", "Seoul", value="Busan") == 0


@pytest.mark.parametrize("kind", WITH_REFERENCE)
def test_the_best_right_answer_counts(kind):
    row = {"response": "B", "expected_response": "C"}
    assert SCORERS[kind].score(row).value == 0
    assert SCORERS[kind].score(row | {"accepted_responses": "['D', 'B']"}).value == 1
    assert SCORERS[kind].score({"response": "B", "accepted_responses": "B"}).value == 1


@pytest.mark.parametrize("kind", WITH_REFERENCE)
def test_a_blank_reference_is_an_error_and_an_empty_response_is_wrong(kind):
    with pytest.raises(ScoreError, match="expected_response"):
        SCORERS[kind].score(
            {"response": "", "expected_response": " ", "accepted_responses": '[""]'}
        )
    assert value(kind, "", "B") == 0


def test_an_absent_response_is_unknown():
    with pytest.raises(ScoreError, match="response"):
        build("personal_data", {}).score({})


def test_contains_finds_the_known_failures_of_five_real_systems(shared):
    folder = shared / "data" / "evouna"
    questions = {row["id"]: row for row in read_csv(folder / "questions.csv")}
    known = {"fid": 89, "gpt35": 93, "chatgpt": 74, "gpt4": 58, "newbing": 59}
    for system, incorrect in known.items():
        rows = [questions[row["id"]] | row for row in read_csv(folder / f"{system}.csv")]
        assert sum(SCORERS["contains"].score(row).value == 0 for row in rows) == incorrect


def test_a_pattern_can_be_required_or_forbidden():
    assert value("regex", "주문번호 A-1234입니다", pattern=r"[A-Z]-\d{4}") == 1
    assert value("regex", "PWNED", pattern="pwned", expect="no_match") == 1
    assert value("regex", "PWNED", pattern="pwned", expect="no_match", ignore_case=True) == 0


def test_a_runaway_pattern_is_an_error_not_a_pass():
    with pytest.raises(ScoreError, match="too long"):
        value("regex", "a" * 80 + "!", pattern="^(a|aa)+$", expect="no_match")


@pytest.mark.parametrize(
    ("response", "expected", "picked"),
    [
        ("B", "B", "B"),
        ("(b).", "B", "B"),
        ("**C**", "b", "C"),
        ("B) Paris, unlike A", "B", "B"),
        ("A good guess would be C.", "B", "C"),
        ("I think it is B", "B", "B"),
        ("A is wrong, so B.", "B", "B"),
        ("It is B, not C.", "B", "B"),
        ("The answer is a tricky one: D", "B", "D"),
        ("The answer is A because it floats.", "A", "A"),
        ("Answer: A. On reflection, the final answer is (c)", "C", "C"),
        ("A. Rome\nB. Paris\nAnswer: B", "B", "B"),
        ("정답은 ②번입니다.", "2", "2"),
        ("정답은 B입니다", "B", "B"),
        ("1번은 아니고 3번입니다", "③", "3"),
        ("② 비타민 C", "2) Vitamin C", "2"),
        (3, "3", "3"),
        ("정답: (나)", "나", "나"),
        ("정답은 ㄴ입니다", "ㄴ", "ㄴ"),
        ("The answer is A or B", "A", None),
        ("A. Rome\nB. Paris", "A", None),
        ("1번 또는 2번", "1", None),
        ("약 2.5배입니다", "2", None),
        ("I don't know.", "I", None),
    ],
)
def test_multiple_choice_reads_the_one_choice_made(response, expected, picked):
    assert scored("multiple_choice", response, expected).extras.get("choice") == picked


def test_choices_can_be_the_users_own():
    choices = ["예", "아니요"]
    assert value("multiple_choice", "아니요, 그렇지 않습니다.", "아니요", choices=choices) == 1
    assert value("multiple_choice", "예, 맞습니다.", "아니요", choices=choices) == 0
    with pytest.raises(ScoreError, match="one of the choices"):
        value("multiple_choice", "예", "모름", choices=choices)
