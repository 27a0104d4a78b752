"""The error for a file that cannot be read or written, and the limits that a file must keep."""

from collections.abc import Sequence

from catalog.translation import gettext as _

MEGABYTE = 1024 * 1024
MAX_FILE_BYTES = 200 * MEGABYTE
MAX_UNZIPPED_BYTES = 1024 * MEGABYTE
MAX_CELL_CHARACTERS = 1_000_000
MAX_LINE_CHARACTERS = 10_000_000
MAX_COLUMNS = 1_000


class TableError(Exception):
    """One translated sentence with the cause and the place. Callers add the file's name."""

    def __init__(self, message: str, sheets: Sequence[str] = ()) -> None:
        super().__init__(message)
        # The sheets to choose from, when choosing one is the remedy.
        self.sheets = list(sheets)


def column_letter(index: int) -> str:
    """A column's name in Excel: 0 is A, 26 is AA."""
    before, last = divmod(index, 26)
    return (column_letter(before - 1) if before else "") + chr(ord("A") + last)


def column_index(letters: str) -> int:
    before = column_index(letters[:-1]) + 1 if len(letters) > 1 else 0
    return before * 26 + ord(letters[-1]) - ord("A")


def cell_too_long(row: int, column: str) -> TableError:
    return TableError(
        _("Row %(row)s, column %(column)s is longer than the limit of %(limit)s characters.")
        % {"row": row, "column": column, "limit": f"{MAX_CELL_CHARACTERS:,}"}
    )


def too_many_columns(row: int) -> TableError:
    return TableError(
        _("Row %(row)s takes the table past the limit of %(limit)s columns.")
        % {"row": row, "limit": f"{MAX_COLUMNS:,}"}
    )


def no_table() -> TableError:
    return TableError(_("The file is empty."))
