import openpyxl
import pytest

from catalog.tabular import TableError, open_table


@pytest.fixture
def saved(tmp_path):
    """A file with this content and, like an upload's temporary file, no telling suffix."""

    def save(content, encoding="utf-8"):
        path = tmp_path / "upload"
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return save


@pytest.fixture
def workbook(tmp_path):
    def save(edit=None, **sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        if edit:
            edit(book)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return save


def read(path, **options):
    with open_table(path, **options) as table:
        return [table.columns, *(cells for _number, cells in table)]


def refusal(path, **options):
    with pytest.raises(TableError) as caught:
        read(path, **options)
    return str(caught.value)
