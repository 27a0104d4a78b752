"""Validation against a user's JSON schema that neither hangs nor fetches anything.

jsonschema has no time limit, and runs patterns through `re`, which cannot be interrupted.
So each keyword watches a deadline, and those that use patterns are replaced.
"""

import json
import time
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from typing import Any

from jsonschema import Draft202012Validator, SchemaError, ValidationError, validators
from jsonschema.exceptions import best_match
from referencing import Registry
from referencing.exceptions import Unresolvable
from referencing.jsonschema import specification_with

from catalog.metrics.patterns import TIME_LIMIT_SECONDS, check_pattern, matches
from catalog.metrics.scorers import ScoreError
from catalog.translation import gettext as _

Errors = Iterator[ValidationError]
Keyword = Callable[[Any, Any, Any, Any], Errors]

_STANDARD = Draft202012Validator.VALIDATORS
_deadline: ContextVar[float] = ContextVar("deadline")


def _seconds_left() -> float:
    seconds = _deadline.get() - time.thread_time()
    if seconds <= 0:
        raise TimeoutError
    return seconds


def _matches(pattern: str, text: str) -> bool:
    return matches(pattern, text, seconds=_seconds_left())


def _pattern(_validator: Any, pattern: str, instance: Any, _schema: Any) -> Errors:
    if isinstance(instance, str) and not _matches(pattern, instance):
        yield ValidationError(f"{instance!r} does not match {pattern!r}")


def _pattern_properties(validator: Any, patterns: Any, instance: Any, _schema: Any) -> Errors:
    for key in instance if isinstance(instance, dict) else ():
        for pattern, subschema in patterns.items():
            if _matches(pattern, key):
                yield from validator.descend(instance[key], subschema, path=key)


def _additional_properties(validator: Any, allowed: Any, instance: Any, schema: Any) -> Errors:
    if isinstance(instance, dict):
        patterns = schema.get("patternProperties", ())
        matched = {key for key in instance if any(_matches(each, key) for each in patterns)}
        known = {"properties": matched.union(schema.get("properties", ()))}
        yield from _STANDARD["additionalProperties"](validator, allowed, instance, known)


def _whole_if_possible(literal: str) -> float:
    number = float(literal)
    return int(number) if number.is_integer() else number


def _unique_items(validator: Any, unique: bool, instance: Any, schema: Any) -> Errors:
    # jsonschema sorts strings, but compares every pair of objects.
    if isinstance(instance, list):
        items = json.loads(json.dumps(instance), parse_float=_whole_if_possible)
        texts = [json.dumps(item, sort_keys=True, ensure_ascii=False) for item in items]
        yield from _STANDARD["uniqueItems"](validator, unique, texts, schema)


_REPLACED: dict[str, Keyword] = {
    "pattern": _pattern,
    "patternProperties": _pattern_properties,
    "additionalProperties": _additional_properties,
    "uniqueItems": _unique_items,
}


def _timed(keyword: Keyword) -> Keyword:
    def check(*arguments: Any) -> Errors:
        _seconds_left()
        return keyword(*arguments)

    return check


def _subschemas(root: Any, draft: Any) -> Iterator[dict[str, Any]]:
    """Every schema that validation can reach, by nesting or by reference."""
    specification = specification_with(draft.META_SCHEMA["$schema"])
    draft.check_schema(root, format_checker=None)
    pending = [(root, Registry().resolver_with_root(specification.create_resource(root)))]
    seen = set()
    while pending:
        schema, resolver = pending.pop()
        if not isinstance(schema, dict) or id(schema) in seen:
            continue
        seen.add(id(schema))
        yield schema
        for child in specification.subresources_of(schema):
            if isinstance(child, dict):
                resource = specification.create_resource(child)
                pending.append((child, resolver.in_subresource(resource)))
        for keyword in schema.keys() & {"$ref", "$dynamicRef"}:
            target = resolver.lookup(str(schema[keyword]))
            draft.check_schema(target.contents, format_checker=None)
            pending.append((target.contents, target.resolver))


def _make_safe(root: Any, draft: Any) -> None:
    used: set[str] = set()
    for schema in _subschemas(root, draft):
        # Wherever it meets "$schema", jsonschema goes back to its own keywords.
        schema.pop("$schema", None)
        used.update(schema)
        for pattern in [schema.get("pattern", ""), *schema.get("patternProperties", ())]:
            check_pattern(pattern)
    if {"unevaluatedProperties", "patternProperties"} <= used:
        raise ValueError(
            _("Use additionalProperties with patternProperties, not unevaluatedProperties.")
        )


def _draft_of(schema: Any) -> Any:
    named = isinstance(schema, dict) and isinstance(schema.get("$schema"), str)
    draft = validators.validator_for(schema if named else {}, default=Draft202012Validator)
    if draft is validators.Draft3Validator:
        raise ValueError(_("The schema must be of draft 4 or later."))
    return draft


class SchemaCheck:
    """Raises ValueError, with a message for the user, when the text is not a usable schema."""

    def __init__(self, text: str) -> None:
        try:
            schema = json.loads(text)
            draft = _draft_of(schema)
            _make_safe(schema, draft)
        except (json.JSONDecodeError, RecursionError, SchemaError) as error:
            problem = getattr(error, "message", error)
            raise ValueError(
                _("The schema is not valid: %(problem)s.") % {"problem": problem}
            ) from None
        except Unresolvable as error:
            raise ValueError(
                _("The reference “%(ref)s” must point to a part of this schema.")
                % {"ref": error.ref}
            ) from None
        keywords = {
            name: _timed(_REPLACED.get(name, own)) for name, own in draft.VALIDATORS.items()
        }
        self._validator = validators.extend(draft, keywords)(schema, registry=Registry())

    def problem(self, instance: Any) -> ValidationError | None:
        _deadline.set(time.thread_time() + TIME_LIMIT_SECONDS)
        try:
            first = next(self._validator.iter_errors(instance), None)
        except (TimeoutError, RecursionError):
            raise ScoreError(
                _("Checking this response against the schema took too long. Simplify the schema.")
            ) from None
        return best_match([first] if first else [])
