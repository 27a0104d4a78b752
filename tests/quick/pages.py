import csv
import io

from django.urls import reverse

from runs.models import QuickEvaluation
from runs.quick.stages import standings

ANSWERS = (
    "query,llm_answer,contexts\n"
    '영업시간은 언제인가요?,영업시간은 9시부터입니다.,"[""영업시간은 9시부터입니다.""]"\n'
    "수수료는 얼마인가요?,=1+1,주차장은 지하에 있습니다.\n"
)


def url(name, *arguments):
    return reverse(f"admin:runs_quickevaluation_{name}", args=arguments)


def create(client, model, *documents, **fields):
    kinds = ["groundedness", "context_relevancy"]
    data = {"name": "점검", "judge": model.pk, "language": "ko", "metric_kinds": kinds}
    writing = {"model": model.pk, "language": "en", "wanted": 4, "style": "factual"}
    data |= {f"writing-{key}": each for key, each in (writing | {"documents": documents}).items()}
    client.post(url("add"), data | {"source": "automatic" if documents else "manual"} | fields)
    return QuickEvaluation.objects.latest("pk").pk


def stage(pk):
    return standings([QuickEvaluation.objects.get(pk=pk)])[0].stage


def table(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def downloaded(client, *name):
    return b"".join(client.get(url(*name)).streaming_content)
