"""Putting the demo into the site: its catalog, its run, a quick evaluation and a login."""

import os
import secrets
from pathlib import Path

from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction

from catalog.generation.control import add_documents
from catalog.models import Criteria, Generation, Metric
from catalog.suite import SuiteError, apply_suite, read_suite
from catalog.suite.schema import ModelSpec, Suite
from evalsite import roles
from runs.choices import Choices
from runs.launch import start_run
from runs.models import QuickEvaluation, Run
from runs.quick import control as quick_control
from runs.quick.metrics import DEFAULT_KINDS

SUITE = Path(__file__).parent / "suite" / "suite.toml"
FAQ = Path(__file__).parent / "data" / "faq.csv"
QUICK_NAME = "FAQ로 만든 질문"
QUICK_QUESTIONS = 30
WRITTEN_ADDRESS = "http://127.0.0.1:8901"
USERNAME = "demo"


def _suite_at(address: str) -> Suite:
    suite = read_suite(SUITE)
    for version in suite.versions.values():
        version.url = version.url.replace(WRITTEN_ADDRESS, address)
    for model in suite.models.values():
        model.base_url = model.base_url.replace(WRITTEN_ADDRESS, address)
    if url := os.environ.get("EVALSITE_DEMO_JUDGE_URL"):
        _use_real_judge(suite, url)
    return suite


def _use_real_judge(suite: Suite, url: str) -> None:
    """Under another name, so that it does not inherit the stand-in's made-up prices."""
    name = os.environ.get("EVALSITE_DEMO_JUDGE_MODEL")
    if not name:
        raise SuiteError("Set EVALSITE_DEMO_JUDGE_MODEL to the name of the model at that address.")
    key = "EVALSITE_DEMO_JUDGE_KEY"
    del suite.models["judge"]
    suite.models[name] = ModelSpec(
        base_url=url, model=name, api_key_env=key if os.environ.get(key) else ""
    )
    for metric in (metric for task in suite.tasks for metric in task.metrics):
        if metric.model == "judge":
            metric.model = name


def _add_quick_evaluation(criteria: Criteria) -> None:
    """It stops at its generated questions, so that the dashboard opens on the demo's own run."""
    if QuickEvaluation.objects.filter(name=QUICK_NAME).exists():
        return
    judge = Metric.objects.filter(task__criteria=criteria, kind="groundedness")[0].model
    language = criteria.application.language
    quick = QuickEvaluation(name=QUICK_NAME, judge=judge, metric_kinds=DEFAULT_KINDS)
    generation = Generation(model=judge, language=language, wanted=QUICK_QUESTIONS)
    quick_control.create(quick, language, generation)
    add_documents(generation, [SimpleUploadedFile(FAQ.name, FAQ.read_bytes())])


@transaction.atomic
def start_demo_run(address: str) -> Run:
    loaded = apply_suite(_suite_at(address), SUITE.parent, user=None, trusted=True)
    _add_quick_evaluation(loaded.criteria)
    version_ids = [version.pk for version in loaded.versions]
    return start_run(loaded.criteria, Choices.everything(loaded.criteria, version_ids))


def new_password() -> str:
    """Creates the demo's user. On a site that has real users, it cannot manage them."""
    password = secrets.token_urlsafe(12)
    is_alone = not User.objects.exclude(username=USERNAME).exists()
    user, _created = User.objects.get_or_create(
        username=USERNAME, defaults={"is_superuser": is_alone}
    )
    user.set_password(password)
    user.save()
    roles.give_roles(user, roles.OPERATOR, roles.PRICING_ADMINISTRATOR)
    return password
