"""The methods paragraph, from the sentences and references in methods.toml."""

import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hdexplore.data import Dataset, Origin
from hdexplore.data.genotypes.panel import Genotypes
from hdexplore.data.reading.genotypes.filters import USUAL, Filters
from hdexplore.data.wording import counted, listing, percent, short
from hdexplore.methods.catalogue import GROUP_STATISTICS, HIERARCHY_METHODS, INTERVAL_METHODS
from hdexplore.methods.genome.marginal import MarginalScan
from hdexplore.methods.groups.hierarchy import HierarchicalTest
from hdexplore.methods.model import Model
from hdexplore.methods.variables.intervals import Intervals
from hdexplore.report.further import Outcome
from hdexplore.report.settings import Settings

WORDS = tomllib.loads(Path(__file__).with_name("methods.toml").read_text("utf-8"))

_MOST_COVARIATES = 40


@dataclass(frozen=True)
class Methods:
    """A `paragraph` for a paper, and the `references` that it cites."""

    paragraph: str
    references: tuple[str, ...]

    def __str__(self) -> str:
        return "\n\n".join([self.paragraph, "References", *self.references]) + "\n"


def describe(
    settings: Settings,
    test: HierarchicalTest,
    fit: Intervals,
    scan: MarginalScan | None = None,
    further: Sequence[Outcome] = (),
) -> Methods:
    """Say what was done to reach these results."""
    citations = {key: cited for key, (cited, _) in WORDS["references"].items()}
    values = citations | {"alpha": f"{test.alpha:g}"}
    templates = list(_templates(settings, test, fit))
    if scan is not None:
        factor = f"The genomic inflation factor was {scan.inflation:.2f}."
        templates += [WORDS["genome"]["scan"], factor]
    sentences = [template.format(**values) for template in templates]
    for outcome in further:
        own = list(_further_templates(outcome))
        sentences += [template.format(result=outcome.result, **values) for template in own]
        templates += own
    cited = [
        full for key, (_, full) in WORDS["references"].items() if f"{{{key}}}" in "".join(templates)
    ]
    closing = f"The analysis was made with hdexplore {settings.version}."
    paragraph = " ".join([*_about_data(settings, test.data), *sentences, closing])
    return Methods(paragraph, tuple(sorted(cited, key=str.casefold)))


def _about_data(settings: Settings, data: Dataset) -> Iterator[str]:
    response, model = short(data.response), "linear"
    if data.family == "binomial":
        event = f"{response} = {short(data.event or '1')} ({counted(int(data.y.sum()), 'event')})"
        response, model = f"the odds of {event}", "logistic"
    elif data.status is not None:
        events = counted(int(data.status.sum()), "event")
        response, model = f"the hazard that ends {response} ({events})", "Cox"
    covariates = listing(data.covariates.columns, _MOST_COVARIATES)
    yield (
        f"We related {response} to {counted(data.p, data.noun)} in {data.n:,} samples by a "
        f"{model} model of all variables together"
        + (f", adjusted for {covariates} without penalty." if covariates else ".")
    )
    origin = settings.origin
    while origin and origin.base:
        origin = origin.base
    if origin and origin.settings.get("log_cpm"):
        yield "Counts were transformed to log₂ counts per million."
    if data.genotypes is not None:
        yield from _about_genotypes(data, data.genotypes, origin)
    elif missing := int(np.count_nonzero(np.isnan(data.values))):
        yield (
            f"Missing cells ({missing:,} of {data.n * data.p:,}) were predicted from correlated "
            "variables, without the response."
        )
    if data.groups is not None:
        yield (
            f"The samples form {data.groups.max() + 1:,} sets that belong together, and only the "
            "sets were taken to be independent."
        )


def _about_genotypes(data: Dataset, genotypes: Genotypes, origin: Origin | None) -> Iterator[str]:
    panel = genotypes.panel
    if poor := panel.calls.samples - len(panel.rows):
        yield f"We left out {counted(poor, 'sample')} with too few calls."
    if origin:  # Without it, the filters are not known.
        filters = Filters(**{key: origin.settings.get(key) for key in USUAL})
        maf, rate = (percent(filters.least(key)) for key in ("min_maf", "min_call_rate"))
        yield (
            f"Variants needed a minor allele frequency of at least {maf} and a call rate of at "
            f"least {rate}."
        )
    yield WORDS["genome"]["coding"]
    if components := len(data.components):
        yield (
            f"The covariates include {counted(components, 'principal component')} of the "
            "genotypes, to allow for ancestry."
        )
    if data.mixed:
        yield "As samples are related throughout, a mixed model allowed for their kinship."
    if missing := genotypes.missing_cells:
        yield (
            f"Missing calls ({missing:,} of {data.n * data.p:,}) were predicted from neighbouring "
            "variants, without the response."
        )


def _templates(settings: Settings, test: HierarchicalTest, fit: Intervals) -> Iterator[str]:
    """The sentences on the methods, with their citations and α still to be filled in."""
    if fit.data.status is not None:
        yield WORDS["survival"][fit.data.ties]
    model = WORDS["default"]["model"]
    method = "least-squares" if fit.least_squares else fit.method
    said = _at_penalty(model, fit) if method == "default" else None
    if said:
        yield said
    sandwich = fit.data.family == "gaussian" or fit.data.groups is not None
    errors = WORDS["default"]["sandwich"] * sandwich
    yield _at_penalty(WORDS["intervals"][method], fit).replace("{errors}", errors)
    kind = "simultaneous" if fit.simultaneous else "individual"
    yield (
        f"The intervals are {kind}, at level {fit.level:g}, and the p-values were adjusted for all "
        f"variables by {WORDS['adjustments'][fit.adjustment]}."
    )
    if not (choice := INTERVAL_METHODS[fit.method]).vouched:
        yield choice.assumes

    tree = settings.methods["hierarchy"]["tree"]
    along_genome = tree == "average" and test.data.genotypes is not None
    name = tree if isinstance(tree, str) else "own"
    yield WORDS["genome"]["tree"] if along_genome else WORDS["trees"][name]
    if test.method == "default" and _at_penalty(model, test) != said:
        yield _at_penalty(model, test)
    sums = WORDS["default"]["sums"] * (test.data.genotypes is None)
    yield _at_penalty(WORDS["hierarchy"][test.method], test).replace("{sums}", sums)
    if test.rule:
        yield WORDS["rules"]["flat" if test.tree.flat else test.rule]
    if not (other := HIERARCHY_METHODS[test.method]).vouched and other.assumes != choice.assumes:
        yield other.assumes
    yield "A finding is a significant group with no significant part."
    if (group := settings.methods["group"])["variables"]:
        statistic = GROUP_STATISTICS[group["statistic"]].title.lower()
        yield (
            f"One group of {counted(len(group['variables']), 'variable')}, named by the analyst, "
            f"was tested on its own ({statistic}), without adjustment."
        )


def _further_templates(outcome: Outcome) -> Iterator[str]:
    """Nothing is said of a method that was not run."""
    if outcome.call is None:
        return
    method, result = outcome.method, outcome.result
    yield from filter(None, (WORDS[outcome.key][key.format(result)] for key in method.sentences))
    if "lam" in outcome.call.keywords:
        yield f"The Lasso ran {WORDS['penalty']['given'].format(lam=f'{result.lam:.3g}')}."
    if method.methods and not (choice := method.methods[result.method]).vouched:
        yield choice.assumes


def _at_penalty(template: str, result: HierarchicalTest | Intervals) -> str:
    data = result.data
    genome = data.genotypes is not None and Model.of(data, distinct=True).genome
    penalty = WORDS["penalty"]["given" if result.lam_given else "set" if genome else "chosen"]
    return template.replace("{penalty}", penalty.format(lam=f"{result.lam:.3g}"))
