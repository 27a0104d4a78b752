"""Having the run's judge name a report's clusters, within a fixed number of calls."""

import json
from dataclasses import dataclass
from functools import partial
from typing import Any, cast

from django.db import transaction
from django.db.models import F, Sum
from django.utils.translation import get_language_info
from django.utils.translation import gettext as _

from catalog import direct_calls
from catalog.calls import Answer
from catalog.clients.errors import CallError
from catalog.metrics import JudgeRequest
from catalog.models import EvaluationModel
from catalog.prices import Tokens
from catalog.secrets import SecretError
from reports.clusters.prompt import naming_request, read_namings
from reports.clusters.spending import affordable_calls, charge_to, most_tokens_in
from reports.models import Analysis, Cluster, Clustering, Report
from reports.models.clusters import MAX_NAMING_CALLS
from runs.models import Run, RunModel

CLUSTERS_PER_CALL = 15
# On average. A judge that is down then leaves calls for a later try.
CALLS_PER_REQUEST = 3
# Taken for a reply's length under a spending cap, unless the model's parameters limit it.
REPLY_TOKENS = 8000


@dataclass
class _Ration:
    calls: int
    refusal: str


@dataclass
class _RationedRequest:
    """Its messages are read once for each attempt, so retries are counted too."""

    request: JudgeRequest
    ration: _Ration

    @property
    def messages(self) -> list[dict[str, str]]:
        if not self.ration.calls:
            raise CallError(self.ration.refusal)
        self.ration.calls -= 1
        return self.request.messages

    @property
    def schema(self) -> dict[str, Any] | None:
        return self.request.schema


def most_used_judge(run: Run) -> RunModel | None:
    judges = run.models.filter(kind=EvaluationModel.Kind.GENERATIVE, rule_based=False)
    used = judges.annotate(cases=Sum("metrics__scorings__scored")).filter(cases__gt=0)
    return used.order_by("-cases", "pk").first()


def _unchanged(judge: RunModel) -> EvaluationModel | None:
    """The run's data goes only to where the run itself sent it."""
    model = judge.source
    if model is None or model.rule_based or model.kind != judge.kind:
        return None
    same = (model.url, model.model) == (judge.config["base_url"], judge.config["model"])
    return model if same else None


def _unnamed_batches(report: Report) -> list[list[Cluster]]:
    batches = []
    for clustering in report.clusterings.filter(is_complete=True):
        unnamed = [each for each in clustering.clusters.filter(name="") if each.examples]
        starts = range(0, len(unnamed), CLUSTERS_PER_CALL)
        batches += [unnamed[start : start + CLUSTERS_PER_CALL] for start in starts]
    return batches


def _request(batch: list[Cluster], run: Run) -> JudgeRequest:
    language = get_language_info(run.language)["name"]
    clusters = [(each.keywords, each.examples) for each in batch]
    return naming_request(batch[0].clustering.subject, language, clusters)


def _largest_call(model: EvaluationModel, requests: list[JudgeRequest]) -> Tokens:
    texts = (json.dumps([each.messages, each.schema], ensure_ascii=False) for each in requests)
    limit = model.parameters.get("max_completion_tokens") or model.parameters.get("max_tokens")
    return Tokens(max(map(most_tokens_in, texts)), limit if type(limit) is int else REPLY_TOKENS)


def _reserve(report: Report, model: EvaluationModel, requests: list[JudgeRequest]) -> _Ration:
    wanted = CALLS_PER_REQUEST * len(requests)
    affordable = affordable_calls(report.run, model, _largest_call(model, requests))
    with transaction.atomic():
        analysis = Analysis.objects.select_for_update().get(report=report)
        left = MAX_NAMING_CALLS - analysis.naming_calls
        calls = min(wanted, affordable, left)
        analysis.naming_calls += calls
        analysis.save(update_fields=["naming_calls"])
    if calls == affordable:
        return _Ration(calls, _("More calls could pass the run's spending cap."))
    if calls == left:
        return _Ration(
            calls, _("The report has used its %(count)s calls.") % {"count": MAX_NAMING_CALLS}
        )
    return _Ration(calls, _("The judge gave no usable reply in several tries."))


def _ask(report: Report, judge: RunModel, batches: list[list[Cluster]]) -> list[Answer]:
    if not (model := _unchanged(judge)):
        return [Answer("", _("The judge has been changed or deleted since the run."))] * len(
            batches
        )
    requests = [_request(batch, report.run) for batch in batches]
    ration = _reserve(report, model, requests)
    questions = [
        (cast(JudgeRequest, _RationedRequest(request, ration)), partial(read_namings, len(batch)))
        for request, batch in zip(requests, batches, strict=True)
    ]
    try:
        answers = direct_calls.ask(model, questions, charge_to(report.run))
    except SecretError as error:
        answers = [Answer("", str(error))] * len(batches)
    Analysis.objects.filter(report=report).update(naming_calls=F("naming_calls") - ration.calls)
    return answers


def name_clusters(report: Report) -> None:
    """Those that stay unnamed go by their keywords."""
    judge = most_used_judge(report.run)
    if not judge or not (batches := _unnamed_batches(report)):
        return
    answers = _ask(report, judge, batches)
    with transaction.atomic():
        report.clusterings.update(naming_model=judge.name, naming_error="")
        for batch, answer in zip(batches, answers, strict=True):
            if answer.error:
                its_clustering = Clustering.objects.filter(pk=batch[0].clustering_id)
                its_clustering.update(naming_error=answer.error)
                continue
            for cluster, naming in zip(batch, read_namings(len(batch), answer.text), strict=True):
                cluster.name, cluster.description = naming
            Cluster.objects.bulk_update(batch, ["name", "description"])
