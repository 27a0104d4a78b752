import pytest
import sacrebleu
from hypothesis import given, settings
from hypothesis import strategies as st
from rouge_score.rouge_scorer import RougeScorer
from scipy.stats import spearmanr

from catalog.metrics import build, figures
from tests.metrics.rows import read_csv, value

OVERLAP = ["token_f1", "bleu", "chrf", "rouge_1", "rouge_2", "rouge_l"]
WORDS = ["The", "the", "cat", "cats", "sat,", "on", "mat.", "don't", "3.5", "e-mail", "a_b", "(x)"]
ENGLISH = st.lists(st.sampled_from(WORDS), min_size=2, max_size=12).map(" ".join)
seeded = settings(derandomize=True, deadline=None)


@seeded
@given(ENGLISH, ENGLISH)
def test_rouge_equals_rouge_score_on_english(response, expected):
    theirs = RougeScorer(["rouge1", "rouge2", "rougeL"]).score(expected, response)
    for kind, name in [("rouge_1", "rouge1"), ("rouge_2", "rouge2"), ("rouge_l", "rougeL")]:
        assert value(kind, response, expected) == pytest.approx(theirs[name].fmeasure)


@seeded
@given(ENGLISH, ENGLISH)
def test_bleu_and_chrf_equal_sacrebleu_on_english(response, expected):
    for kind, theirs in [("bleu", sacrebleu.sentence_bleu), ("chrf", sacrebleu.sentence_chrf)]:
        score = theirs(response, [expected]).score / 100
        assert value(kind, response, expected) == pytest.approx(score, abs=1e-9)


@pytest.mark.parametrize("kind", OVERLAP)
@pytest.mark.parametrize(
    "text", ["환불이 됩니다", "예", "今天天气很好", "コーヒーです", "Привет", "नमस्ते", "Yes", "👍"]
)
def test_identical_text_scores_1_in_any_script(kind, text):
    assert value(kind, text, text) == 1


@seeded
@given(st.sampled_from(OVERLAP), st.text(), st.text().filter(str.strip))
def test_any_text_gets_a_score(kind, response, expected):
    assert 0 <= value(kind, response, expected) <= 1


@pytest.mark.parametrize(
    ("kind", "response", "expected", "score"),
    [
        ("rouge_1", "서울은 수도", "서울이 수도", 0.8),
        ("rouge_2", "서울은 수도", "서울이 수도", 0.5),
        ("rouge_l", "수도 서울", "서울 수도", 0.5),
        ("rouge_1", "API를", "api", 2 / 3),
        ("rouge_1", "天气很好", "天气不好", 0.75),
        ("rouge_1", "добрый день", "добрый вечер", 0.5),
        ("rouge_1", "👍", "👎", 0),
        ("token_f1", "The Eiffel Tower!", "eiffel tower", 1),
        ("token_f1", "in Paris, France", "Paris", 0.5),
    ],
)
def test_known_values_hold_exactly(kind, response, expected, score):
    assert value(kind, response, expected) == score


def test_korean_bleu_is_sacrebleu_by_character():
    response, expected = "환불은 칠일 안에 됩니다", "환불은 칠일 이내에 가능합니다"
    theirs = sacrebleu.sentence_bleu(response, [expected], tokenize="char").score / 100
    assert value("bleu", response, expected) == pytest.approx(theirs)


def correlation(shared, name, kind, options):
    rows, scorer = read_csv(shared / "data" / f"ko_similarity_{name}.csv"), build(kind, options)
    people = [float(row["human_score"]) for row in rows]
    return spearmanr(people, [scorer.score(row).value for row in rows]).statistic


def test_default_rouge_1_tracks_people_in_korean(shared):
    assert correlation(shared, "korsts", "rouge_1", {}) >= 0.60


@pytest.mark.parametrize(
    ("kind", "tokenizer"),
    [
        pytest.param(*key, marks=[pytest.mark.extras] if "morphemes" in key else [])
        for key in figures.CORRELATIONS
    ],
)
def test_the_documented_correlations_hold(shared, kind, tokenizer):
    options = {"tokenizer": tokenizer} if tokenizer else {}
    measured = [correlation(shared, name, kind, options) for name in ("korsts", "klue")]
    assert measured == pytest.approx(figures.CORRELATIONS[kind, tokenizer], abs=0.005)


@pytest.mark.extras
@pytest.mark.parametrize("kind", ["rouge_1", "bleu"])
def test_morphemes_ignore_particles_and_endings_but_not_negation(kind):
    assert value(kind, "학생이 밥을 먹었다", "학생은 밥도 먹습니다", tokenizer="morphemes") == 1
    assert value(kind, "학생이 밥을 먹지 않았다", "학생이 밥을 먹었다", tokenizer="morphemes") < 1
