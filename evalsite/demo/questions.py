"""The stand-in's way to write questions: one for each sentence of the passage."""

import re

from catalog.keys import QUERY, REFERENCE_CONTEXT
from evalsite.demo.rules import Reply, Sections
from evalsite.demo.wording import sentences

_OPENING_WORDS = 4


def write_questions(shown: Sections, is_korean: bool) -> Reply:
    """The question quotes the sentence's opening words, and the sentence is the answer."""
    form = "“{}”에 대해 알려 주세요." if is_korean else "What can you tell me about “{}”?"
    lines = (line for line in shown[REFERENCE_CONTEXT].splitlines() if not line.startswith("#"))
    pairs = {
        form.format(" ".join(words[:_OPENING_WORDS])): sentence
        for line in lines
        for sentence in sentences(line)
        if len(words := re.findall(r"\w+", sentence)) > _OPENING_WORDS
    }
    asked = shown.get(QUERY, "").splitlines()
    return {"questions": [{"question": q, "answer": a} for q, a in pairs.items() if q not in asked]}
