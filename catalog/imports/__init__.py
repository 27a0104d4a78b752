"""Files into benchmark sets and uploaded versions, and out again."""

from catalog.imports.errors import ImportRefused
from catalog.imports.outputs import import_outputs
from catalog.imports.rows import import_rows
from catalog.imports.tables import outputs_table, set_table

__all__ = ["ImportRefused", "import_outputs", "import_rows", "outputs_table", "set_table"]
