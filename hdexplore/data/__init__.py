"""Data sets: reading, checking and simulating them, and the design matrix that methods see."""

from hdexplore.data.dataset import Dataset
from hdexplore.data.random_designs import DESIGNS
from hdexplore.data.response import Family
from hdexplore.data.samples import Sample, list_samples, load_sample
from hdexplore.data.simulation import NOISES, simulate
from hdexplore.data.table import Table, read_data, read_table

__all__ = [
    "DESIGNS",
    "NOISES",
    "Dataset",
    "Family",
    "Sample",
    "Table",
    "list_samples",
    "load_sample",
    "read_data",
    "read_table",
    "simulate",
]
