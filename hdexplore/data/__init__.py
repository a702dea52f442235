"""Data sets: reading, checking and simulating them, and the design matrix that methods see."""

from hdexplore.data.dataset import Dataset
from hdexplore.data.origin import Origin
from hdexplore.data.preparing.response import Family
from hdexplore.data.random_designs import DESIGNS
from hdexplore.data.reading.file import File, open_file
from hdexplore.data.reading.genotypes.table import GenotypeTable
from hdexplore.data.reading.pipeline import read_data, read_responses, read_table
from hdexplore.data.reading.table import Table
from hdexplore.data.responses import Responses
from hdexplore.data.samples import Sample, list_samples, load_sample
from hdexplore.data.simulation import NOISES, simulate

__all__ = [
    "DESIGNS",
    "NOISES",
    "Dataset",
    "Family",
    "File",
    "GenotypeTable",
    "Origin",
    "Responses",
    "Sample",
    "Table",
    "list_samples",
    "load_sample",
    "open_file",
    "read_data",
    "read_responses",
    "read_table",
    "simulate",
]
