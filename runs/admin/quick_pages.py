"""The list of quick evaluations, the form for a new one, and each one's page."""

from typing import Any

from django.contrib import admin
from django.contrib.auth.decorators import permission_required
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _

from catalog.admin.benchmarks.uploads import posted
from catalog.admin.generation_forms import GenerationForm, generative_models
from catalog.generation.control import add_documents
from catalog.imports import ImportRefused
from catalog.models import Worker
from runs.admin.quick_actions import may_change, may_view
from runs.admin.quick_forms import AnswersForm, NewQuickForm, SendForm, SettingsForm
from runs.choices import RunError
from runs.models import QuickEvaluation
from runs.quick import control, metrics
from runs.quick.stages import standings, with_relations

LINES_PER_PAGE = 20


def _page(request: HttpRequest, template: str, title: str, **context: Any) -> HttpResponse:
    context |= admin.site.each_context(request) | {"title": title, "opts": QuickEvaluation._meta}
    return render(request, f"admin/runs/quickevaluation/{template}.html", context)


def _its_page(quick: QuickEvaluation) -> HttpResponse:
    return redirect("admin:runs_quickevaluation_change", quick.pk)


def _has_worker() -> bool:
    return Worker.objects.alive().filter(only_run_id=None).exists()


@may_view
def show_list(request: HttpRequest) -> HttpResponse:
    page = Paginator(with_relations(), LINES_PER_PAGE).get_page(request.GET.get("page"))
    lines = standings(list(page))
    is_going = any(line.is_going for line in lines)
    context = {"is_going": is_going, "lacks_worker": is_going and not _has_worker()}
    return _page(request, "list", _("Quick evaluation"), page=page, lines=lines, **context)


@permission_required("runs.add_quickevaluation", raise_exception=True)
def add(request: HttpRequest) -> HttpResponse:
    form = NewQuickForm(*posted(request))
    is_automatic = request.POST.get("source") == "automatic"
    # Its fields are out of sight for a manual set, so the browser must not insist on them.
    data, files = posted(request) if is_automatic else (None, None)
    writing = GenerationForm(data, files, prefix="writing", use_required_attribute=False)
    if not form.is_valid() or (is_automatic and not writing.is_valid()):
        context = {"form": form, "writing": writing, "models": generative_models()}
        return _page(request, "form", _("New quick evaluation"), **context)
    quick = form.fill(QuickEvaluation(created_by=request.user.get_username()))
    generation = writing.generation() if is_automatic else None
    control.create(quick, form.cleaned_data["language"], generation)
    if generation:
        add_documents(generation, writing.cleaned_data["documents"])
    return _its_page(quick)


@may_change
def change_settings(request: HttpRequest, quick_id: int) -> HttpResponse:
    quick = get_object_or_404(QuickEvaluation, pk=quick_id)
    if quick.run:
        return _its_page(quick)
    initial = {name: getattr(quick, name) for name in SettingsForm.base_fields}
    form = SettingsForm(*posted(request), initial=initial)
    if not form.is_valid():
        context = {"form": form, "original": quick, "models": generative_models()}
        return _page(request, "form", _("Settings"), **context)
    form.fill(quick).save(update_fields=list(form.fields))
    return _its_page(quick)


@may_view
def show(request: HttpRequest, quick_id: int) -> HttpResponse:
    quick = get_object_or_404(with_relations(), pk=quick_id)
    answers, sending, refusal = AnswersForm(), SendForm(), ""
    if request.method == "POST":
        if not request.user.has_perms(["runs.change_quickevaluation", "runs.add_run"]):
            raise PermissionDenied
        try:
            if "version" not in request.POST:
                if (answers := AnswersForm(request.POST, request.FILES)).is_valid():
                    data = answers.cleaned_data
                    control.upload(quick, data["file"], request.user, data["sheet"])
                    return _its_page(quick)
            elif (sending := SendForm(request.POST)).is_valid():
                control.send(quick, sending.cleaned_data["version"], request.user)
                return _its_page(quick)
        except (ImportRefused, RunError) as error:
            refusal = str(error)
            answers.offer_sheets(getattr(error, "sheets", []))
    [standing] = standings([quick])
    return _page(
        request,
        "page",
        quick.name,
        original=quick,
        line=standing,
        metric_labels=map(metrics.label, quick.metric_kinds),
        answers=answers,
        sending=sending,
        refusal=refusal,
        lacks_worker=standing.is_going and not _has_worker(),
    )
