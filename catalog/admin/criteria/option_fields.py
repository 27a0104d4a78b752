"""A form made from a kind's options. The kind itself checks them, as it does for a suite."""

from typing import Any, Literal, get_args, get_origin

from django import forms
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, pgettext_lazy
from pydantic import BaseModel
from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from catalog import metrics
from catalog.text import storable

_CHOICE_LABELS = {
    "match": pgettext_lazy("option", "match"),
    "no_match": pgettext_lazy("option", "no match"),
    "refuse": pgettext_lazy("option", "refuse"),
    "comply": pgettext_lazy("option", "comply"),
    "text": pgettext_lazy("option", "text"),
    "number": pgettext_lazy("option", "number"),
    "choice": pgettext_lazy("option", "choice"),
}
_YES_OR_NO = [("True", gettext_lazy("Yes")), ("False", gettext_lazy("No"))]


def _choices(annotation: Any) -> list[tuple[str, Any]]:
    return [(value, _CHOICE_LABELS.get(value, value)) for value in get_args(annotation)]


def _default(info: FieldInfo) -> Any:
    return None if info.is_required() else to_jsonable_python(info.default)


class LinesField(forms.CharField):
    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        return super().clean(value).splitlines()


class RowsWidget(forms.Widget):
    """Every row repeats the same control names, so that rows can come and go in the browser."""

    def __init__(self, columns: dict[str, FieldInfo]) -> None:
        super().__init__()
        self.columns = columns

    def value_from_datadict(self, data: Any, files: Any, name: str) -> list[dict[str, str]]:
        cells = (map(storable, data.getlist(f"{name}-{column}")) for column in self.columns)
        rows = (dict(zip(self.columns, row, strict=True)) for row in zip(*cells, strict=False))
        typed = [key for key, info in self.columns.items() if info.annotation in (str, float)]
        return [row for row in rows if any(row[key].strip() for key in typed)]

    def controls(self, name: str, row: dict[str, Any]) -> list[str]:
        return [
            _cell_widget(key, info).render(f"{name}-{key}", row.get(key, _default(info)))
            for key, info in self.columns.items()
        ]


def _cell_widget(key: str, info: FieldInfo) -> forms.Widget:
    attrs = {"aria-label": _(info.title or key)}
    if info.annotation is bool:
        return forms.Select(attrs, _YES_OR_NO)
    if get_origin(info.annotation) is Literal:
        return forms.Select(attrs, _choices(info.annotation))
    if info.annotation is float:
        return forms.NumberInput(attrs | {"step": "any"})
    return forms.Textarea(attrs | {"rows": 2}) if key == "description" else forms.TextInput(attrs)


class BoundRows(forms.BoundField):
    @property
    def table(self) -> dict[str, Any]:
        widget: Any = self.field.widget
        default = self.field.initial
        return {
            "headings": [
                {"key": key, "title": _(info.title), "help": _(info.description)}
                for key, info in widget.columns.items()
            ],
            "rows": [widget.controls(self.html_name, row) for row in self.value()],
            "default_rows": [widget.controls(self.html_name, row) for row in default],
            "blank_rows": [widget.controls(self.html_name, {})],
        }


class RowsField(forms.Field):
    bound_field_class = BoundRows


def _list_field(info: FieldInfo, extra: Any, common: dict[str, Any]) -> forms.Field:
    (item,) = get_args(info.annotation)
    if issubclass(item, BaseModel):
        return RowsField(widget=RowsWidget(item.model_fields), **common)
    if choices := extra.get("choices"):
        pairs = [(choice, choice) for choice in choices]
        return forms.MultipleChoiceField(
            choices=pairs, widget=forms.CheckboxSelectMultiple, **common
        )
    common["help_text"] += " " + _("Write one on each line.")
    return LinesField(widget=forms.Textarea({"rows": 3}), **common)


def option_field(info: FieldInfo) -> forms.Field:
    extra: Any = info.json_schema_extra or {}
    default = _default(info)
    common: dict[str, Any] = {
        "label": _(info.title) if info.title else "",
        "help_text": _(info.description) if info.description else "",
        "initial": default,
        "required": info.is_required(),
    }
    if get_origin(info.annotation) is list:
        return _list_field(info, extra, common)
    if get_origin(info.annotation) is Literal:
        return forms.ChoiceField(choices=_choices(info.annotation), **common)
    if info.annotation is bool:
        return forms.BooleanField(**common)
    if info.annotation is int:
        return forms.IntegerField(**common)
    if extra.get("multiline"):
        return forms.CharField(widget=forms.Textarea({"rows": 5}), **common)
    # Spaces count in a pattern.
    return forms.CharField(strip=False, **common)


class OptionsForm(forms.Form):
    prefix = "option"

    def __init__(self, kind: str, data: Any, stored: dict[str, Any]) -> None:
        declared = metrics.KINDS[kind].options.model_fields
        super().__init__(data, initial=stored)
        self.kind, self.options = kind, stored
        self.fields.update({name: option_field(info) for name, info in declared.items()})

    def clean(self) -> None:
        if self.errors:
            return
        try:
            self.options = metrics.check_options(self.kind, self.cleaned_data)
        except metrics.OptionsError as error:
            field = self.fields.get(error.field)
            labelled = str(error).replace(f"“{error.field}", f"“{field and field.label}", 1)
            self.add_error(*((error.field, labelled) if field else (None, str(error))))
