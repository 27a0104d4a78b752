"""Forms for choosing documents and what a model is to write from them."""

from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.db.models import QuerySet
from django.utils.translation import get_language, gettext
from django.utils.translation import gettext_lazy as _
from unfold import widgets

from catalog.generation.documents import MAX_DOCUMENT_BYTES, MAX_DOCUMENTS, problem_with
from catalog.imports.uploads import name_taken
from catalog.models import Application, EvaluationModel, Generation
from catalog.models.generation import MAX_QUESTIONS
from catalog.recommended import default_judge
from catalog.tabular.errors import MEGABYTE


class SeveralFiles(forms.FileInput):
    allow_multiple_selected = True


class DocumentsField(forms.FileField):
    def __init__(self) -> None:
        widget = SeveralFiles({"class": "bs-file", "data-max-bytes": MAX_DOCUMENT_BYTES})
        super().__init__(label=_("Documents"), max_length=255, allow_empty_file=True, widget=widget)

    def get_bound_field(self, form: forms.BaseForm, field_name: str) -> forms.BoundField:
        limits = {"count": MAX_DOCUMENTS, "limit": MAX_DOCUMENT_BYTES // MEGABYTE}
        self.help_text = (
            gettext(
                "txt, md, PDF, docx, or a table of passages as CSV or XLSX. Up to %(count)s files "
                "of %(limit)s MB each."
            )
            % limits
        )
        too_large = gettext("The file is larger than the limit of %(limit)s MB.")
        self.widget.attrs["data-too-large"] = too_large % limits
        return super().get_bound_field(form, field_name)

    def clean(self, data: Any, initial: Any = None) -> list[UploadedFile]:
        files = [forms.FileField.clean(self, file) for file in data or [None]]
        if len(files) > MAX_DOCUMENTS:
            message = gettext("Choose at most %(count)s documents.")
            raise forms.ValidationError(message % {"count": MAX_DOCUMENTS})
        found = ((file.name, problem_with(file.name, file.size)) for file in files)
        if problems := [f"{name}: {problem}" for name, problem in found if problem]:
            raise forms.ValidationError(problems)
        return files


def generative_models() -> QuerySet[EvaluationModel]:
    return EvaluationModel.objects.filter(kind=EvaluationModel.Kind.GENERATIVE)


def generative_model_field(label: Any) -> forms.ModelChoiceField:
    return forms.ModelChoiceField(
        generative_models(),
        label=label,
        initial=default_judge,
        empty_label=None,
        widget=widgets.UnfoldAdminSelectWidget,
    )


def language_field(label: Any, help_text: Any = "") -> forms.ChoiceField:
    return forms.ChoiceField(
        label=label,
        choices=Application.Language.choices,
        help_text=help_text,
        initial=get_language,
        widget=widgets.UnfoldAdminSelectWidget,
    )


class DocumentsForm(forms.Form):
    documents = DocumentsField()


class GenerationForm(DocumentsForm):
    model = generative_model_field(_("Model that writes the questions"))
    language = language_field(_("Language of the questions"), _("The documents may be in another."))
    wanted = forms.IntegerField(
        label=_("Number of questions"),
        min_value=1,
        max_value=MAX_QUESTIONS,
        initial=50,
        widget=widgets.UnfoldAdminIntegerFieldWidget,
    )
    style = forms.ChoiceField(
        label=_("Style of the questions"),
        choices=Generation.Style.choices,
        widget=widgets.UnfoldAdminSelectWidget,
    )

    def generation(self) -> Generation:
        chosen = ("model", "language", "wanted", "style")
        return Generation(**{name: self.cleaned_data[name] for name in chosen})


class GeneratedSetForm(GenerationForm):
    application = forms.ModelChoiceField(
        Application.objects.all(), label=_("Application"), widget=widgets.UnfoldAdminSelectWidget
    )
    name = forms.CharField(
        label=_("Name"), max_length=255, widget=widgets.UnfoldAdminTextInputWidget
    )
    field_order = ["application", "name"]

    def clean(self) -> None:
        application, name = map(self.cleaned_data.get, ("application", "name"))
        if application and name and application.benchmark_sets.filter(name=name).exists():
            self.add_error("name", str(name_taken(name)))
