"""Whether the response is JSON of the right shape."""

import json
import warnings
from typing import Annotated, Any

import orjson
from pydantic import AfterValidator, BeforeValidator

from catalog.keys import RESPONSE
from catalog.metrics.judges.replies import unfenced
from catalog.metrics.kinds import Family, Kind, Setup
from catalog.metrics.options import MULTILINE, Options, Text, option
from catalog.metrics.scorers import RuleScorer, Score, Values
from catalog.metrics.values import given, nfc
from catalog.translation import gettext as _
from catalog.translation import gettext_noop


def _table_as_json(schema: Any) -> Any:
    """A suite file may give the schema as a table."""
    if isinstance(schema, dict):
        return json.dumps(schema, ensure_ascii=False, indent=2, default=str)
    return schema


def _schema_check(schema: str) -> Any:
    from catalog.metrics.schema_check import SchemaCheck

    return SchemaCheck(nfc(schema) or "{}")


def _usable(schema: str) -> str:
    _schema_check(schema)
    return schema


SchemaText = Annotated[Text, BeforeValidator(_table_as_json), AfterValidator(_usable)]

# Users expect the key `schema`, which is also a deprecated method of pydantic's.
with warnings.catch_warnings(action="ignore", category=UserWarning):

    class JsonOptions(Options):
        schema: SchemaText = option(  # type: ignore[assignment]
            gettext_noop("JSON schema"),
            gettext_noop("Leave it blank to accept any valid JSON. Formats are not checked."),
            "",
            json_schema_extra=MULTILINE,
        )
        allow_code_block: bool = option(
            gettext_noop("Allow a code block"),
            gettext_noop("Accept JSON that is wrapped in a Markdown code block."),
            False,
        )


def _json_schema(options: JsonOptions, _setup: Setup) -> RuleScorer:
    check = _schema_check(options.schema)

    def score(values: Values) -> Score:
        value = given(values, RESPONSE)
        if value is None or isinstance(value, str):
            text = nfc(value or "")
            try:
                value = orjson.loads(unfenced(text) if options.allow_code_block else text)
            except orjson.JSONDecodeError as error:
                return Score(0, _("The response is not JSON: %(problem)s.") % {"problem": error})
        if problem := check.problem(value):
            # The library's message starts with the value, however long, and ends with the rule.
            details = {"path": problem.json_path, "problem": problem.message[-200:]}
            return Score(0, _("%(path)s does not fit the schema: %(problem)s.") % details)
        return Score(1)

    return RuleScorer(score, (RESPONSE,))


KINDS = (
    Kind(
        "json_schema",
        Family.RULE,
        gettext_noop("JSON schema"),
        gettext_noop("1 when the response is valid JSON that fits the schema."),
        JsonOptions,
        _json_schema,
    ),
)
