"""What django-q2 runs to find where a report's versions fail. No verdict waits for it."""

from itertools import permutations

from django.http import QueryDict

from catalog.background import report_progress
from catalog.models import Job
from reports.breakdowns.stored import Breakdowns, Subject
from reports.comparison import Comparison, chosen_comparison
from reports.frame import Frame
from reports.models import Breakdown, Report
from reports.scope import Scope
from reports.standing import Group


def _latest_frame(report_id: int) -> Frame | None:
    return Frame.latest(Report.objects.select_related("run", "latest").filter(pk=report_id).first())


def analyse(job: Job, report_id: int) -> None:
    # Every command imports this module, and few have a use for SciPy or aiohttp.
    from reports.clusters.making import make_clusters
    from reports.clusters.naming import name_clusters

    if not (frame := _latest_frame(report_id)):
        return
    for group, standings in frame.groups.items():
        scope = Scope(frame, group)
        make_clusters(job, scope)
        breakdowns = Breakdowns(scope)
        pairs = (Comparison(frame, a, b) for a, b in permutations(standings, 2))
        subjects: list[Subject] = [*standings, *(pair for pair in pairs if pair.cells.only_a)]
        for subject in subjects:
            breakdowns.fresh(subject)
    Breakdown.objects.filter(revision__report=report_id, revision__lt=frame.revision.pk).delete()
    report_progress(job, 1)
    name_clusters(frame.report)


def count_again(job: Job, report_id: int, area: str, module: str, *version_ids: int) -> None:
    """For one version, or for A and B."""
    if not (frame := _latest_frame(report_id)):
        return
    group = Group(area, module)
    subject: Subject | None
    if len(version_ids) == 1:
        subject = next(each for each in frame.groups[group] if each.version.pk in version_ids)
    else:
        subject = chosen_comparison(frame, group, QueryDict("a={}&b={}".format(*version_ids)))
    if subject:
        Breakdowns(Scope(frame, group)).fresh(subject)
