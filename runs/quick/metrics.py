"""The metrics on offer, and whether a file or a version gives what they read."""

from collections.abc import Collection, Iterator

from django.utils.translation import gettext as _

from catalog import keys
from catalog.mapping import resolve
from catalog.metrics import KINDS, build

DEFAULT_KINDS = ["groundedness", "context_relevancy"]
OFFERED_KINDS = [
    *DEFAULT_KINDS,
    *("answer_relevancy", "answer_accuracy", "similarity", "context_recall", "completeness"),
]
# What the template calls the standard keys.
HEADERS = {keys.RESPONSE: "llm_answer", keys.RETRIEVED_CONTEXT: "contexts"}


def label(kind: str) -> str:
    return _(KINDS[kind].label)


def headers_read_by(kind: str) -> list[str]:
    return [HEADERS.get(key, key) for key in build(kind, {}).inputs]


def lacks(
    kinds: Collection[str], columns: Collection[str], output_keys: Collection[str]
) -> Iterator[tuple[str, str]]:
    """Each metric's label with a key that it cannot find."""
    for kind in kinds:
        for key in resolve(build(kind, {}), {}, columns, output_keys).missing:
            yield label(kind), key
