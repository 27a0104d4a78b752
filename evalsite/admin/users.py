"""Users, for superusers only. Their rights come from the three roles and nothing else."""

from typing import Any

from axes.utils import reset as lift_lockout
from django import forms
from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.forms import AdminPasswordChangeForm, UserCreationForm
from django.contrib.auth.models import User
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from unfold.admin import ModelAdmin
from unfold.widgets import UnfoldAdminCheckboxSelectMultipleWidget, UnfoldAdminPasswordWidget

from evalsite import roles

ROLE_CHOICES = [
    (roles.REVIEWER, _("Reviewer: reads reports, marks cases and signs off")),
    (roles.OPERATOR, _("Operator: also edits the catalog and controls runs")),
    (roles.PRICING_ADMINISTRATOR, _("Pricing administrator: changes prices and token paths")),
]


class RolesForm(forms.ModelForm):
    roles = forms.MultipleChoiceField(
        label=_("Roles"),
        choices=ROLE_CHOICES,
        required=False,
        widget=UnfoldAdminCheckboxSelectMultipleWidget,
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        held = self.instance.groups.values_list("name", flat=True) if self.instance.pk else None
        self.initial["roles"] = [roles.REVIEWER] if held is None else list(held)
        if field := self.fields.get("is_superuser"):
            field.label, field.help_text = (
                _("Superuser"),
                _("May do everything, and manages users."),
            )


def _style_passwords(form: forms.BaseForm) -> None:
    for field in form.fields.values():
        if isinstance(field.widget, forms.PasswordInput):
            field.widget = UnfoldAdminPasswordWidget({"autocomplete": "new-password"})


class NewUserForm(RolesForm, UserCreationForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        _style_passwords(self)


class ResetPasswordForm(AdminPasswordChangeForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        _style_passwords(self)

    def save(self, commit: bool = True) -> Any:
        lift_lockout(username=self.user.get_username())
        return super().save(commit)


admin.site.unregister(User)


@admin.register(User)
class UserAdmin(auth_admin.UserAdmin, ModelAdmin):
    form = RolesForm
    add_form = NewUserForm
    add_form_template = None
    change_password_form = ResetPasswordForm
    actions = None
    list_display = ["username", "first_name", "last_name", "role_names", "is_active", "last_login"]
    list_filter = ["is_active"]
    add_fieldsets = [
        (None, {"fields": ["username", "password1", "password2", "roles", "is_superuser"]})
    ]
    fieldsets = [
        (None, {"fields": ["username", "first_name", "last_name", "password_link"]}),
        (_("Access"), {"fields": ["roles", "is_superuser", "is_active"]}),
    ]

    def has_module_permission(self, request: HttpRequest) -> bool:
        return request.user.is_superuser

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.is_superuser

    has_add_permission = has_change_permission = has_view_permission

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.is_superuser and obj != request.user

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Django would also list the user's roles, by the name of a table that it made itself."""
        _listed, counts, lacking, protected = super().get_deleted_objects(objs, request)
        counts.pop(str(User.groups.through._meta.verbose_name_plural), None)
        return list(objs), counts, lacking, protected

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        # Superusers cannot lock themselves out, so the site always keeps one.
        return ["password_link", *(["is_superuser", "is_active"] if obj == request.user else [])]

    def get_queryset(self, request: HttpRequest) -> Any:
        return super().get_queryset(request).prefetch_related("groups")

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        super().save_related(request, form, formsets, change)
        roles.give_roles(form.instance, *form.cleaned_data["roles"])

    def response_add(self, request: HttpRequest, obj: User, post_url_continue: Any = None) -> Any:
        # Django goes on to a second page for the rights, which this form has already asked for.
        return ModelAdmin.response_add(self, request, obj, post_url_continue)

    @admin.display(description=_("Roles"))
    def role_names(self, user: User) -> str:
        names = [gettext(group.name) for group in user.groups.all()]
        return ", ".join([gettext("Superuser"), *names] if user.is_superuser else names) or "—"

    @admin.display(description=_("Password"))
    def password_link(self, user: User) -> str:
        link = reverse("admin:auth_user_password_change", args=[user.pk])
        return format_html('<a class="es-link" href="{}">{}</a>', link, _("Set a new password"))
