"""Inference for data with more variables than samples."""

from hdexplore.errors import Cancelled, DataError
from hdexplore.work import threads

__all__ = ["Cancelled", "DataError", "threads"]
