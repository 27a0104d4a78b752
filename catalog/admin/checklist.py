"""What is left to do before an application has a report on its own questions."""

from dataclasses import dataclass

from django.db.models import Exists, OuterRef, Prefetch, QuerySet, Subquery
from django.urls import reverse
from django.utils.translation import gettext as _

from catalog.models import Application, BenchmarkSet, Criteria, OutputFile, Task, Version
from catalog.readiness import version_problem


@dataclass(frozen=True)
class Step:
    title: str
    is_done: bool
    hint: str
    button: str
    link: str


@dataclass(frozen=True)
class Checklist:
    steps: list[Step]
    # The safety templates can be run as soon as there is a version.
    run_link: str

    @property
    def next(self) -> Step | None:
        return next((step for step in self.steps if not step.is_done), None)


def with_progress(applications: QuerySet[Application]) -> QuerySet[Application]:
    """Loads all that `checklist` reads, in three queries."""
    of_application = {"application": OuterRef("pk")}
    own_sets = BenchmarkSet.objects.exclude(origin=BenchmarkSet.Origin.TEMPLATE)
    own_sets = own_sets.filter(row_count__gt=0)
    own_tasks = Task.objects.filter(
        criteria__application=OuterRef("pk"), benchmark_set__in=own_sets, metrics__isnull=False
    )
    criteria = Criteria.objects.filter(**of_application).order_by("-is_default", "pk")
    files = Prefetch("versions__output_files", OutputFile.objects.filter(is_current=True))
    return applications.prefetch_related(files).annotate(
        own_set_id=Subquery(own_sets.filter(**of_application).order_by("-pk").values("pk")[:1]),
        criteria_id=Subquery(criteria.values("pk")[:1]),
        has_own_task=Exists(own_tasks),
        has_run=Exists(Application.objects.filter(pk=OuterRef("pk"), runs__isnull=False)),
    )


def checklist(application: Application) -> Checklist:
    """`application` comes from `with_progress`."""
    progress = vars(application)
    connect, criteria_id = _connect(application), progress["criteria_id"]
    add_criteria = _link("catalog_criteria_add", application=application.pk)
    run_link = _link("runs_run_launch", criteria=criteria_id) if criteria_id else add_criteria
    add_task = _link("catalog_task_add", criteria=criteria_id, benchmark_set=progress["own_set_id"])
    steps = [
        connect,
        Step(
            _("Upload your questions"),
            bool(progress["own_set_id"]),
            _("A CSV or Excel file with a question in each row and, if you have it, the answer."),
            _("Upload a benchmark set"),
            _link("catalog_benchmarkset_add", application=application.pk),
        ),
        Step(
            _("Choose how to score them"),
            progress["has_own_task"],
            _("A task pairs your benchmark set with metrics and their limits."),
            _("Add a task"),
            add_task if criteria_id else add_criteria,
        ),
        Step(
            _("Run an evaluation"),
            progress["has_run"],
            _("Its report says whether the version may be released."),
            _("Run evaluation"),
            run_link,
        ),
    ]
    return Checklist(steps, run_link if connect.is_done and criteria_id else "")


def _connect(application: Application) -> Step:
    title, versions = _("Connect a version"), list(application.versions.all())
    if not versions:
        hint = _("Enter its address and press Test, or upload answers that you already have.")
        link = _link("catalog_version_add", application=application.pk)
        return Step(title, False, hint, _("Add a version"), link)
    latest: Version = versions[-1]
    return Step(
        title,
        not all(map(version_problem, versions)),
        _("“%(name)s” cannot be run yet. %(problem)s")
        % {"name": latest.name, "problem": version_problem(latest)},
        _("Finish setting it up"),
        reverse("admin:catalog_version_change", args=[latest.pk]),
    )


def _link(url_name: str, **query: int | None) -> str:
    given = {name: value for name, value in query.items() if value}
    return reverse(f"admin:{url_name}", query=given)
