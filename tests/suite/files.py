"""A small suite with one of most things."""

import io
import zipfile

from catalog.suite import export_suite

SUITE = """\
application = "Bank chatbot"
criteria = "Pre-release"
max_error_rate = 7.5

[models.judge]
base_url = "http://127.0.0.1:9/v1"
model = "judge"
concurrency = 32
price = { input = 0.15, output = 0.60 }

[versions.v1]
url = "http://127.0.0.1:9/app"
body = { query = "{{query}}", temperature = 0.1 }
outputs = { response = "answer" }
tokens = { input = "usage.in", output = "usage.out" }

[versions.last_month]
file = "answers.csv"

[[tasks]]
name = "Questions"
area = "general"
sub_group = "Deposits"
benchmark = "questions.csv"
metrics = [
  { kind = "contains", name = "Support", value = "고객센터" },
  { kind = "rouge_l", pass_score = 0.4, max_failure_rate = 15 },
  { kind = "answer_accuracy", model = "judge" },
]
"""
FILES = {
    "questions.csv": "id,query,expected_response,topic\n007,Rate?,3%,loans\n8,=Fee?,None,cards\n",
    "answers.csv": "id,response\n007,3%\n8,Free\n",
}
PRICE = "price = { input = 0.15, output = 0.60 }"
TOKENS = 'tokens = { input = "usage.in", output = "usage.out" }'
UNPRICED = SUITE.replace(PRICE, "").replace(TOKENS, "")


def in_version(line):
    return "[versions.v1]", f"[versions.v1]\n{line}"


def in_model(line):
    return "[models.judge]", f"[models.judge]\n{line}"


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def exported(criteria, folder):
    with (folder / "export.zip").open("wb") as file:
        export_suite(criteria, file)
    return folder / "export.zip"
