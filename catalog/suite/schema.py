"""The keys of a suite file. Ranges are the catalog models' own, and are checked on loading."""

import json
import unicodedata
from datetime import date, time
from decimal import Decimal
from typing import Annotated, Any, Literal

from django.utils.translation import gettext as _
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    PrivateAttr,
    StrictBool,
    StrictInt,
)

from catalog.metrics.options import not_blank
from catalog.text import storable_json

SUITE_FILE = "suite.toml"


def _json_scalar(value: Decimal | date | time) -> float | str:
    return float(value) if isinstance(value, Decimal) else value.isoformat()


def as_json(value: Any) -> Any:
    """TOML's decimals and dates as JSON has them."""
    return json.loads(json.dumps(value, default=_json_scalar))


def _json_value(value: Any) -> Any:
    """A table, or JSON text, which can also hold the null that TOML lacks."""
    try:
        parsed = json.loads(value) if isinstance(value, str) else as_json(value)
        json.dumps(parsed, allow_nan=False)
    except (ValueError, RecursionError) as error:
        raise ValueError(_("This is not valid JSON: %(cause)s") % {"cause": error}) from None
    return storable_json(parsed)


def _json_text(value: Any) -> str:
    if value == "":
        return value
    parsed = _json_value(value)
    return value if isinstance(value, str) else json.dumps(parsed, ensure_ascii=False, indent=2)


def tidy_name(name: str) -> str:
    return unicodedata.normalize("NFC", not_blank(name)).strip()


def _distinct_names(table: Any) -> Any:
    if isinstance(table, dict):
        refuse_repeats(list(map(tidy_name, table)))
    return table


def refuse_repeats(names: list[str]) -> None:
    seen = set()
    for name in names:
        if name in seen:
            raise ValueError(_("The name “%(name)s” is used twice.") % {"name": name})
        seen.add(name)


def _named_once(entries: list[Any]) -> list[Any]:
    refuse_repeats([entry.title for entry in entries])
    return entries


Name = Annotated[str, AfterValidator(tidy_name)]
Parameters = Annotated[dict[str, Any], BeforeValidator(_json_value)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)


class PriceSpec(Section):
    input: Decimal | None = None
    output: Decimal | None = None
    cached: Decimal | None = None


class TokensSpec(Section):
    input: str | None = None
    output: str | None = None
    cached: str | None = None


class EndpointSpec(Section):
    model: str = ""
    parameters: Parameters = {}
    api_key_env: str = ""
    concurrency: StrictInt | None = None
    rate_limit: StrictInt | None = None
    timeout: Decimal | None = None
    price: PriceSpec | None = None


class ModelSpec(EndpointSpec):
    base_url: str = ""
    model: str
    kind: Literal["generative", "decision", "embedding", "local"] | None = None
    json_mode: Literal["auto", "json_schema", "json_object"] = "auto"
    rule_based: StrictBool = False


class VersionSpec(EndpointSpec):
    module: Name | None = None
    url: str = ""
    base_url: str = ""
    method: Annotated[str, AfterValidator(str.upper)] = "POST"
    headers: dict[Name, str] = {}
    headers_env: dict[Name, str] = {}
    body: Annotated[str, BeforeValidator(_json_text)] = ""
    stream: StrictBool = False
    outputs: dict[Name, str] = {}
    tokens: TokensSpec | None = None
    system_prompt: str = ""
    message_template: str = "{{query}}"
    file: str | None = None
    files: dict[Name, str] | None = None

    @property
    def kind(self) -> str:
        if self.file is not None or self.files is not None:
            return "uploaded"
        return "chat" if "model" in self.model_fields_set else "http"


class MetricSpec(Section):
    """Any further key is one of the kind's options."""

    model_config = ConfigDict(extra="allow")

    kind: str
    name: Name | None = None
    model: Name | None = None
    mapping: dict[str, Name] = {}
    pass_score: Decimal | None = None
    max_failure_rate: Decimal | None = None
    min_value: Decimal | None = None

    @property
    def title(self) -> str:
        return self.name or self.kind

    @property
    def options(self) -> dict[str, Any]:
        return as_json(self.model_extra)


class BenchmarkSpec(Section):
    file: str
    name: Name | None = None
    description: str | None = None
    origin: Literal["uploaded", "template", "generated"] | None = None


def _file_alone(value: Any) -> Any:
    return {"file": value} if isinstance(value, str) else value


class TaskSpec(Section):
    name: Name
    description: str = ""
    area: Literal["general", "policy", "safety", "module"] = "general"
    sub_group: Name | None = None
    module: Name | None = None
    benchmark: Annotated[BenchmarkSpec, BeforeValidator(_file_alone)]
    roles: dict[Name, Literal["input", "reference", "metadata"]] = {}
    metrics: Annotated[list[MetricSpec], AfterValidator(_named_once)] = []

    @property
    def title(self) -> str:
        return self.name


class Suite(Section):
    application: Name
    criteria: Name
    type: Literal["chatbot", "rag", "agent", "classifier"] | None = None
    domain: str | None = None
    language: Literal["ko", "en"] | None = None
    max_error_rate: Decimal | None = None
    models: Annotated[dict[Name, ModelSpec], BeforeValidator(_distinct_names)] = {}
    versions: Annotated[dict[Name, VersionSpec], BeforeValidator(_distinct_names)] = {}
    tasks: Annotated[list[TaskSpec], AfterValidator(_named_once)] = []

    # What messages call the file.
    _file_name: str = PrivateAttr(SUITE_FILE)
