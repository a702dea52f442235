"""Inference for data with more variables than samples."""

from hdexplore.data import Dataset, list_samples, load_sample, read_data, simulate
from hdexplore.errors import Cancelled, DataError
from hdexplore.work import threads

__all__ = [
    "Cancelled",
    "DataError",
    "Dataset",
    "list_samples",
    "load_sample",
    "read_data",
    "simulate",
    "threads",
]
