"""The options of a metric: how they are declared, and how a bad one is reported."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError
from pydantic_core import ErrorDetails

from catalog.translation import gettext as _
from catalog.translation import gettext_noop

MULTILINE: dict[str, Any] = {"multiline": True}

# Browsers send a text area's lines with CRLF, which must not count as an edit.
Text = Annotated[str, AfterValidator(lambda text: text.replace("\r\n", "\n").strip())]

_PROBLEMS = {
    "extra_forbidden": gettext_noop("There is no option “%(name)s”."),
    "missing": gettext_noop("“%(name)s” is required."),
    "string_type": gettext_noop("“%(name)s” must be text."),
    "list_type": gettext_noop("“%(name)s” must be a list."),
    "int_type": gettext_noop("“%(name)s” must be a whole number."),
    "int_parsing": gettext_noop("“%(name)s” must be a whole number."),
    "int_from_float": gettext_noop("“%(name)s” must be a whole number."),
    "float_type": gettext_noop("“%(name)s” must be a number."),
    "float_parsing": gettext_noop("“%(name)s” must be a number."),
    "literal_error": gettext_noop("“%(name)s” must be one of %(expected)s."),
    "greater_than_equal": gettext_noop("“%(name)s” must be at least %(ge)s."),
    "less_than_equal": gettext_noop("“%(name)s” must be at most %(le)s."),
}


class OptionsError(Exception):
    def __init__(self, field: str, message: str) -> None:
        super().__init__(message)
        self.field = field


class Options(BaseModel):
    model_config = ConfigDict(
        extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True, defer_build=True
    )


def option(title: str, description: str, default: Any = ..., **rules: Any) -> Any:
    return Field(default, title=title, description=description, **rules)


def not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError(_("This cannot be blank."))
    return text


RequiredText = Annotated[Text, AfterValidator(not_blank)]
TextList = Annotated[
    list[str], AfterValidator(lambda texts: [text.strip() for text in texts if text.strip()])
]


def parse_options(model: type[Options], options: Mapping[str, Any]) -> Options:
    try:
        return model.model_validate(options)
    except ValidationError as error:
        # A misspelt key also leaves the right one missing, and the misspelling is the cause.
        first = min(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
        raise OptionsError(str(first["loc"][0]) if first["loc"] else "", _explain(first)) from None


def _explain(problem: ErrorDetails) -> str:
    name = ".".join(str(step + 1) if isinstance(step, int) else step for step in problem["loc"])
    context = problem.get("ctx", {})
    if problem["type"] == "value_error":
        return _("“%(name)s”: %(problem)s") % {"name": name, "problem": context["error"]}
    message = _PROBLEMS.get(problem["type"], gettext_noop("“%(name)s” is not valid."))
    return _(message) % {"name": name, **context}
