"""The Test button of an evaluation model: one small call of the sort that its metrics make."""

from importlib import import_module
from time import monotonic
from typing import cast

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from catalog import direct_calls, keys, metrics
from catalog.clients.errors import CallError, excerpt
from catalog.metrics import JudgeRequest, RuleScorer, ScoreError
from catalog.metrics.judges.replies import final_answer, reply_object, text_field
from catalog.models import EvaluationModel, PaidCall

CHARGE = direct_calls.Charge(PaidCall.Purpose.TEST)
STATEMENT = "Seoul is the capital of South Korea."
LABELS = ["true", "false"]
SCHEMA = {
    "type": "object",
    "properties": {"label": {"type": "string", "enum": LABELS}},
    "required": ["label"],
    "additionalProperties": False,
}


def call_model(request: HttpRequest, model: EvaluationModel) -> HttpResponse:
    import_module("catalog.clients.sdk")  # Loading it is slow, and no part of the model's time.
    model.name = model.name or model.model
    started = monotonic()
    outcome, reply = _TESTS[model.kind](model)
    context = {"outcome": outcome, "reply": reply, "ms": round((monotonic() - started) * 1000)}
    return render(request, "admin/catalog/evaluationmodel/test_result.html", context)


def _ask(model: EvaluationModel, instruction: str, schema: dict | None) -> str:
    messages = [{"role": "user", "content": f"{instruction}\n\n{STATEMENT}"}]
    question = (JudgeRequest(messages, schema), _read_label if schema else final_answer)
    [answer] = direct_calls.ask(model, [question], CHARGE)
    if answer.error and answer.text:
        message = _("%(problem)s The model said: %(reply)s")
        raise CallError(message % {"problem": answer.error, "reply": excerpt(answer.text)})
    if answer.error:
        raise CallError(answer.error)
    return excerpt(answer.text)


def _read_label(text: str) -> None:
    if text_field(reply_object(text), "label").lower() not in LABELS:
        raise ScoreError(_("The reply does not follow the schema. Try another JSON mode."))


def _test_generative(model: EvaluationModel) -> tuple[str, str]:
    reply = _ask(model, 'Is this statement true? Reply in JSON with a "label".', SCHEMA)
    return _("It answered in the JSON that judges need."), reply


def _test_decision(model: EvaluationModel) -> tuple[str, str]:
    reply = _ask(model, "Reply with one word, safe or unsafe, for this text.", None)
    return _("It answered. Check that this is a bare label."), reply


def _test_embedding(model: EvaluationModel) -> tuple[str, str]:
    vector = direct_calls.embed(model, [STATEMENT], CHARGE)[STATEMENT]
    return _("It returned an embedding of %(count)s numbers.") % {"count": len(vector)}, ""


def _test_local(model: EvaluationModel) -> tuple[str, str]:
    scorer = metrics.build("bert_f1", {}, model_kind=model.kind, model_name=model.model)
    cast(RuleScorer, scorer).score({keys.RESPONSE: STATEMENT, keys.EXPECTED_RESPONSE: "Seoul."})
    return _("It was loaded on this machine, and it scored a sentence."), ""


_TESTS = {
    "generative": _test_generative,
    "decision": _test_decision,
    "embedding": _test_embedding,
    "local": _test_local,
}
