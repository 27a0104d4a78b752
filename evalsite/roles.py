"""The three roles, as groups whose permissions are set at every migration."""

from typing import Any

from django.contrib.auth.models import Group, Permission, User
from django.db.models import Q
from django.utils.translation import gettext_noop

REVIEWER = gettext_noop("Reviewer")
OPERATOR = gettext_noop("Operator")
PRICING_ADMINISTRATOR = gettext_noop("Pricing administrator")
STAFF_ROLES = {OPERATOR, PRICING_ADMINISTRATOR}

_READ = Q(codename__in=["view_report", "view_run"])
_REVIEW = Q(codename="review")
_PRICES = Q(codename="change_prices")
_SET_UP = Q(content_type__app_label__in=["catalog", "runs"])
PERMISSIONS = {
    REVIEWER: _READ | _REVIEW,
    OPERATOR: _READ | _REVIEW | (_SET_UP & ~_PRICES),
    PRICING_ADMINISTRATOR: _READ | _PRICES | (_SET_UP & Q(codename__startswith="view_")),
}


def create_roles(using: str, **_: Any) -> None:
    for name, permissions in PERMISSIONS.items():
        group, _created = Group.objects.using(using).get_or_create(name=name)
        group.permissions.set(Permission.objects.using(using).filter(permissions))


def give_roles(user: User, *roles: str) -> None:
    user.groups.set(Group.objects.filter(name__in=roles))
    user.is_staff = user.is_superuser or bool(STAFF_ROLES.intersection(roles))
    user.save(update_fields=["is_staff"])
