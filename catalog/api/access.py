"""Who is calling, and whether they may. It is settled before a request's content is read."""

from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest
from django.utils.translation import gettext as _
from ninja.errors import HttpError
from ninja.security import HttpBearer
from ninja.utils import check_csrf

from catalog.models import ApiToken


class Token(HttpBearer):
    """A bearer token, or else the login of a browser, as on the reference page."""

    def __init__(self, *permissions: str, staff: bool = False) -> None:
        self.permissions, self.staff = permissions, staff
        super().__init__()

    def authenticate(self, request: HttpRequest, token: str) -> Any:
        return ApiToken.objects.owner_of(token.strip())

    def __call__(self, request: HttpRequest) -> Any:
        # A token that does not work is never made good by a cookie.
        has_token = request.headers.get(self.header, "").lower().startswith(self.openapi_scheme)
        if not (user := super().__call__(request) if has_token else _logged_in(request)):
            return None
        request.user = user
        if (self.staff and not user.is_staff) or not user.has_perms(self.permissions):
            raise PermissionDenied
        return user


def _logged_in(request: HttpRequest) -> Any:
    if not request.user.is_authenticated:
        return None
    if check_csrf(request):
        raise HttpError(403, _("A request that changes something needs an API token."))
    return request.user


def staff_with(*codenames: str, app: str = "catalog") -> Token:
    """What the admin asks for."""
    return Token(*(f"{app}.{codename}" for codename in codenames), staff=True)
