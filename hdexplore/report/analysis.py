"""Run what some settings describe, and turn the results into files."""

from dataclasses import dataclass, replace

import pandas as pd

from hdexplore import work
from hdexplore.charts.dendrogram import findings_table
from hdexplore.charts.tables import to_csv
from hdexplore.charts.verdicts import judged
from hdexplore.data import Dataset
from hdexplore.errors import DataError
from hdexplore.methods.genome.marginal import marginal_scan
from hdexplore.methods.genome.regions import to_bed
from hdexplore.methods.groups.hierarchy import hierarchical_test
from hdexplore.methods.groups.named_group import group_test
from hdexplore.methods.lasso.estimators import cross_validate_estimator, estimator_path
from hdexplore.methods.variables.desparsified import desparsified_lasso
from hdexplore.report import further
from hdexplore.report.document import Results, document
from hdexplore.report.paragraph import Methods, describe
from hdexplore.report.saving import Files
from hdexplore.report.script import script
from hdexplore.report.settings import Settings

FILES = {
    "report.html": "The results with their charts, in one file that opens offline.",
    "findings.csv": "The smallest groups of variables that each hold an effect.",
    "coefficients.csv": "An estimate, an interval and a p-value for each variable.",
    "methods.txt": "A methods paragraph for a paper, with its references.",
    "analysis.py": "A Python script that repeats the analysis.",
    "settings.json": "The settings, which the dashboard and the command load again.",
}
"""What a report consists of."""

GENOME_FILES = {
    "findings.bed": "The findings as regions, for a genome browser.",
    "loci.csv": "The joint findings beside the loci of marginal hits.",
}
"""What genotypes add."""

FURTHER_FILES = {method.file: method.holds for method in further.FURTHER.values()}
"""What the further methods add, if they are asked for and apply."""


@dataclass(frozen=True, eq=False, repr=False)
class Report(Files):
    """The `results` of an analysis, the `settings` that gave them, and the text of each file."""

    settings: Settings
    results: Results
    methods: Methods
    files: dict[str, bytes]

    @classmethod
    def of(cls, settings: Settings, results: Results) -> "Report":
        """Write up results that were computed under `settings`."""
        test, fit = results.test, results.fit
        methods = describe(settings, test, fit, results.scan, results.further)
        code = script(settings, results.further, genotypes=results.scan is not None)
        texts = {
            "report.html": document(settings, results, methods, code),
            "methods.txt": str(methods),
            "analysis.py": code,
            "settings.json": settings.to_json(),
        }
        files = {name: text.encode(errors="replace") for name, text in texts.items()}
        files["findings.csv"] = to_csv(findings_table(test.data, test))
        files["coefficients.csv"] = to_csv(_with_other_allele(judged(fit, test.alpha), test.data))
        files = {name: files[name] for name in FILES}
        if results.loci is not None:
            files["findings.bed"] = to_bed(test.findings).encode(errors="replace")
            files["loci.csv"] = to_csv(_with_other_allele(results.loci, test.data))
        for outcome in results.further:
            if outcome.part:
                files[outcome.method.file] = to_csv(outcome.part.csv)
        return cls(settings, results, methods, files)


def _with_other_allele(table: pd.DataFrame, data: Dataset) -> pd.DataFrame:
    """It takes both alleles to compare an effect with that of another study."""
    if data.variants is None:
        return table
    variants = table.get("lead", table.index)
    return table.assign(other=data.variants["other"].reindex(variants).array)


def analyse(
    data: Dataset, settings: Settings | None = None, *, progress: work.Progress | None = None
) -> Report:
    """Run both tests and the path under `settings`, or with the defaults, and write them up.

    Genotypes get the marginal scan in the place of the path. A further method that the settings
    ask for and that does not apply has its reason in the report.

    >>> import hdexplore as hd
    >>> report = analyse(hd.simulate(n=100, p=50, active=1, design="independent"))
    >>> len(report.results.test.findings), report.files["findings.csv"].count(b"found alone")
    (1, 1)
    """
    if settings is None:
        settings = Settings.of(data)
    elif mismatch := settings.mismatch(data):
        raise DataError(mismatch)
    asked = {key: given for key, given in settings.methods.items() if key in further.FURTHER}
    for key, given in asked.items():
        further.FURTHER[key].check(data, given)
    step, outcomes = 0.93 / (1 + len(asked)), []
    with work.running(progress):
        with work.stage(None, 0, step):
            results = _usual_results(data, settings)
        for k, (key, given) in enumerate(asked.items(), 1):
            with work.stage(further.FURTHER[key].title, k * step, (k + 1) * step):
                outcomes.append(further.run(key, given, results.test, results.fit))
        with work.stage("Writing the report", 0.93, 1):
            report = Report.of(settings, replace(results, further=tuple(outcomes)))
        work.report(1)
    return report


def _usual_results(data: Dataset, settings: Settings) -> Results:
    keywords = settings.methods
    with work.stage("Hierarchical test", 0, 0.38):
        test = hierarchical_test(data, settings.alpha, **keywords["hierarchy"])
    with work.stage("Intervals", 0.38, 0.86):
        fit = desparsified_lasso(data, **keywords["intervals"])
    path = cv = scan = None
    if data.genotypes is None:
        with work.stage(None, 0.86, 0.89):
            path = estimator_path(data, **keywords["path"])
        with work.stage(None, 0.89, 0.97):
            cv = cross_validate_estimator(data, **keywords["path"])
    else:
        with work.stage(None, 0.86, 0.97):
            scan = marginal_scan(data)
    with work.stage(None, 0.97, 1):
        group = group_test(data, **keywords["group"]) if keywords["group"]["variables"] else None
    return Results(test, fit, path, cv, group, scan)
