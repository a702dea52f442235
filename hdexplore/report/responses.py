"""The files of a run of many responses."""

from dataclasses import dataclass

from markupsafe import Markup
from plotly.offline import get_plotlyjs

from hdexplore.charts import bundle
from hdexplore.charts import responses as words
from hdexplore.charts.tables import to_csv
from hdexplore.data.wording import percent, without_keywords
from hdexplore.methods.genome.regions import to_bed
from hdexplore.methods.genome.responses import ManyResponses
from hdexplore.report.markup import columns, render
from hdexplore.report.pictures import bare
from hdexplore.report.saving import Files
from hdexplore.report.script import script
from hdexplore.report.settings import Settings, source_title

RESPONSES_FILES = (
    "report.html",
    "findings.csv",
    "overview.csv",
    "responses.csv",
    "analysis.py",
    "settings.json",
)
"""Genotypes add findings.bed."""

_MOST_ROWS = 500


@dataclass(frozen=True, eq=False, repr=False)
class ResponsesReport(Files):
    """The `result`, the `settings` that gave it, and the text of each file."""

    settings: Settings
    result: ManyResponses
    files: dict[str, bytes]

    @classmethod
    def of(cls, settings: Settings, result: ManyResponses) -> "ResponsesReport":
        code = script(settings)
        texts = {
            "report.html": _document(settings, result, code),
            "analysis.py": code,
            "settings.json": settings.to_json(),
        }
        if "chromosome" in result.findings:
            texts["findings.bed"] = to_bed(result.findings)
        files = {name: text.encode(errors="replace") for name, text in texts.items()}
        files["findings.csv"] = to_csv(result.findings)
        files["overview.csv"] = to_csv(result.overview.reset_index(allow_duplicates=True))
        files["responses.csv"] = to_csv(result.responses)
        return cls(settings, result, {name: files[name] for name in (*RESPONSES_FILES, *texts)})


def _document(settings: Settings, result: ManyResponses, code: str) -> str:
    findings = words.findings_shown(result)
    if genotypes := "lead" in findings:  # The region and its lead say more than a list of variants.
        findings = findings.drop(columns="variables")
    return render(
        "responses.html",
        settings=settings,
        source=source_title(settings.origin),
        alpha=percent(result.alpha),
        answer=words.answer(result),
        promise=words.promise(result),
        problems=words.problems(result),
        caption=words.grid_caption(result),
        findings=columns(findings.head(_MOST_ROWS)),
        more=max(len(findings) - _MOST_ROWS, 0),
        responses=columns(result.responses.drop(columns="problem")),
        notes={name: list(map(without_keywords, own)) for name, own in result.notes.items()},
        noun="variant" if genotypes else "variable",
        script=code,
        figures={} if findings.empty else {"overview": bare(words.overview_grid(result))},
        saving=Markup(bundle.sources("save")[2]),
        plotly=Markup(get_plotlyjs()),
    )
