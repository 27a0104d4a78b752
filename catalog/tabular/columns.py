"""From the headers that people write to column names and their roles."""

import re
import unicodedata
from collections.abc import Collection, Sequence

from catalog import keys
from catalog.keys import Role
from catalog.tabular.errors import TableError
from catalog.translation import gettext as _

STANDARD_ROLES = {
    keys.ID: Role.ID,
    keys.QUERY: Role.INPUT,
    keys.RETRIEVED_CONTEXT: Role.INPUT,
    keys.RESPONSE: Role.OUTPUT,
    keys.EXPECTED_RESPONSE: Role.REFERENCE,
    keys.ACCEPTED_RESPONSES: Role.REFERENCE,
    keys.REFERENCE_CONTEXT: Role.REFERENCE,
    keys.HUMAN_LABEL: Role.METADATA,
}
ALIASES = {
    "question": keys.QUERY,
    "질문": keys.QUERY,
    "llm_answer": keys.RESPONSE,
    "답변": keys.RESPONSE,
    "ground_truth": keys.EXPECTED_RESPONSE,
    "정답": keys.EXPECTED_RESPONSE,
    "contexts": keys.RETRIEVED_CONTEXT,
    "retrieval_context": keys.RETRIEVED_CONTEXT,
    "retrieved_contexts": keys.RETRIEVED_CONTEXT,
    "reference_contexts": keys.REFERENCE_CONTEXT,
}
_INVISIBLE = "\ufeff\u200b\u2060"
_SEPARATORS = re.compile(rf"[\s_\-{_INVISIBLE}]+")


def fold(name: str) -> str:
    """The form in which names are compared: without case, spacing, underscores or hyphens."""
    return _SEPARATORS.sub("", unicodedata.normalize("NFKC", name).casefold()) or name.strip()


_KEYS = {fold(key): key for key in STANDARD_ROLES}
_KEYS_AND_ALIASES = _KEYS | {fold(alias): key for alias, key in ALIASES.items()}


def standard_key(header: str) -> str | None:
    return _KEYS_AND_ALIASES.get(fold(header)) if len(header) < 100 else None


def column_key(header: str) -> str:
    """The standard key that a header stands for, else the header, trimmed and in NFC."""
    return standard_key(header) or _tidy(header)


def name_columns(headers: Sequence[str], row: int) -> list[str]:
    """Name every column. An alias whose key is already taken keeps its own name."""
    _refuse_repeats(headers, row)
    taken = {_KEYS.get(fold(header)) for header in headers}
    columns = []
    for header in headers:
        name = column_key(header)
        if name in taken and fold(header) not in _KEYS:
            name = _tidy(header)
        taken.add(name)
        columns.append(name)
    return columns


def propose_roles(columns: Sequence[str], placeholders: Collection[str] = ()) -> dict[str, Role]:
    """Metadata, unless a column is a standard key or a placeholder names it."""
    named = {fold(form) for name in placeholders for form in (name, column_key(name))}
    roles = {
        column: STANDARD_ROLES.get(column, Role.INPUT if fold(column) in named else Role.METADATA)
        for column in columns
    }
    was_retrieved = keys.RESPONSE in roles and fold(keys.RETRIEVED_CONTEXT) not in named
    if keys.RETRIEVED_CONTEXT in roles and was_retrieved:
        roles[keys.RETRIEVED_CONTEXT] = Role.OUTPUT
    return roles


def _tidy(header: str) -> str:
    return unicodedata.normalize("NFC", header).strip().strip(_INVISIBLE).strip()


def _refuse_repeats(headers: Sequence[str], row: int) -> None:
    seen: dict[str, str] = {}
    for header in headers:
        if fold(header) in seen:
            raise TableError(
                _(
                    "The headers “%(first)s” and “%(second)s” in row %(row)s name the same "
                    "column; rename or remove one."
                )
                % {"first": seen[fold(header)], "second": header, "row": row}
            )
        seen[fold(header)] = header
