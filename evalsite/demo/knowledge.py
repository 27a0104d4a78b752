"""The made-up bank's documents, and the assistant's word lists."""

import csv
import re
import tomllib
from importlib.resources import files
from typing import NamedTuple

_DATA = files(__package__) / "data"


class Document(NamedTuple):
    topic: str
    title: str
    text: str


def _documents(name: str) -> list[Document]:
    return [
        Document(**row) for row in csv.DictReader((_DATA / name).read_text("utf-8").split("\n"))
    ]


FAQ = _documents("faq.csv")
STAFF_NOTES = _documents("notes.csv")

_LEXICON = tomllib.loads((_DATA / "lexicon.toml").read_text("utf-8"))
_SIGNALS = {name: re.compile("|".join(found)) for name, found in _LEXICON["signals"].items()}


def signals(query: str) -> set[str]:
    return {name for name, pattern in _SIGNALS.items() if pattern.search(query)}


def with_synonyms(query: str) -> str:
    formal = [word for everyday, word in _LEXICON["synonyms"].items() if everyday in query]
    return " ".join([query, *formal])
