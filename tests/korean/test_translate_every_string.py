import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import polib
import pytest
from django.conf import settings
from django.utils import translation

ROOT = Path(__file__).resolve().parents[2]
SOURCES = ["catalog", "evalsite", "reports", "runs", "usage", "templates"]
CATALOG = "ko/LC_MESSAGES/django.po"
PLACEHOLDER = re.compile(r"%\(\w+\)[a-z]|\{\{\w+\}\}|</?\w+>")
# Names that Korean writes as English does.
SAME_IN_KOREAN = re.compile(
    r"URL|HTTP|RAG|id|ID|BLEU|chrF|ROUGE-.|MRR|\w+@k|(BERTScore )?F1|API|%\(number\)sms"
)
TWO_WAY_PARTICLE = re.compile(r"은\(는\)|이\(가\)|을\(를\)|[와과]\([과와]\)|\(으\)로")
# Their form depends on the last sound of a name that is not known beforehand.
PARTICLE_AFTER_A_NAME = re.compile(r"%\(\w+\)s”(은|는|이|가|을|를|와|과|로|으로)\b")
OTHER_WORDS = re.compile(
    r"라벨|문맥|메트릭|어플리케이션|평가 지표|평가 체계|벤치마크 셋|(?<![가-힣])셋"
)
WORDS = {
    "Application": "애플리케이션",
    "Criteria": "평가체계",
    "General Performance": "종합 성능",
    "sub group": "중분류",
    "Task": "태스크",
    "Benchmark set": "벤치마크셋",
    "Metric": "평가지표",
    "Evaluation model": "평가 모델",
    "Run": "평가",
    "Pass score": "판정 점수",
    "Permitted failure rate": "허용 실패율",
    "Pass": "기준 통과",
    "Fail": "기준 미달",
    "Inconclusive": "판정 불가",
    "Run report": "평가 리포트",
    "Usage": "사용량",
}


def korean_of(entry):
    return "" if entry.fuzzy else entry.msgstr or entry.msgstr_plural.get(0, "")


@pytest.fixture(scope="module")
def korean():
    entries = polib.pofile(str(settings.LOCALE_PATHS[0] / CATALOG))
    return {(each.msgctxt, each.msgid): korean_of(each) for each in entries if not each.obsolete}


@pytest.fixture(scope="module")
def marked(tmp_path_factory):
    """The strings that the source has today, whatever the catalog says."""
    if not shutil.which("xgettext") and not os.environ.get("CI"):
        pytest.skip("gettext is not installed")
    copy = tmp_path_factory.mktemp("messages")
    left_out = shutil.ignore_patterns("__pycache__", "locale", "static", "migrations")
    for name in SOURCES:
        shutil.copytree(ROOT / name, copy / name, ignore=left_out)
    (copy / "locale").mkdir()
    without_settings = {k: v for k, v in os.environ.items() if k != "DJANGO_SETTINGS_MODULE"}
    command = [sys.executable, "-m", "django", "makemessages", "-l", "ko", "-e", "py,html"]
    subprocess.run(command, cwd=copy, env=without_settings, check=True)
    entries = polib.pofile(str(copy / "locale" / CATALOG))
    assert {Path(file).parts[0] for each in entries for file, _ in each.occurrences} == {*SOURCES}
    return entries


def test_every_string_has_korean(marked, korean):
    def is_korean(entry):
        text = korean.get((entry.msgctxt, entry.msgid), "")
        has_no_words = not re.search("[A-Za-z]", PLACEHOLDER.sub("", entry.msgid))
        return (
            re.search("[가-힣]", text) or SAME_IN_KOREAN.fullmatch(text) or (text and has_no_words)
        )

    assert [each.msgid for each in marked if not is_korean(each)] == []


def test_a_translation_keeps_its_placeholders_and_can_be_filled_in(marked, korean):
    for entry in marked:
        if text := korean.get((entry.msgctxt, entry.msgid)):
            english = entry.msgid_plural or entry.msgid
            assert set(PLACEHOLDER.findall(text)) == set(PLACEHOLDER.findall(english)), english
            if "%(" in english:
                assert "%(" not in text % dict.fromkeys(re.findall(r"%\((\w+)", english), 1)


@pytest.mark.parametrize(
    "fault",
    [TWO_WAY_PARTICLE, PARTICLE_AFTER_A_NAME, OTHER_WORDS],
    ids=["two-way particle", "particle after a name", "second word for one thing"],
)
def test_the_korean_reads_naturally(korean, fault):
    assert [text for text in korean.values() if fault.search(text)] == []


def test_the_site_speaks_in_the_products_words():
    with translation.override("ko"):
        assert {word: translation.gettext(word) for word in WORDS} == WORDS


def test_every_built_in_label_has_korean(korean):
    prompts = (ROOT / "catalog/metrics/judges/prompts").glob("*.toml")
    rubrics = (tomllib.loads(each.read_text())["rubric"] for each in prompts)
    labels = {level["label"] for rubric in rubrics for level in rubric}
    assert {label for label in labels if not korean.get(("judge", label))} == set()
