from tests.generation.stand_in import stand_in  # noqa: F401
