"""Reviewing as the pages do it."""

from runs.models import Scoring
from tests import factories
from tests.reports.scenes import answers, finish


def labelled_run(pattern, labels):
    """One uploaded version, whose outputs have a `human_label` column."""
    criteria = factories.criteria()
    task = factories.task(criteria, factories.questions(len(pattern)), "exact_match")
    outputs = [
        answer and {"response": answer, "human_label": label}
        for answer, label in zip(answers(pattern), labels, strict=True)
    ]
    factories.uploaded_version(task, "v1", outputs)
    return finish(criteria)


def scoring_of(run):
    return Scoring.objects.filter(fetch__run=run).first()


def mark(client, run, key, choice, note=""):
    scoring = scoring_of(run)
    row = scoring.fetch.task.rows().get(key=str(key))
    return client.post(f"/marks/{scoring.pk}/{row.pk}/", {"mark": choice, "note": note})


def metric_page(client, run):
    return client.get(f"/reports/{run.pk}/metrics/{scoring_of(run).metric_id}/")


def sign(client, run, decision="approved", comment="", revision=1, version=None):
    fields = {"decision": decision, "comment": comment}
    fields["version"] = version or run.versions.first().pk
    return client.post(f"/reports/{run.pk}/revisions/{revision}/sign/", fields)
