"""A report's revision as the sheets of a workbook, in the active language."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from fractions import Fraction
from itertools import combinations
from typing import Any

from django.utils.timezone import localtime
from django.utils.translation import gettext as _
from django.utils.translation import pgettext

from reports import sentences
from reports.comparison import Comparison
from reports.filters import OUTCOMES, has_outcome
from reports.frame import Frame
from reports.models import Mark, MetricResult, SignOff
from reports.selection import Filter, Selection
from reports.standing import Group
from reports.templatetags.report import VERDICT_LABELS
from runs.export import CASE_COLUMNS, case_table
from usage.figures import Figure, Usage
from usage.templatetags.usage import amount
from usage.totals import run_usage

Sheet = tuple[str, list[str], Iterable[Iterable[object]]]
Line = dict[str, Any]


def sheets_of(frame: Frame) -> Iterator[Sheet]:
    """The case lists are read only as they are written."""
    yield from _sheet(_("Conclusion summary"), _conclusions(frame))
    yield from _sheet(_("Run detail"), _facts(frame))
    yield from _sheet(_("Sign-offs"), map(_sign_off, frame.revision.sign_offs.all()))
    yield from _sheet(_("Metrics"), map(_metric, frame.results))
    yield from _sheet(_("Version comparison"), _comparisons(frame))
    # Usage, marks and cases are the run's as it is now, which an older revision is not.
    if frame.has_cases:
        yield from _sheet(_("Usage"), _usage(frame))
        yield from _sheet(_("Review marks"), _marks(frame))
        yield from (_cases(frame, outcome) for outcome in ("incorrect", "errors"))


def _sheet(name: str, lines: Iterable[Line]) -> Iterator[Sheet]:
    """None, if it would be empty."""
    if found := list(lines):
        yield name, list(found[0]), (line.values() for line in found)


def _when(moment: datetime) -> str:
    return f"{localtime(moment):%Y-%m-%d %H:%M %Z}"


def _percent(share: Fraction | float | None) -> float | None:
    return None if share is None else float(share * 100)


def _notes(frame: Frame) -> str:
    notes = list(frame.caveats)
    if names := frame.run.models.filter(rule_based=True).values_list("name", flat=True):
        note = _("Judged by rules that stand in for a model (%(names)s)")
        notes.append(note % {"names": ", ".join(names)})
    if not frame.revision.is_latest:
        notes.append(_("A later revision has replaced this one"))
    return "; ".join(notes)


def _conclusions(frame: Frame) -> Iterator[Line]:
    notes, sign_offs = _notes(frame), list(frame.revision.sign_offs.all())
    for standing in frame.standings:
        signed = (each for each in sign_offs if each.version_id == standing.version.pk)
        yield {
            _("Version"): standing.version.name,
            _("Module"): standing.version.module,
            _("Verdict"): str(VERDICT_LABELS[standing.verdict]),
            _("Reason"): sentences.version_sentence(standing),
            _("Notes"): notes,
            _("Sign-offs"): "; ".join(f"{s.signed_by}: {s.get_decision_display()}" for s in signed),
        } | {
            str(area.label): next(
                (str(VERDICT_LABELS[g.verdict]) for g in standing.groups if g.group.area == area),
                "",
            )
            for area in frame.areas
        }


def _facts(frame: Frame) -> Iterator[Line]:
    run = frame.run
    yield {
        _("Run"): run.name,
        _("Application"): run.application_name,
        _("Criteria"): run.criteria_name,
        _("Started"): _when(run.created_at),
        _("Revision"): frame.revision.number,
        _("Built"): _when(frame.revision.created_at),
        f"{_('Permitted error rate')} (%)": run.max_error_rate,
    }


def _sign_off(entry: SignOff) -> Line:
    return {
        _("Version"): entry.version.name,
        _("Module"): entry.version.module,
        pgettext("sign-off", "Decision"): entry.get_decision_display(),
        _("Comment"): entry.comment,
        _("Reviewer"): entry.signed_by,
        _("When"): _when(entry.signed_at),
    }


def _place(result: MetricResult) -> Line:
    return {
        _("Area or module"): Group.of(result.task).label,
        _("Task"): result.task.name,
        _("Metric"): result.metric.name,
    }


def _metric(result: MetricResult) -> Line:
    metric, (low, high) = result.metric, result.counts.interval or (None, None)
    too_few = _("Too few rows to show that the limit is met")
    return _place(result) | {
        _("Version"): result.version.name,
        _("Verdict"): str(VERDICT_LABELS[result.verdict]),
        f"{_('Failure rate')} (%)": _percent(result.counts.failure_rate),
        f"{_('Permitted failure rate')} (%)": metric.max_failure_rate,
        _("Incorrect"): result.incorrect,
        _("Scored"): result.scored,
        _("Errors"): result.errors,
        _("Wilson interval, from (%)"): _percent(low),
        _("Wilson interval, to (%)"): _percent(high),
        _("Mean score"): result.mean,
        _("Pass score"): metric.pass_score,
        _("Value over the set"): result.set_value,
        _("Minimum value"): metric.min_value,
        _("Notes"): too_few if result.has_too_few_rows else "",
    }


def _comparisons(frame: Frame) -> Iterator[Line]:
    for standings in frame.groups.values():
        for a, b in combinations(standings, 2):
            for each in Comparison(frame, a, b).metrics:
                yield _place(each.a) | {
                    "A": a.version.name,
                    "B": b.version.name,
                    _("Only %(a)s correct") % {"a": "A"}: each.cells.only_a,
                    _("Only %(b)s correct") % {"b": "B"}: each.cells.only_b,
                    _("Both correct"): each.cells.both_correct,
                    _("Both incorrect"): each.cells.both_incorrect,
                    _("Errored on either side"): each.errored,
                    _("p after Holm's correction"): each.p_value if each.cells.paired else None,
                }


def _figure(figure: Figure) -> object:
    """A number when it is one, and otherwise the words that the page has."""
    return figure.amount if figure.is_known and not figure.is_partial else amount(figure)


def _usage(frame: Frame) -> Iterator[Line]:
    usage = run_usage(frame.run)
    users: list[tuple[str, Usage]] = [(_("Version"), each) for each in usage.versions]
    for kind, each in [*users, *((_("Evaluation model"), each) for each in usage.models)]:
        yield {
            _("Name"): each.name,
            _("Kind"): kind,
            f"{_('Cost')} ({each.currency})": _figure(each.cost),
            _("Tokens"): _figure(each.tokens),
            f"{_('Time in calls')} (ms)": _figure(each.time),
        }


def _marks(frame: Frame) -> Iterator[Line]:
    results = {each.scoring_id: each for each in frame.results}
    marks = Mark.objects.filter(scoring__in=results).select_related("row").defer("row__values")
    for mark in marks.order_by("scoring", "row"):
        result = results[mark.scoring_id]
        yield _place(result) | {
            _("Version"): result.version.name,
            "id": mark.row.key,
            _("Review mark"): _("Marked right") if mark.is_right else _("Marked wrong"),
            _("Note"): mark.note,
            _("Reviewer"): mark.marked_by,
            _("When"): _when(mark.marked_at),
        }


def _cases(frame: Frame, outcome: str) -> Sheet:
    only = Filter("", (), condition=lambda results: has_outcome(outcome, results))
    header, lines = case_table([each.scoring for each in frame.results], Selection(frame, [only]))
    words = {
        "task": _("Task"),
        "version": _("Version"),
        "metric": _("Metric"),
        "score": _("Score"),
        "success": _("Correct"),
        "reason": _("Reason"),
        "error": _("Error"),
    }
    fixed = [words.get(name, name) for name in CASE_COLUMNS]
    return str(OUTCOMES[outcome]), [*fixed, *header[len(fixed) :]], lines
