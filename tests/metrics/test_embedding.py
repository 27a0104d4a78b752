import pytest

from catalog.metrics import ScoreError, build

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
ROW = {"response": "a", "expected_response": "b"}
PAIRS = [
    ("환불은 7일 안에 가능합니다.", "상품을 받고 일주일 이내에 환불할 수 있어요."),
    ("The cat sat on the mat.", "A dog barked at the postman all morning."),
    ("Refunds take three days.", "환불에는 사흘이 걸립니다."),
]
similarity = build("embedding_similarity", {})


@pytest.mark.parametrize(
    ("vector", "score"), [([6, 8], 1), ([4, 3], 0.96), ([-4, 3], 0), ([-3, -4], 0)]
)
def test_similarity_is_the_cosine_and_never_negative(vector, score):
    assert similarity.score(ROW, {"a": [3, 4], "b": vector}).value == score


def test_each_text_is_asked_for_once_and_the_closest_answer_counts():
    row = ROW | {"accepted_responses": '["b", "c"]'}
    assert similarity.texts(row) == ["a", "b", "c"]
    assert similarity.score(row, {"a": [1, 0], "b": [0, 1], "c": [2, 0]}).value == 1


def test_an_empty_response_scores_0_without_vectors():
    row = ROW | {"response": ""}
    assert (similarity.texts(row), similarity.score(row, {}).value) == ([], 0)


@pytest.mark.parametrize("vector", [[0, 0], [1], [], [float("nan"), 1], [float("inf"), 1]])
def test_a_broken_vector_is_an_error(vector):
    with pytest.raises(ScoreError):
        similarity.score(ROW, {"a": [3, 4], "b": vector})


def bert(kind, response, expected, model=MODEL, **options):
    scorer = build(kind, options, model_kind="local", model_name=model)
    assert scorer.slow
    return scorer.score({"response": response, "expected_response": expected}).value


@pytest.mark.extras
@pytest.mark.parametrize(("layer", "their_layer"), [(9, 9), (0, 12)])
def test_bertscore_equals_the_bert_score_package(layer, their_layer):
    import bert_score

    responses, answers = map(list, zip(*PAIRS, strict=True))
    theirs = bert_score.score(responses, answers, model_type=MODEL, num_layers=their_layer)
    for kind, figures in zip(("bert_precision", "bert_recall", "bert_f1"), theirs, strict=True):
        ours = [bert(kind, *pair, layer=layer) for pair in PAIRS]
        assert ours == pytest.approx(figures.tolist(), abs=1e-4)


@pytest.mark.extras
def test_bertscore_is_1_for_identical_text_and_0_for_none():
    assert bert("bert_f1", "안녕하세요", "안녕하세요") == 1
    assert bert("bert_f1", "", "안녕하세요") == 0


@pytest.mark.extras
def test_bertscore_reads_past_the_models_length():
    opening = "The weather is fine today. " * 100
    assert bert("bert_precision", opening + "환불은 안 됩니다. " * 30, opening) < 0.95


@pytest.mark.extras
def test_bertscore_says_why_it_cannot_score(tmp_path):
    with pytest.raises(ScoreError, match="could not be loaded"):
        bert("bert_f1", "a", "b", model=str(tmp_path))
    with pytest.raises(ScoreError, match="only 12 layers"):
        bert("bert_f1", "a", "b", layer=13)
    with pytest.raises(ScoreError, match="up to 5000 tokens"):
        bert("bert_f1", "word " * 6000, "b")
