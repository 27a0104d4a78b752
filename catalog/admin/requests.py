"""Reading a request to one of the admin's own views."""

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest


def require(request: HttpRequest, *codenames: str) -> None:
    if not request.user.has_perms(f"catalog.{codename}" for codename in codenames):
        raise PermissionDenied


def number(text: str | None) -> int:
    """An id from a URL or a form, or one that nothing has."""
    return int(text) if text and text.isdecimal() and len(text) < 19 else 0
