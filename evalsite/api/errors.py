"""The one shape of every error."""

import logging
from collections.abc import Iterable
from typing import Any

from django.core.exceptions import (
    BadRequest,
    PermissionDenied,
    RequestDataTooBig,
    SuspiciousOperation,
)
from django.http import Http404, HttpRequest, JsonResponse
from django.http.multipartparser import MultiPartParserError
from django.utils.translation import gettext_lazy as _
from ninja import Schema
from ninja.errors import AuthenticationError, HttpError, ValidationError

from catalog.imports import ImportRefused
from catalog.suite import SuiteError
from catalog.text import storable
from runs.choices import RunError

KINDS = {
    400: ("unreadable", _("The request's body cannot be read.")),
    401: ("unauthenticated", _("Send a valid API token in the header Authorization: Bearer.")),
    403: ("forbidden", _("Your role does not allow this.")),
    404: ("not_found", _("There is no such address, id or name.")),
    405: ("method_not_allowed", _("This address does not take that method.")),
    409: ("conflict", ""),
    413: ("too_large", _("The request is larger than the limit.")),
    422: ("invalid", _("Some values are not valid.")),
    500: ("server_error", _("An unexpected error occurred. The site's log has the details.")),
}
MAX_FIELDS = 20
# So that Korean can be read in a terminal or a pipeline's log.
UNESCAPED = {"ensure_ascii": False}
_STATUSES = {
    AuthenticationError: 401,
    PermissionDenied: 403,
    Http404: 404,
    RequestDataTooBig: 413,
    (BadRequest, MultiPartParserError, SuspiciousOperation): 400,
}
logger = logging.getLogger(__name__)


class FieldProblem(Schema):
    name: str
    message: str


class Problem(Schema):
    code: str
    message: str
    fields: list[FieldProblem]


class ErrorReply(Schema):
    error: Problem


def error_response(status: int, message: str = "", fields: Iterable[Any] = ()) -> JsonResponse:
    code, usual = KINDS[status]
    problem = {"code": code, "message": storable(message) or usual, "fields": list(fields)}
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else {}
    return JsonResponse(
        {"error": problem}, status=status, headers=headers, json_dumps_params=UNESCAPED
    )


def respond_to(request: HttpRequest, error: Any) -> JsonResponse:
    for kinds, status in _STATUSES.items():
        if isinstance(error, kinds):  # type: ignore[arg-type]
            return error_response(status)
    if isinstance(error, ValidationError):
        return error_response(422, fields=map(_field_problem, error.errors[:MAX_FIELDS]))
    if isinstance(error, HttpError):
        # Ninja's own 400 is for a body that it could not parse.
        if error.status_code == 400:
            return error_response(413 if isinstance(error.__cause__, RequestDataTooBig) else 400)
        return error_response(error.status_code, str(error))
    if isinstance(error, RunError | ImportRefused | SuiteError):
        return error_response(409 if isinstance(error, RunError) else 422, str(error))
    logger.error("%s %s failed", request.method, request.path, exc_info=error)
    return error_response(500)


def _field_problem(problem: dict[str, Any]) -> dict[str, str]:
    place, *steps = problem["loc"]
    # A JSON body's first step is the name of the view's argument.
    name = ".".join(map(str, steps[1:] if place == "body" else steps))
    return {"name": storable(name) or place, "message": storable(problem["msg"])}
