class ImportRefused(Exception):
    """One translated sentence with the cause. Nothing was stored."""

    def __init__(self, message: str, sheets: list[str] | None = None) -> None:
        super().__init__(message)
        # The sheets to choose from, when choosing one is the remedy.
        self.sheets = sheets or []


class RepeatedId(Exception):
    """Raised by writers, which know the id but not where it stands in a file."""

    def __init__(self, key: str) -> None:
        super().__init__(key)
        self.key = key
