"""Requests for what is particular to genotypes, and for many responses."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd

import hdexplore as hd
from hdexplore.charts import genome
from hdexplore.charts.answers import active_variables
from hdexplore.charts.manhattan import locus_plot, manhattan
from hdexplore.compute.keys import derived, digest, identity, of_data
from hdexplore.data import Origin, Responses
from hdexplore.jobs import Request
from hdexplore.methods.catalogue import ESTIMATORS
from hdexplore.methods.genome import contrast
from hdexplore.methods.genome.marginal import MarginalScan, marginal_scan
from hdexplore.methods.genome.responses import ManyResponses, many_responses
from hdexplore.methods.lasso.upper_path import upper_lambdas
from hdexplore.report import Settings
from hdexplore.report.responses import ResponsesReport


@dataclass(frozen=True, eq=False)
class Landscape:
    """The scan beside the joint test: all that takes a pass over the variants to show."""

    loci: pd.DataFrame
    figure: Any
    answer: str
    marginal: str


def scan(data: hd.Dataset) -> Request[MarginalScan]:
    return of_data("Marginal scan", marginal_scan, data)


def scan_alone(scan: MarginalScan, alpha: float) -> Request[tuple[str, Any]]:
    """A sentence and a figure, for while there is no joint test."""

    def draw() -> tuple[str, Any]:
        return genome.marginal(scan, alpha), manhattan(scan, alpha)

    return Request("Drawing the scan", (scan.data.digest, alpha), draw)


def landscape(
    scan: MarginalScan, source: Request[hd.HierarchicalTest], test: hd.HierarchicalTest
) -> Request[Landscape]:
    def draw() -> Landscape:
        table, alpha = genome.loci_table(scan, test), test.alpha
        figure = manhattan(scan, alpha, table)
        return Landscape(table, figure, genome.answer(test), genome.marginal(scan, alpha, table))

    return Request("Drawing the genome", (source.key, test.alpha), draw)


def locus(
    source: Request[Landscape],
    scan: MarginalScan,
    table: pd.DataFrame,
    lead: str,
    flank: int,
    alpha: float,
) -> Request[tuple[pd.DataFrame, Any]]:
    """The rows of a locus, and their figure. `table` has the loci of `source`."""

    def zoom(lead: str, flank: int) -> tuple[pd.DataFrame, Any]:
        rows = contrast.locus(scan, lead, flank)
        true = active_variables(scan.data)
        return rows, locus_plot(rows, lead, scan.threshold(alpha), table, true)

    return derived("Locus", source, zoom, lead=lead, flank=flank)


def upper_cross_validation(data: hd.Dataset, estimator: str) -> Request[hd.CrossValidation]:
    def validate(data: hd.Dataset) -> hd.CrossValidation:
        return hd.cross_validate_estimator(data, estimator, lambdas=upper_lambdas(data))

    return of_data(f"{ESTIMATORS[estimator].title} cross-validation of large λ", validate, data)


def responses(data: hd.Dataset, traits: Responses, **settings: Any) -> Request[ManyResponses]:
    """`traits` are some of those of `data`. Their own digest leaves the variants' names out."""
    inputs = (identity(data), traits.digest, digest(settings))
    return Request("Testing the responses", inputs, partial(many_responses, traits, **settings))


def responses_report(
    source: Request[ManyResponses],
    result: ManyResponses,
    origin: Origin | None,
    hierarchy: Mapping[str, Any],
) -> Request[ResponsesReport]:
    def write() -> ResponsesReport:
        return ResponsesReport.of(Settings.of_responses(result, origin, hierarchy), result)

    return Request("Writing the overview", (source.key, repr(origin)), write)
