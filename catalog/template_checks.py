"""Mistakes in a request's templates, caught before they are sent as they stand."""

import json
import re
from typing import NoReturn

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from catalog.clients.errors import CallError, excerpt
from catalog.clients.paths import nodes
from catalog.clients.template import compile_url

MAX_BODY_DEPTH = 50

_BROKEN_PLACEHOLDER = re.compile(
    r"""\{\{\s*\}\}                                 # no name
    |\{\{\s*+\w[^{}"]*+(?!\}\})\}?                  # not closed
    |(?<!\{)\{\s*+\w[\w ]*+\}\}                     # not opened
    |(?<!\{)\{\s*+(?:query|question|질문)\s*\}      # single braces""",
    re.VERBOSE,
)


def check_placeholders(text: str) -> None:
    if broken := _BROKEN_PLACEHOLDER.search(text):
        raise ValidationError(
            _("“%(text)s” is not a placeholder. Write a column's name like {{query}}."),
            params={"text": excerpt(broken[0], 40)},
        )


def check_url_template(url: str) -> None:
    try:
        compile_url(url)
    except CallError as error:
        raise ValidationError(str(error)) from None
    check_placeholders(url)


def check_body(text: str) -> None:
    too_deep = ValidationError(_("The body is nested too deeply."))
    try:
        body = json.loads(text, parse_constant=_refuse_constant)
    except json.JSONDecodeError as error:
        raise _explained(error) from None
    except RecursionError:
        raise too_deep from None
    for node in nodes(body):
        if len(node.steps) > MAX_BODY_DEPTH:
            raise too_deep
        for part in (node.value, *node.steps[-1:]):
            if isinstance(part, str):
                check_placeholders(part)


def _refuse_constant(name: str) -> NoReturn:
    raise ValidationError(_("JSON has no value called %(name)s."), params={"name": name})


def _explained(error: json.JSONDecodeError) -> ValidationError:
    if "{{" in error.doc[max(error.pos - 1, 0) : error.pos + 2]:
        message = _(
            'Line %(line)s: put the placeholder in quotes, like "{{query}}". A cell that holds a'
            " list is still sent as a list."
        )
    else:
        message = _(
            "This is not JSON from line %(line)s, column %(column)s. Use straight double quotes,"
            " a comma between items, and none after the last."
        )
    return ValidationError(message, params={"line": error.lineno, "column": error.colno})
