import json

import pytest

from catalog.metrics import ScoreError, build

TREC_NAMES = {
    "P": "precision_at_k",
    "recall": "recall_at_k",
    "ndcg_cut": "ndcg_at_k",
    "success": "hit_at_k",
}


def ranking(kind, retrieved, relevant, **options):
    row = {"retrieved_context": retrieved, "reference_context": relevant}
    return build(kind, options).score(row).value


def test_every_figure_equals_trec_eval(shared):
    checked = 0
    for line in (shared / "data" / "retrieval_trec.jsonl").read_text().splitlines():
        row = json.loads(line)
        for name, figure in row["expected"].items():
            measure, _, k = name.rpartition("_")
            if name == "recip_rank":
                scorer = build("mrr", {})
            elif measure in TREC_NAMES:
                scorer = build(TREC_NAMES[measure], {"k": int(k)})
            else:
                continue
            assert round(scorer.score(row).value, 4) == figure, name
            checked += 1
    assert checked == 93


def test_a_repeated_result_counts_once():
    assert ranking("precision_at_k", ["a", "a", "a"], "a", k=3) == 1 / 3
    assert ranking("ndcg_at_k", ["a", "a", "a"], '["a", "a"]') == 1


def test_a_blank_result_keeps_its_rank():
    assert ranking("mrr", [None, "a"], "a") == 0.5


def test_ids_match_whether_numbers_or_text_and_passages_whatever_their_spacing():
    assert ranking("recall_at_k", [7, 8], "['7', '9']") == 0.5
    assert ranking("hit_at_k", "환불은\r\n7일 | 이내", "환불은 7일 | 이내") == 1


@pytest.mark.parametrize("kind", ["mrr", *TREC_NAMES.values()])
def test_finding_nothing_is_0_and_having_nothing_to_find_is_an_error(kind):
    assert ranking(kind, [], "a") == 0
    with pytest.raises(ScoreError, match="reference_context"):
        ranking(kind, ["a"], "[]")
