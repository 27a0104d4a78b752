from tests.access.conftest import in_english_afterwards  # noqa: F401
