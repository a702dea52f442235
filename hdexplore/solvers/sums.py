"""Sums within groups of samples, which tests of grouped data take by the thousand."""

from hdexplore.arrays import Floats, Ints, kernel


@kernel
def add_by_label(rows: Floats, labels: Ints, sums: Floats) -> None:
    for k in range(len(rows)):
        for i in range(len(labels)):
            sums[k, labels[i]] += rows[k, i]
