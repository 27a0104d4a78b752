import io
import unicodedata
import zipfile

import docx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from catalog.generation.documents import read_passages
from catalog.generation.duplicates import Questions
from catalog.generation.errors import DocumentError
from catalog.generation.passages import LONGEST, split_passages, spread
from tests.generation.files import pdf

KOREAN = "# 환불 규정\n\n상품을 받은 날부터 14일 안에 환불을 신청할 수 있습니다."
ENGLISH = "Refunds are paid within fourteen days of delivery."


@pytest.fixture
def read(tmp_path):
    def passages(name, content, **options):
        (tmp_path / "file").write_bytes(content)
        return read_passages(tmp_path / "file", name, **options)

    return passages


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp949"])
def test_text_reads_the_same_however_windows_saved_it(read, encoding):
    assert read("규정.MD", KOREAN.replace("\n", "\r\n").encode(encoding)) == [KOREAN]


def test_decomposed_hangul_is_composed(read):
    assert read("a.txt", unicodedata.normalize("NFD", KOREAN).encode()) == [KOREAN]


def test_a_picture_inside_markdown_gives_no_passages(read):
    text = f"{KOREAN}\n\n[image1]: <data:image/png;base64,{'iVBOR/w+' * 2000}==>"
    assert read("a.md", text.encode()) == [f"{KOREAN}\n\n[image1]: <>"]


def test_a_word_file_gives_its_tables_in_place_and_a_merged_cell_once(read):
    document, file = docx.Document(), io.BytesIO()
    document.add_paragraph("수수료 안내")
    table = document.add_table(2, 2)
    table.cell(0, 0).merge(table.cell(0, 1)).text = "이체"
    table.cell(1, 0).text, table.cell(1, 1).text = "창구", "500원"
    document.add_paragraph("끝")
    document.save(file)
    assert read("a.docx", file.getvalue()) == ["수수료 안내\n\n이체\n창구 | 500원\n\n끝"]


def test_a_table_gives_its_passage_column_or_else_whole_rows(read):
    assert read("a.csv", "id,제목,본문\n1,가,첫 글\n2,나,둘째 글\n".encode()) == [
        "첫 글",
        "둘째 글",
    ]
    faq = "id,질문,답변\n1,몇 시?,9시\n".encode()
    assert read("a.csv", faq) == ["질문: 몇 시?\n답변: 9시"]


def test_a_pdf_that_only_restricts_editing_is_read(read):
    assert read("a.pdf", pdf(ENGLISH, password="")) == [ENGLISH]


def test_the_scanned_pages_of_a_pdf_are_counted(read):
    warnings = []
    assert read("a.pdf", pdf(ENGLISH, ""), warn=warnings.append) == [ENGLISH]
    assert warnings == ["Pages with little or no text, such as scans: 1 of 2."]


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("a.pdf", lambda: pdf("", "- 2 -"), "as in a scan"),
        ("a.pdf", lambda: pdf(ENGLISH, password="secret"), "encrypted"),
        ("a.pdf", lambda: b"plain words", "not a PDF"),
        ("a.docx", lambda: b"\xd0\xcf\x11\xe0 locked", "encrypted, damaged"),
        ("a.hwp", lambda: b"\xd0\xcf\x11\xe0", "save it as PDF or docx"),
        ("a.pptx", lambda: b"PK", "This kind of file"),
        ("a.txt", lambda: b"", "empty"),
        ("a.txt", lambda: b" \n---\n", "no text"),
        ("a.txt", lambda: b"word " * 1_000_001, "split it up"),
    ],
)
def test_an_unreadable_file_gives_its_reason(read, name, content, reason):
    with pytest.raises(DocumentError, match=reason):
        read(name, content())


def test_a_word_file_that_unzips_past_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr("catalog.generation.word.MAX_UNZIPPED_BYTES", 2**20)
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", " " * (2**20 + 1))
    with pytest.raises(DocumentError, match="unzips to more than the limit of 1 MB"):
        read("a.docx", file.getvalue())


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.sampled_from(["가나다" * 40, "word " * 30, "end. ", "x\n", "y\n\n# h"])))
def test_splitting_loses_no_text_and_keeps_passages_short(pieces):
    text = "".join(pieces) * 3
    found = list(split_passages(text))
    assert "".join("".join(found).split()) == "".join(text.split())
    assert all(len(passage) <= LONGEST and passage in text for passage in found)


def test_the_first_turns_span_the_whole_document():
    assert sorted(spread(100)) == list(range(100))
    assert {place // 25 for place in spread(100)[:4]} == {0, 1, 2, 3}


@pytest.mark.parametrize(
    ("question", "is_new"),
    [
        ("12개월정기예금의 금리는 얼마인가요", False),
        ("12개월 정기예금 금리는 얼마인가요?", False),
        ("24개월 정기예금의 금리는 얼마인가요?", True),
        ("12개월 정기예금은 어디에서 해지하나요?", True),
    ],
)
def test_a_near_duplicate_is_told_from_a_new_question(question, is_new):
    assert Questions(["12개월 정기예금의 금리는 얼마인가요?"]).admit(question) is is_new
