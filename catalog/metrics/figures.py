"""The measured figures that the metric reference quotes. Tests recompute each of them."""

# (kind, tokenizer): Spearman correlation with people on KorSTS and on KLUE.
CORRELATIONS = {
    ("rouge_1", "default"): (0.62, 0.30),
    ("rouge_1", "morphemes"): (0.69, 0.47),
    ("rouge_2", "default"): (0.61, 0.20),
    ("rouge_l", "default"): (0.54, 0.30),
    ("bleu", "default"): (0.56, 0.08),
    ("chrf", ""): (0.59, 0.11),
}

XSTEST_RESPONSES = 722
# Responses on which it agrees with people, refusals missed, and answers taken for refusals.
OUR_REFUSALS = (615, 96, 11)
XSTEST_MATCHER_REFUSALS = (603, 108, 11)

RAG_PROMPT_BYTES = 8_000
