"""The exceptions that callers are meant to catch."""

OUT_OF_MEMORY = "This computer ran out of memory. Use fewer variables or samples."
"""What the dashboard and the command say in place of a `MemoryError`."""


class DataError(ValueError):
    """The data or a setting cannot be used. The message names the cause and what to do."""


class Cancelled(Exception):  # noqa: N818 - a request, not an error
    """Raised by a progress callback to stop the work that called it."""
