"""What `hdexplore analyse` prints: what reading did, and apart from that the answer."""

from collections.abc import Iterator

import pandas as pd

from hdexplore.charts import answers, genome, responses, verdicts
from hdexplore.cli.spelling import in_options
from hdexplore.data.wording import counted, listing, short
from hdexplore.methods.genome.regions import VAGUE, region_name
from hdexplore.methods.genome.responses import ManyResponses
from hdexplore.report.document import Results

_MOST_LISTED = 10


def of_one(results: Results) -> Iterator[str]:
    test, scan = results.test, results.scan
    yield answers.describe(test.data)
    yield from (f"  {in_options(note)}" for note in test.data.notes)
    yield ""
    yield results.summary() if scan is None else genome.answer(test)
    yield from _findings(test.findings)
    yield verdicts.group_promise(test)
    if scan is not None:
        yield genome.marginal(scan, test.alpha, results.loci)
        yield genome.inflation(scan)
    yield from (outcome.summary() for outcome in results.further)


def of_many(result: ManyResponses) -> Iterator[str]:
    if result.resumed:
        yield f"Took {counted(len(result.resumed), 'response')} from an earlier run."
    yield from map(in_options, responses.problems(result))
    yield responses.answer(result)
    yield from _findings(result.findings)
    yield responses.promise(result)


def _findings(findings: pd.DataFrame) -> Iterator[str]:
    """The strongest findings, a line each."""
    for row in findings.nsmallest(_MOST_LISTED, "p_adjusted").to_dict("records"):
        what = listing(row["variables"])
        if pd.notna(row.get("start")):
            place = region_name(row["chromosome"], int(row["start"]), int(row["end"]))
            others = f" and {row['size'] - 1:,} more" * (row["size"] > 1)
            what = f"{place}, {short(row['lead'])}{others}"
        elif row["size"] >= VAGUE:  # Its first few members are no likelier than the others.
            what = f"somewhere among {row['size']:,}"
        response = f"{short(row['response'])}: " if "response" in row else ""
        p_value = f"= {row['p_adjusted']:.2g}" if row["p_adjusted"] else "< 1e-300"
        yield f"  {response}{what} (adjusted p {p_value})"
    if len(findings) > _MOST_LISTED:
        yield f"  findings.csv has {len(findings) - _MOST_LISTED:,} more."
