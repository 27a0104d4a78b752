"""A run as JUnit XML: a suite for each version, and a test for each of its metrics."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from evalsite.gate.wording import metric_summary
from reports.models import MetricResult
from reports.result import findings_of, verdict_sentences
from reports.standing import GroupStanding, VersionStanding, standings
from reports.verdict import MetricVerdict, Verdict
from runs.models import Run

# XML 1.0 cannot hold these, not even escaped.
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_COUNTED = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}


def junit_xml(run: Run) -> bytes:
    found, sentences = findings_of(run.pk), verdict_sentences(run)
    root = Element("testsuites", name=f"{run.application_name} › {run.criteria_name}: {run.name}")
    for standing in standings(found.run, found.results):
        suite = SubElement(root, "testsuite", name=standing.version.name)
        is_decided = found.is_final and standing.verdict != Verdict.INCONCLUSIVE
        suite.extend(list(_tests(standing, sentences[standing.version.name], is_decided)))
        SubElement(suite, "system-out").text = sentences[standing.version.name]
    for parent in (root, *root):
        for attribute, tag in _COUNTED.items():
            parent.set(attribute, str(len(parent.findall(f".//{tag}"))))
    indent(root)
    text = _NOT_XML.sub("\ufffd", tostring(root, encoding="unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'.encode()


def _tests(standing: VersionStanding, sentence: str, is_decided: bool) -> Iterator[Element]:
    version = standing.version.name
    if not standing.results:
        # An empty suite would show as green.
        yield _test(version, "verdict", "error", sentence)
    for group in standing.groups:
        for result in group.results:
            name, summary = f"{result.task.name} › {result.metric.name}", metric_summary(result)
            if is_decided:
                yield _test(version, name, _outcome(result, group), summary)
            else:
                yield _test(version, name, "error", f"{sentence} {summary}")


def _outcome(result: MetricResult, group: GroupStanding) -> str:
    if result.verdict == MetricVerdict.FAIL:
        return "failure"
    if any(each is result for each in group.with_too_many_errors):
        return "error"
    return "skipped" if result.verdict == MetricVerdict.NOT_JUDGED else ""


def _test(version: str, name: str, outcome: str, message: str) -> Element:
    test = Element("testcase", classname=version, name=name, time="0")
    if outcome:
        SubElement(test, outcome, message=message).text = message
    else:
        SubElement(test, "system-out").text = message
    return test
