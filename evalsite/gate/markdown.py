"""A run as a comment for a pull request."""

import re
from collections.abc import Iterator
from html import escape

from django.conf import settings
from django.urls import reverse
from django.utils.translation import gettext as _

from evalsite.gate.wording import metric_summary
from reports.chance import plain_chance_sentence
from reports.comparison import Comparison
from reports.frame import Frame
from reports.models import Report
from reports.result import Findings, findings_of, verdict_sentences
from reports.standing import standings
from reports.verdict import MetricVerdict, Verdict
from runs.models import Run

ICONS = {Verdict.PASS: "✅", Verdict.FAIL: "❌", Verdict.INCONCLUSIVE: "⚠️"}
# GitHub refuses a comment of over 65,536 characters.
MAX_LINES_OF_A_LIST = 30
_MARKUP = re.compile(r"[\\`*_\[\]|~$]")
# Mentions, references and bare links are found after escapes are read, so they are broken instead.
_LINK_START = re.compile(r"[@#!](?=\S)|:(?=//)|\bwww(?=\.)", re.I)


def plain(text: str) -> str:
    """For the middle of a line."""
    unlinked = _LINK_START.sub("\\g<0>\N{ZERO WIDTH SPACE}", " ".join(text.split()))
    return _MARKUP.sub(r"\\\g<0>", escape(unlinked, quote=False))


def markdown_comment(run: Run, reached_at: str = "") -> str:
    """`reached_at` is the site's address for the link, if EVALSITE_URL is not set."""
    found = findings_of(run.pk)
    blocks = [
        "### " + plain(f"{run.application_name} › {run.criteria_name}: {run.name}"),
        "\n".join(_verdicts(found)),
        plain(_("The run has paused: %(reason)s") % {"reason": found.run.pause_reason})
        if found.run.pause_reason
        else "",
        _section(_("Metrics that miss their limit"), list(_failing(found))),
        _section(_("Version comparison"), list(_comparisons(found))),
    ]
    if site_url := settings.SITE_URL or reached_at:
        link = site_url + reverse("reports:summary", args=[run.pk])
        blocks.append(f"[{_('Open the report')}]({link})")
    return "\n\n".join(filter(None, blocks)) + "\n"


def _verdicts(found: Findings) -> Iterator[str]:
    sentences = verdict_sentences(found.run)
    for each in standings(found.run, found.results):
        icon = ICONS[each.verdict if found.is_final else Verdict.INCONCLUSIVE]
        yield f"- {icon} {plain(sentences[each.version.name])}"


def _section(title: str, items: list[tuple[str, str]]) -> str:
    lines = [f"- **{plain(label)}**: {plain(text)}" for label, text in items[:MAX_LINES_OF_A_LIST]]
    if rest := len(items) - len(lines):
        lines.append("- " + _("The report has %(count)s more.") % {"count": rest})
    return "\n".join([f"#### {title}", "", *lines]) if lines else ""


def _failing(found: Findings) -> Iterator[tuple[str, str]]:
    for each in found.results if found.is_final else ():
        if each.verdict == MetricVerdict.FAIL:
            yield f"{each.version} › {each.task} › {each.metric}", metric_summary(each)


def _comparisons(found: Findings) -> Iterator[tuple[str, str]]:
    """Each group's first version against the others, in the report's own sentences."""
    report: Report | None = getattr(found.run, "report", None)
    if not (report and report.latest and (frame := Frame(report.latest)).is_current):
        return
    for group, (first, *others) in frame.groups.items():
        for other in others:
            sentence = plain_chance_sentence(Comparison(frame, first, other))
            yield f"{group.label}, {first.version} → {other.version}", sentence
