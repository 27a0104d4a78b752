from collections.abc import Mapping
from hashlib import sha256

import orjson


def row_hash(cells: Mapping[str, str]) -> int:
    """Stored, so it must never change. Column order and blank cells make no difference."""
    filled = cells if all(cells.values()) else {name: c for name, c in cells.items() if c}
    digest = sha256(orjson.dumps(filled, option=orjson.OPT_SORT_KEYS)).digest()
    return int.from_bytes(digest[:8], signed=True)
