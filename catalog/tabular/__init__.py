"""Read and write the tables that people exchange: CSV, TSV, XLSX and JSON Lines."""

from catalog.tabular.columns import column_key, fold, propose_roles
from catalog.tabular.errors import (
    MAX_CELL_CHARACTERS,
    MAX_COLUMNS,
    MAX_FILE_BYTES,
    MAX_UNZIPPED_BYTES,
    TableError,
)
from catalog.tabular.lists import as_list
from catalog.tabular.reading import open_table
from catalog.tabular.table import Table
from catalog.tabular.writing import csv_chunks, jsonl_chunks, write_table, write_xlsx

__all__ = [
    "MAX_CELL_CHARACTERS",
    "MAX_COLUMNS",
    "MAX_FILE_BYTES",
    "MAX_UNZIPPED_BYTES",
    "Table",
    "TableError",
    "as_list",
    "column_key",
    "csv_chunks",
    "fold",
    "jsonl_chunks",
    "open_table",
    "propose_roles",
    "write_table",
    "write_xlsx",
]
