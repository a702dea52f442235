"""Checks that the arguments of many functions share."""

import numpy as np

from hdexplore.data.wording import short
from hdexplore.errors import DataError


def checked_count(value: object, name: str, least: int, most: int | None = None) -> int:
    """A whole number within its bounds. True and 3.0 are not."""
    number = value.item() if isinstance(value, np.generic) else value
    if type(number) is not int or number < least or (most is not None and number > most):
        span = f"of at least {least:,}" if most is None else f"from {least:,} to {most:,}"
        raise DataError(f"{name} must be a whole number {span}, not {short(repr(number))}.")
    return number


def check_uncensored(family: str, subject: str) -> None:
    if family == "cox":
        raise DataError(
            f"{subject} cannot allow for censored times. For a survival time, use the intervals, "
            "the hierarchical test or stability selection."
        )
