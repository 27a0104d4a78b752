"""A site with one of everything. It is all in Korean, so English on a page is the page's own."""

from dataclasses import dataclass
from decimal import Decimal

from aiohttp import web
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile

from catalog.changes import save_logged
from catalog.imports import uploads
from catalog.models import (
    ApiToken,
    Application,
    Criteria,
    EvaluationModel,
    Generation,
    Job,
    Upload,
    Version,
    Worker,
)
from evalsite import roles
from runs.models import QuickEvaluation, Run, RunSchedule
from runs.quick import control as quick_control
from tests import factories
from tests.failures.runs import is_naming, names_for
from tests.loopback import chat_completion
from tests.processes import wait_until, work
from tests.runs.endpoints import USAGE, service

SECRETS = {
    "header": "planted-in-a-header-4f1c9a",
    "chat": "planted-as-a-chat-key-7be2d0",
    "judge": "planted-as-a-judge-key-91a3c5",
    "embedding": "planted-as-an-embedding-key-e60b84",
}
WEBHOOK_SECRET = "planted-in-a-webhook-address"
TOPICS = {"카드": "신용 카드를 잃어버렸어요", "대출": "주택 담보 대출 금리가 궁금해요"}
ROWS = [
    {"query": f"{question} {number}", "expected_response": "맞는 답", "주제": topic}
    for topic, question in TOPICS.items()
    for number in range(8)
]
PRICES = {"input_price": Decimal(2), "output_price": Decimal(8)}
TOKEN_PATHS = {
    f"{side}_tokens_path": f"usage.{name}"
    for side, name in zip(("input", "output"), USAGE, strict=True)
}


@dataclass
class Scene:
    criteria: Criteria
    run: Run
    upload: Upload

    def first(self, label):
        return apps.get_model(label).objects.order_by("pk").first()


def endpoints(remark=lambda request: ""):
    """The HTTP version is wrong about loans. Every reply ends with `remark(request)`."""

    async def reply(request, body):
        if "query" in body:
            answer = "틀린 답" if "대출" in body["query"] else "맞는 답"
            return web.json_response({"answer": answer + remark(request), "usage": USAGE})
        if request.path.endswith(WEBHOOK_SECRET):
            return web.Response()
        if "messages" not in body:
            return None
        if "response_format" not in body:
            return web.json_response(chat_completion("맞는 답" + remark(request)))
        if is_naming(body):
            return names_for(body, "묶음" + remark(request))
        label = "incorrect" if "틀린 답" in body["messages"][-1]["content"] else "correct"
        judged = {"reason": "참조와 견주었습니다." + remark(request), "label": label}
        return web.json_response(chat_completion(judged))

    return reply


def answering_in_korean():
    return service(override=endpoints())


def _with_secret(endpoint, name, value):
    endpoint.set_secrets({name: value})
    save_logged(endpoint, None)
    return endpoint


def _set_up(url):
    application = Application.objects.create(name="은행 챗봇", language="ko", domain="금융")
    criteria = application.criteria.create(name="출시 전 점검", is_default=True)
    application.criteria.create(name="야간 점검")
    judge = factories.model(url, name="심사 모델", model="심사", **PRICES)
    _with_secret(judge, "api_key", SECRETS["judge"])
    embedder = factories.model(url, name="임베딩 모델", model="벡터", kind="embedding")
    _with_secret(embedder, "api_key", SECRETS["embedding"])

    http = factories.http_version(criteria, f"{url}/app", "현행", **PRICES, **TOKEN_PATHS)
    _with_secret(http, "Authorization", f"Bearer {SECRETS['header']}")
    chat = Version(application=application, name="후보", kind="chat", url=f"{url}/v1", model="대화")
    _with_secret(chat, "api_key", SECRETS["chat"])

    judged = {"kind": "answer_accuracy", "name": "정확도", "model": judge}
    task = factories.task(
        criteria,
        ROWS,
        judged,
        {"kind": "contains", "name": "포함"},
        name="자주 묻는 질문",
        sub_group=criteria.sub_groups.create(name="상담", area="general"),
    )
    task.benchmark_set.name = "상담 질문"
    task.benchmark_set.save()
    Generation.objects.create(benchmark_set=task.benchmark_set, model=judge, language="ko")
    factories.uploaded_version(task, "지난달", [None, *["맞는 답"] * (len(ROWS) - 1)])
    task.benchmark_set.output_files.update(name="지난달 답변")
    return criteria


def _evaluate_quickly(author):
    judge = EvaluationModel.objects.get(kind="generative")
    quick = QuickEvaluation(name="빠른 점검", judge=judge, metric_kinds=["answer_accuracy"])
    quick_control.create(quick, "ko")
    answers = SimpleUploadedFile("답변.csv", "질문,답변,정답\n한도는요?,틀린 답,맞는 답\n".encode())
    quick_control.upload(quick, answers, author)


def _is_idle():
    is_running = any(run.is_active or not hasattr(run, "report") for run in Run.objects.all())
    return not is_running and not Job.objects.filter(state__in=Job.UNFINISHED).exists()


def wait_for_the_workers():
    wait_until(_is_idle, 200)


def build(server, finish=work):
    author = factories.user(roles.OPERATOR, username="작성자")
    ApiToken.objects.issue(author, "배포")
    criteria = _set_up(server.url)
    upload = Upload(
        file_name="새 질문", application=criteria.application, new_set_name="새 질문", user=author
    )
    uploads.receive(upload, ["질문,정답\n한도는요?,오백만 원\n".encode()])
    metric = criteria.tasks.get().metrics.first()
    metric.max_failure_rate = 20
    save_logged(metric, author)
    schedule = RunSchedule(criteria=criteria, is_on=False)
    schedule.set_webhook(f"{server.url}/{WEBHOOK_SECRET}")
    schedule.save()
    run = factories.start(criteria)
    Run.objects.filter(pk=run.pk).update(name="첫 평가")
    _evaluate_quickly(author)
    finish()
    Worker.objects.create(host="서버", pid=1, run_processes=1)
    return Scene(criteria, Run.objects.get(pk=run.pk), upload)
