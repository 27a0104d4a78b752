"""Verdicts in plain words."""

from collections.abc import Iterator

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from reports.standing import GroupStanding, VersionStanding
from reports.verdict import Verdict
from runs.models import Run


def version_sentence(standing: VersionStanding) -> str:
    deciding = [each for each in standing.groups if each.verdict == standing.verdict]
    reasons = "; ".join(_all_shortfalls(deciding))
    words = {"version": standing.version.name, "reasons": reasons or _("nothing was scored")}
    if standing.verdict == Verdict.FAIL:
        return _("%(version)s fails: %(reasons)s.") % words
    if standing.verdict == Verdict.INCONCLUSIVE:
        return _("%(version)s is inconclusive: %(reasons)s.") % words
    return _("%(version)s passes: %(reasons)s.") % (words | {"reasons": _success(deciding)})


def group_reason(standing: GroupStanding) -> str:
    reasons = "; ".join(_shortfalls(standing)) or _success([standing])
    return f"{reasons[0].upper()}{reasons[1:]}."


def _success(groups: list[GroupStanding]) -> str:
    count = sum(len(each.passing) for each in groups)
    reason = ngettext(
        "%(count)s metric is within its limit",
        "%(count)s metrics are within their limits",
        count,
    ) % {"count": count}
    if count_left := sum(len(each.not_judged) for each in groups):
        return ngettext(
            "every judged metric is within its limit, and %(count)s was not judged",
            "every judged metric is within its limit, and %(count)s were not judged",
            count_left,
        ) % {"count": count_left}
    return reason


def _all_shortfalls(groups: list[GroupStanding]) -> Iterator[str]:
    """Several groups that fail are told of in one clause."""
    if len(groups) > 1 and all(each.failing for each in groups):
        yield _("%(count)s metrics miss their limit (%(groups)s)") % {
            "count": sum(len(each.failing) for each in groups),
            "groups": ", ".join(f"{each.group.label} {len(each.failing)}" for each in groups),
        }
    else:
        yield from (reason for each in groups for reason in _shortfalls(each))


def _shortfalls(standing: GroupStanding) -> Iterator[str]:
    group = {"group": standing.group.label}
    if count := sum(each.is_over_limit for each in standing.failing):
        yield ngettext(
            "%(count)s %(group)s metric is over its limit",
            "%(count)s %(group)s metrics are over their limit",
            count,
        ) % (group | {"count": count})
    if count := sum(not each.is_over_limit for each in standing.failing):
        yield ngettext(
            "%(count)s %(group)s metric is below its minimum value",
            "%(count)s %(group)s metrics are below their minimum value",
            count,
        ) % (group | {"count": count})
    if standing.verdict != Verdict.INCONCLUSIVE:
        return
    if not standing.passing:
        yield _("no %(group)s metric has a scored case") % group
    else:
        count = len(standing.with_too_many_errors)
        yield ngettext(
            "%(count)s %(group)s metric has too many errors",
            "%(count)s %(group)s metrics have too many errors",
            count,
        ) % (group | {"count": count})


def caveats(run: Run, is_partial: bool) -> list[str]:
    """What is said beside every verdict of the run."""
    notes = []
    if run.sample_size is not None:
        notes.append(
            ngettext(
                "Trial on %(count)s row a task", "Trial on %(count)s rows a task", run.sample_size
            )
            % {"count": run.sample_size}
        )
    if is_partial:
        notes.append(_("Covers part of the Criteria"))
    return notes
