"""Files into benchmark sets and uploaded versions, and out again."""

from catalog.imports.edits import append_rows
from catalog.imports.errors import ImportRefused
from catalog.imports.join import coverage
from catalog.imports.outputs import import_outputs
from catalog.imports.rows import import_rows
from catalog.imports.tables import outputs_table, set_table

__all__ = [
    "ImportRefused",
    "append_rows",
    "coverage",
    "import_outputs",
    "import_rows",
    "outputs_table",
    "set_table",
]
