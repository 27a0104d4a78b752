"""The forms of versions and evaluation models. Secrets go in, and never come back out."""

from typing import Any, ClassVar

from django import forms
from django.core.exceptions import ValidationError
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminPasswordWidget, UnfoldBooleanWidget

from catalog import keys, secrets
from catalog.admin.pair_fields import HeadersField, OutputsField, Pair, ParametersField
from catalog.models import EvaluationModel, Module, Version
from catalog.models.endpoints import validate_url, without_credentials
from catalog.models.pricing import PRICE_FIELDS, TOKEN_PATH_FIELDS
from catalog.template_checks import check_body, check_placeholders, check_url_template

KEY_FIELDS = ("api_key", "remove_api_key")
LIMIT_FIELDS = ("concurrency", "rate_limit", "timeout")
DEFAULT_BODY = '{\n  "query": "{{query}}"\n}'
STORED_HINT = _("Saved. Leave it blank to keep it.")


class EndpointForm(forms.ModelForm):
    # The kinds that have each field. Fields that are not listed belong to all of them.
    KINDS_OF: ClassVar[dict[str, tuple[str, ...]]]

    api_key = forms.CharField(
        label=_("API key"),
        required=False,
        widget=UnfoldAdminPasswordWidget({"autocomplete": "new-password"}),
        help_text=_("Stored encrypted and never shown again. Blank if the server needs none."),
    )
    remove_api_key = forms.BooleanField(
        label=_("Remove the saved key"), required=False, widget=UnfoldBooleanWidget
    )
    parameters = ParametersField(
        label=_("Parameters"), help_text=_("Only the parameters that you list are sent.")
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.data = self.data.copy()  # type: ignore[attr-defined]
        self.stored_kind = self.instance.kind
        self.stored: dict[str, str] = {}
        self.is_unreadable = False
        if token := self.instance.encrypted_secrets:
            try:
                self.stored = secrets.decrypt(token)
            except secrets.SecretError:
                self.is_unreadable = True
        self.has_api_key = bool(token) and self.has("api_key", self.stored_kind)
        if self.has_api_key:
            self.fields["api_key"].widget.attrs["placeholder"] = STORED_HINT
        if self.data.get("api_key"):
            self.fields["api_key"].help_text = _("Enter the secret again: pages never show it.")

    def has(self, field: str, kind: str) -> bool:
        return kind in self.KINDS_OF.get(field, (kind,))

    def clean_url(self) -> str:
        url = self.cleaned_data["url"]
        try:
            if url:
                validate_url(url)
        except ValidationError:
            self.data["url"] = without_credentials(url)  # type: ignore[index]
            raise
        return url

    def clean(self) -> dict[str, Any]:
        super().clean()
        kind = self.cleaned_data.get("kind", "")
        for name in self.fields:
            if kind and not self.has(name, kind):
                self._leave_out(name)
        if kind and "url" in self.cleaned_data:
            self._store_secrets(kind, self.cleaned_data["url"])
        return self.cleaned_data

    def _leave_out(self, name: str) -> None:
        """A hidden field can neither hold up the form nor leave anything behind."""
        self.errors.pop(name, None)
        self.cleaned_data.pop(name, None)
        if name in (*PRICE_FIELDS, *TOKEN_PATH_FIELDS):
            self.cleaned_data[name] = getattr(self.instance, name)
        elif name not in KEY_FIELDS:
            self.cleaned_data[name] = self.instance._meta.get_field(name).get_default()

    def wanted_secrets(self, kind: str) -> tuple[str, dict[str, str]]:
        """The field that holds this kind's secrets, and each one's value: blank to keep it."""
        typed = self.cleaned_data.get("api_key", "")
        is_kept = self.has_api_key and not self.cleaned_data.get("remove_api_key")
        is_wanted = self.has("api_key", kind) and (typed or is_kept)
        return "api_key", {secrets.API_KEY: typed} if is_wanted else {}

    def _store_secrets(self, kind: str, url: str) -> None:
        field, wanted = self.wanted_secrets(kind)
        is_untouched = not any(wanted.values()) and not self.cleaned_data.get("remove_api_key")
        if self.is_unreadable and is_untouched and url:
            return  # The right encryption key may yet be put back.
        is_same_host = secrets.origin(url) == self.instance.secrets_origin
        stored = {name.lower(): value for name, value in self.stored.items()}
        values = {name: value or stored.get(name.lower(), "") for name, value in wanted.items()}
        if wanted and not url:
            self.add_error("url", _("Enter the address that the secret is for."))
        elif missing := [name for name, value in values.items() if not value]:
            self.add_error(field, _("Enter the value of “%(name)s”.") % {"name": missing[0]})
        elif not is_same_host and not all(wanted.values()):
            message = _("The saved secret is for %(saved)s. Enter it again to send it to %(host)s.")
            hosts = {"saved": self.instance.secrets_origin, "host": secrets.origin(url)}
            self.add_error(field, message % hosts)
        elif values != self.stored or not is_same_host or self.is_unreadable:
            self.instance.url = url
            self.instance.set_secrets(values)


class ModuleSelect(forms.Select):
    template_name = "unfold/widgets/select.html"

    def create_option(self, name: str, value: Any, *args: Any, **kwargs: Any) -> dict[str, Any]:
        option = super().create_option(name, value, *args, **kwargs)
        if value:
            option["attrs"]["data-application"] = value.instance.application_id
        return option


class VersionForm(EndpointForm):
    KINDS_OF = {
        **dict.fromkeys(("method", "headers", "body", "stream"), ("http",)),
        **dict.fromkeys(("model", "system_prompt", "message_template"), ("chat",)),
        **dict.fromkeys(("parameters", *KEY_FIELDS), ("chat",)),
        **dict.fromkeys(("url", "outputs", *LIMIT_FIELDS), ("http", "chat")),
        **dict.fromkeys((*PRICE_FIELDS, *TOKEN_PATH_FIELDS), ("http", "chat")),
    }

    headers = HeadersField(
        label=_("Headers"), help_text=_("Secret values are stored encrypted and never shown again.")
    )
    outputs = OutputsField(
        label=_("Output paths"),
        help_text=_(
            "Press Test and click the reply, or type a path such as data.answer or docs[*].text."
            " A chat model's answer needs no path."
        ),
    )

    class Meta:
        help_texts = {
            "body": _(
                "{{query}} is replaced by each row's question."
                " Name any other input column in the same way."
            ),
            "stream": _("Ask for server-sent events. A reply labelled as such is read anyway."),
            "message_template": _("The user's message. {{query}} is replaced by the question."),
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._offer_modules()
        self.fields["body"].validators.append(check_body)
        for name in ("system_prompt", "message_template"):
            self.fields[name].validators.append(check_placeholders)
        for name, rows in {"body": 5, "system_prompt": 4, "message_template": 2}.items():
            self.fields[name].widget.attrs |= {"rows": rows, "spellcheck": "false"}
        stored = self.stored if self.stored_kind == Version.Kind.HTTP else {}
        self.fields["headers"].widget.stored = set(map(str.lower, stored))
        plain = self.instance.headers
        self.initial["headers"] = [
            *(Pair(name, value, secrets.is_secret_header(name)) for name, value in plain.items()),
            *(Pair(name, secret=True) for name in stored),
        ]
        self.initial["outputs"] = self.instance.outputs or {keys.RESPONSE: ""}
        if not self.instance.pk:
            self.initial["body"] = DEFAULT_BODY

    def _offer_modules(self) -> None:
        module: Any = self.fields["module"]
        module.empty_label, module.help_text = _("The whole application"), ""
        module.widget = ModuleSelect(self.fields["application"].widget.attrs)
        module.queryset = Module.objects.all()
        # Its runs and uploaded outputs belong to its application's benchmark sets.
        self.fields["application"].disabled = bool(self.instance.pk)

    def clean_url(self) -> str:
        if url := super().clean_url():
            check_url_template(url)
        return url

    def clean(self) -> dict[str, Any]:
        cleaned = super().clean()
        if "headers" in cleaned:
            cleaned["headers"] = {
                row.name: row.value for row in cleaned["headers"] if not row.secret
            }
        for name in cleaned.keys() & {"body", "system_prompt", "message_template"}:
            # Browsers send CRLF, which would reach the model and count as a change.
            cleaned[name] = cleaned[name].replace("\r\n", "\n")
        if cleaned.get("kind") == Version.Kind.CHAT and cleaned.get("message_template") == "":
            self.add_error("message_template", _("Enter the message, such as {{query}}."))
        return cleaned

    def wanted_secrets(self, kind: str) -> tuple[str, dict[str, str]]:
        if kind != Version.Kind.HTTP:
            return super().wanted_secrets(kind)
        rows = self.cleaned_data.get("headers", [])
        return "headers", {row.name: row.value for row in rows if row.secret}


class EvaluationModelForm(EndpointForm):
    KINDS_OF = {
        "json_mode": ("generative",),
        "rule_based": ("generative", "decision", "embedding"),
        **dict.fromkeys(
            ("url", "parameters", *KEY_FIELDS, *LIMIT_FIELDS, *PRICE_FIELDS),
            ("generative", "decision", "embedding"),
        ),
    }

    class Meta:
        labels = {"url": _("Base URL")}
        help_texts = {
            "kind": _(
                "A generative model judges and writes questions. A decision model, such as a guard"
                " model, returns only a label. An embedding model compares and clusters texts."
            ),
            "model": _(
                "As the server names it: on Azure, the deployment. For a local model, its folder."
            ),
            "json_mode": _("Automatic tries a JSON schema first, and then plain JSON."),
        }

    def clean(self) -> dict[str, Any]:
        cleaned = super().clean()
        if cleaned.get("url") == "" and cleaned.get("kind") != EvaluationModel.Kind.LOCAL:
            self.add_error("url", _("Enter the server's base URL."))
        return cleaned
