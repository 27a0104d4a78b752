import csv

from catalog.metrics import build


def scored(kind, response, expected=None, **options):
    return build(kind, options).score({"response": response, "expected_response": expected})


def value(kind, response, expected=None, **options):
    return scored(kind, response, expected, **options).value


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


ROW = {
    "query": "환불은 언제까지 되나요?",
    "response": "7일 안에 가능합니다. 수수료는 없습니다.",
    "expected_response": "받은 날부터 7일 안에 가능합니다.",
    "retrieved_context": ["환불은 7일 안에 신청합니다. 3일 안에 처리됩니다.", "배송은 무료입니다."],
    "reference_context": '["배송은 무료입니다."]',
}
REQUIRED_OPTIONS = {"regex": {"pattern": "a"}, "custom": {"criterion": "Is it polite?"}}
