"""API tokens. Staff make their own, and a superuser anybody's."""

import logging
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import URLPattern, path, reverse
from django.utils import timezone
from django.utils.decorators import method_decorator
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST
from unfold.admin import ModelAdmin

from catalog.admin.criteria.pages import posted, refuse_taken_name
from catalog.models import ApiToken

logger = logging.getLogger(__name__)


def _owners(user: Any) -> QuerySet[User]:
    return User.objects.all() if user.is_superuser else User.objects.filter(pk=user.pk)


class TokenForm(forms.ModelForm[ApiToken]):
    class Meta:
        model = ApiToken
        fields = ["name", "owner"]
        help_texts = {
            "name": _("What will use it, such as the release pipeline."),
            "owner": _("The token can do all that its owner can."),
        }

    def __init__(self, user: Any, data: Any) -> None:
        super().__init__(data, initial={"owner": user.pk})
        owner: Any = self.fields["owner"]
        owner.queryset = _owners(user).filter(is_active=True).order_by("username")
        owner.empty_label = None

    def clean(self) -> None:
        # It also keeps a reload of the page from making a second token.
        refuse_taken_name(
            self, ApiToken.objects.unrevoked().filter(owner=self.cleaned_data.get("owner"))
        )


@admin.register(ApiToken)
class ApiTokenAdmin(ModelAdmin):
    def has_module_permission(self, request: HttpRequest) -> bool:
        return request.user.is_staff

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        """Asked when a user is deleted, whose tokens go too."""
        return request.user.is_superuser

    def get_queryset(self, request: HttpRequest) -> QuerySet[ApiToken]:
        return ApiToken.objects.filter(owner__in=_owners(request.user)).select_related("owner")

    def get_urls(self) -> list[URLPattern]:
        for_staff = self.admin_site.admin_view
        return [
            path("", for_staff(self.list_view), name="catalog_apitoken_changelist"),
            path("<int:pk>/revoke/", for_staff(self.revoke_view), name="catalog_apitoken_revoke"),
        ]

    def list_view(self, request: HttpRequest) -> HttpResponse:
        form, secret = TokenForm(request.user, posted(request)), ""
        if form.is_valid():
            owner, maker = form.cleaned_data["owner"], request.user.get_username()
            secret = ApiToken.objects.issue(owner, form.cleaned_data["name"], maker)
            logger.info("An API token for %s was made by %s", owner, maker)
            form = TokenForm(request.user, None)
        context = {
            "title": gettext("API tokens"),
            "opts": self.opts,
            "form": form,
            # Shown in this reply alone. A redirect would have to keep it somewhere.
            "secret": secret,
            "example_url": request.build_absolute_uri(reverse("api:runs")),
            "tokens": sorted(self.get_queryset(request), key=lambda each: bool(each.revoked_at)),
        }
        return render(
            request, "admin/api_tokens.html", self.admin_site.each_context(request) | context
        )

    @method_decorator(require_POST)
    def revoke_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        token = get_object_or_404(self.get_queryset(request), pk=pk)
        ApiToken.objects.unrevoked().filter(pk=pk).update(revoked_at=timezone.now())
        logger.info("API token %s was revoked by %s", pk, request.user)
        messages.success(request, gettext("“%(name)s” no longer works.") % {"name": token})
        return redirect("admin:catalog_apitoken_changelist")
