"""Generating a benchmark set from documents, and watching it grow."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _

from catalog.admin.benchmarks.pages import page
from catalog.admin.benchmarks.uploads import application_choice, posted
from catalog.admin.generation_forms import DocumentsForm, GeneratedSetForm, generative_models
from catalog.admin.requests import require
from catalog.generation import control
from catalog.generation.errors import GenerationError
from catalog.models import Generation


def generate_set(request: HttpRequest) -> HttpResponse:
    require(request, "add_benchmarkset")
    applications, initial = application_choice(request)
    form = GeneratedSetForm(*posted(request), initial=initial)
    if not form.is_valid():
        context = {"form": form, "applications": applications, "models": generative_models()}
        return page(request, "generation/add", _("Generate from documents"), **context)
    generation, data = form.generation(), form.cleaned_data
    control.create(generation, data["application"], data["name"])
    control.add_documents(generation, data["documents"])
    return redirect("admin:catalog_generation", generation.benchmark_set_id)


def show_generation(request: HttpRequest, set_id: int) -> HttpResponse:
    require(request, "change_benchmarkset" if request.method == "POST" else "view_benchmarkset")
    generation = get_object_or_404(Generation, benchmark_set=set_id)
    form = DocumentsForm(*posted(request))
    if request.method == "POST":
        try:
            if "stop" in request.POST:
                control.stop(generation)
            elif "resume" in request.POST:
                control.resume(generation)
            elif not form.is_valid():
                raise GenerationError(" ".join(map(str, form.errors["documents"])))
            else:
                control.add_documents(generation, form.cleaned_data["documents"])
        except GenerationError as error:
            messages.error(request, str(error))
        return redirect(request.path)
    context = {"original": generation.benchmark_set, "generation": generation, "form": form}
    return page(request, "generation/status", _("Generation"), **context)
