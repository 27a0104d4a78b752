class DocumentError(Exception):
    """One translated sentence with the reason. Callers add the file's name."""


class GenerationError(Exception):
    """A generation cannot be stopped or continued, and the message says why."""
