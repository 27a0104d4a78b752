"""From a TOML file to a `Suite`, or to a message that names the wrong key."""

import tomllib
from decimal import Decimal
from pathlib import Path
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from catalog.suite.errors import SuiteError, at
from catalog.suite.schema import Suite
from catalog.tabular.errors import MEGABYTE
from catalog.text import storable_json

MAX_SUITE_BYTES = 2 * MEGABYTE

_NUMBER = gettext_noop("“%(name)s” must be a number.")
_TABLE = gettext_noop("“%(name)s” must be a table.")
_PROBLEMS = {
    "extra_forbidden": gettext_noop("“%(name)s” is not a key that a suite can have."),
    "missing": gettext_noop("“%(name)s” is required."),
    "string_type": gettext_noop("“%(name)s” must be text."),
    "list_type": gettext_noop("“%(name)s” must be a list."),
    "int_type": gettext_noop("“%(name)s” must be a whole number."),
    "bool_type": gettext_noop("“%(name)s” must be true or false."),
    "literal_error": gettext_noop("“%(name)s” must be one of %(expected)s."),
    "value_error": gettext_noop("“%(name)s”: %(problem)s"),
    **dict.fromkeys(("decimal_type", "decimal_parsing", "finite_number"), _NUMBER),
    **dict.fromkeys(("dict_type", "model_type"), _TABLE),
}


def read_suite(path: Path) -> Suite:
    with at(path.name):
        try:
            suite = Suite.model_validate(_read_toml(path))
        except ValidationError as error:
            # A misspelt key also leaves the right one missing, and the misspelling is the cause.
            first = min(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
            raise SuiteError(_explain(first)) from None
    suite._file_name = path.name
    return suite


def _read_toml(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_SUITE_BYTES + 1)
        if len(content) > MAX_SUITE_BYTES:
            message = _("The file is larger than the limit of %(limit)s MB.")
            raise SuiteError(message % {"limit": MAX_SUITE_BYTES // MEGABYTE})
        return storable_json(tomllib.loads(content.decode("utf-8-sig"), parse_float=Decimal))
    except OSError as error:
        message = _("The file cannot be opened: %(reason)s.")
        raise SuiteError(message % {"reason": error.strerror}) from None
    except UnicodeDecodeError:
        raise SuiteError(_("A suite file must be saved as UTF-8.")) from None
    except (ValueError, ArithmeticError, RecursionError) as error:
        raise SuiteError(_("This is not valid TOML: %(cause)s") % {"cause": error}) from None


def _explain(problem: ErrorDetails) -> str:
    steps = (f"[{step + 1}]" if isinstance(step, int) else f".{step}" for step in problem["loc"])
    context = problem.get("ctx", {})
    message = _PROBLEMS.get(problem["type"], gettext_noop("“%(name)s” is not valid."))
    return _(message) % {"name": "".join(steps)[1:], "problem": context.get("error"), **context}
