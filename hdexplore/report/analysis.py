"""Run what some settings describe, and turn the results into files."""

import io
import os
import zipfile
from dataclasses import dataclass
from pathlib import Path

from hdexplore import work
from hdexplore.charts.dendrogram import findings_table
from hdexplore.charts.tables import to_csv
from hdexplore.charts.verdicts import judged
from hdexplore.data import Dataset
from hdexplore.errors import DataError
from hdexplore.methods.desparsified import desparsified_lasso
from hdexplore.methods.estimators import cross_validate_estimator, estimator_path
from hdexplore.methods.hierarchy import hierarchical_test
from hdexplore.methods.named_group import group_test
from hdexplore.report import saving
from hdexplore.report.document import Results, document
from hdexplore.report.paragraph import Methods, describe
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


@dataclass(frozen=True, eq=False, repr=False)
class Report:
    """The `results` of an analysis, the `settings` that gave them, and the text of each file."""

    settings: Settings
    results: Results
    methods: Methods
    files: dict[str, bytes]

    @classmethod
    def of(cls, settings: Settings, results: Results) -> "Report":
        """Write up results that were computed under `settings`."""
        test, fit = results.test, results.fit
        methods, code = describe(settings, test, fit), script(settings)
        texts = {
            "report.html": document(settings, results, methods, code),
            "methods.txt": str(methods),
            "analysis.py": code,
            "settings.json": settings.to_json(),
        }
        files = {name: text.encode(errors="replace") for name, text in texts.items()}
        files["findings.csv"] = to_csv(findings_table(test.data, test))
        files["coefficients.csv"] = to_csv(judged(fit, test.alpha))
        return cls(settings, results, methods, {name: files[name] for name in FILES})

    def __repr__(self) -> str:
        return f"Report({', '.join(self.files)})"

    def save(self, folder: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Write all the files into `folder`, or none. Other files there are left alone."""
        saving.save(self.files, Path(folder), overwrite=overwrite)

    def zipped(self) -> bytes:
        """All the files, as a ZIP archive."""
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in self.files.items():
                archive.writestr(name, content)
        return buffer.getvalue()


def analyse(
    data: Dataset, settings: Settings | None = None, *, progress: work.Progress | None = None
) -> Report:
    """Run both tests and the path under `settings`, or with the defaults, and write them up.

    >>> import hdexplore as hd
    >>> report = analyse(hd.simulate(n=100, p=50, active=1, design="independent"))
    >>> len(report.results.test.findings), report.files["findings.csv"].count(b"found alone")
    (1, 1)
    """
    if settings is None:
        settings = Settings.of(data)
    elif mismatch := settings.mismatch(data):
        raise DataError(mismatch)
    keywords = settings.methods
    with work.running(progress):
        with work.stage("Hierarchical test", 0, 0.35):
            test = hierarchical_test(data, settings.alpha, **keywords["hierarchy"])
        with work.stage("Intervals", 0.35, 0.8):
            fit = desparsified_lasso(data, **keywords["intervals"])
        with work.stage(None, 0.8, 0.83):
            path = estimator_path(data, **keywords["path"])
        with work.stage(None, 0.83, 0.9):
            cv = cross_validate_estimator(data, **keywords["path"])
        with work.stage(None, 0.9, 0.93):
            group = (
                group_test(data, **keywords["group"]) if keywords["group"]["variables"] else None
            )
        with work.stage("Writing the report", 0.93, 1):
            report = Report.of(settings, Results(test, fit, path, cv, group))
        work.report(1)
    return report
