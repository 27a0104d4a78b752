"""Forms for uploading a file and for the choices in its preview."""

from pathlib import PurePath
from typing import Any
from urllib.parse import unquote

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from unfold import widgets

from catalog.admin.benchmarks.pages import KEY_LABELS, ROLE_LABELS
from catalog.imports.preview import Preview
from catalog.imports.uploads import AS_KEY, name_taken
from catalog.models import Application, BenchmarkSet, Upload, Version
from catalog.tabular import MAX_FILE_BYTES

ENCODINGS = {"utf-8": "UTF-8", "utf-16": "UTF-16", "cp949": "CP949", "cp1252": "cp1252"}
_LIMIT = {"limit": MAX_FILE_BYTES // 2**20}


class FileForm(forms.Form):
    file = forms.FileField(label=_("File"), max_length=255, allow_empty_file=True)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.too_large = gettext("The file is larger than the limit of %(limit)s MB.") % _LIMIT
        field = self.fields["file"]
        field.help_text = gettext("CSV, TSV, XLSX or JSON Lines, up to %(limit)s MB.") % _LIMIT
        field.widget.attrs |= {
            "class": "bs-file",
            "data-max-bytes": MAX_FILE_BYTES,
            "data-too-large": self.too_large,
        }

    def clean_file(self) -> UploadedFile | None:
        file = self.cleaned_data["file"]
        if file and file.size > MAX_FILE_BYTES:
            raise forms.ValidationError(self.too_large)
        return file


class NewSetForm(FileForm):
    application = forms.ModelChoiceField(
        Application.objects.all(), label=_("Application"), widget=widgets.UnfoldAdminSelectWidget
    )
    name = forms.CharField(
        label=_("Name"),
        max_length=255,
        required=False,
        help_text=_("Blank takes the file's name."),
        widget=widgets.UnfoldAdminTextInputWidget,
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.starts_empty = "empty" in self.data
        self.fields["file"].required = not self.starts_empty
        self.fields["name"].required = self.starts_empty

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if self.errors:
            return data
        taken = set(data["application"].benchmark_sets.values_list("name", flat=True))
        if data["name"] in taken:
            self.add_error("name", str(name_taken(data["name"])))
        elif not data["name"]:
            stem = PurePath(data["file"].name).stem[:240]
            names = (stem, *(f"{stem} ({number})" for number in range(2, len(taken) + 2)))
            data["name"] = next(name for name in names if name not in taken)
        return data


class OutputsForm(FileForm):
    benchmark_set = forms.ModelChoiceField(
        BenchmarkSet.objects.none(),
        label=_("Benchmark set"),
        widget=widgets.UnfoldAdminSelectWidget,
    )
    field_order = ["benchmark_set", "file"]

    def __init__(self, version: Version, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        sets = version.application.benchmark_sets.filter(row_count__gt=0)
        self.fields["benchmark_set"].queryset = sets  # type: ignore[attr-defined]


def _select() -> forms.Select:
    return widgets.UnfoldAdminSelectWidget({"data-refresh": ""})


class ChoicesForm(forms.Form):
    """How to read the file and what to do with it. A blank choice is left to the importer."""

    sheet = forms.CharField(label=_("Sheet"), max_length=255, required=False, strip=False)
    header_row = forms.IntegerField(
        label=_("Header row"),
        min_value=1,
        max_value=10**7,
        required=False,
        widget=widgets.UnfoldAdminIntegerFieldWidget({"data-refresh": ""}),
    )
    encoding = forms.ChoiceField(
        label=_("Encoding"), choices=ENCODINGS, required=False, widget=_select()
    )
    mode = forms.ChoiceField(
        choices={"append": _("Append to its rows"), "replace": _("Replace its rows")},
        required=False,
        widget=forms.RadioSelect({"data-refresh": ""}),
    )
    take_outputs = forms.BooleanField(
        label=_("Keep the output columns as an uploaded version"), required=False
    )
    version_name = forms.CharField(
        label=_("Version name"),
        max_length=200,
        required=False,
        widget=widgets.UnfoldAdminTextInputWidget({"list": "uploaded-versions"}),
    )

    def store(self, upload: Upload) -> bool:
        """Returns whether the file is now read in another way, which starts its roles afresh."""
        data = self.cleaned_data
        before = (upload.sheet, upload.header_row, upload.encoding)
        if upload.sheet != data["sheet"]:
            data["header_row"] = None
        upload.sheet, upload.header_row = data["sheet"], data["header_row"]
        upload.encoding = data["encoding"]
        reread = before != (upload.sheet, upload.header_row, upload.encoding)
        upload.roles = {} if reread else self._roles(upload.roles)
        upload.replace = data["mode"] == "replace" if data["mode"] else upload.replace
        if "version_name" in self.data:
            name = data["version_name"] or default_version_name(upload.file_name)
            upload.version_name = name if data["take_outputs"] else ""
        fields = ["sheet", "header_row", "encoding", "roles", "replace", "version_name"]
        upload.save(update_fields=fields)
        return reread

    def _roles(self, earlier: dict[str, str]) -> dict[str, str]:
        offered = {*ROLE_LABELS, *(AS_KEY + key for key in KEY_LABELS)}
        chosen = {
            name.removeprefix("role:"): role
            for name, role in self.data.items()
            if name.startswith("role:") and role in offered
        }
        return earlier | {unquote(name): role for name, role in chosen.items()}

    @classmethod
    def showing(cls, upload: Upload, found: Preview) -> "ChoicesForm":
        form = cls(
            initial={
                "sheet": upload.sheet,
                "header_row": upload.header_row,
                "encoding": upload.encoding,
                "mode": "replace" if upload.replace else "append",
                "take_outputs": bool(upload.version_name),
                "version_name": upload.version_name or default_version_name(upload.file_name),
            }
        )
        table, fields = found.table, form.fields
        encoding = table.encoding if table and not upload.encoding else None
        sheet = table.sheet if table and not upload.sheet else None
        fields["encoding"].widget.choices = [
            _automatic(encoding_name(encoding)),
            *ENCODINGS.items(),
        ]
        fields["sheet"].widget = _select()
        fields["sheet"].widget.choices = [_automatic(sheet), *((s, s) for s in found.sheets)]
        row = table.header_row if table and not upload.header_row else None
        fields["header_row"].widget.attrs["placeholder"] = _automatic(row)[1]
        return form


def _automatic(found: object) -> tuple[str, str]:
    return "", gettext("%(value)s (detected)") % {"value": found} if found else gettext("Automatic")


def encoding_name(codec: str | None) -> str:
    return next((name for key, name in ENCODINGS.items() if key in (codec or "")), "")


def default_version_name(file_name: str) -> str:
    return PurePath(file_name).stem[:200]
