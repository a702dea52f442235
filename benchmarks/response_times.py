"""Time the dashboard in Chromium against its limits: on the riboflavin data, or on a genome.

A single action is timed in the browser, from its input event to the start of the frame after the
one that shows the answer. A launch and an upload are timed by the clock on the wall, and include
the clicks on the way. A limit is met if 95% of the tries are within it, which is all of them where
there are fewer than twenty. The exit status is 1 if one is missed.
"""

import argparse
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from playwright.sync_api import Page, expect, sync_playwright
from rich.console import Console
from rich.table import Table

from benchmarks.datasets import DEFAULT_FOLDER
from hdexplore import launch
from tests.browser.driver import PATIENCE, Dashboard, serve
from tests.browser.screens import PathScreen, TreeScreen


def figure(name: str) -> str:
    return f"[class*=st-key-figure-{name}] .main-svg .trace"


PLOT = ".js-plotly-plot .main-svg .xtick"
CHARTS = {
    "Lasso path": ".path .flag-text",
    "Intervals": PLOT,
    "Hierarchy": "[role=treeitem]",
    "Data": PLOT,
    "Report": "[data-testid=stDownloadButton]",
    "Selection": figure("stability-paths"),
    "Checks": figure("the-residuals-and-their-local-mean"),
    "Network": figure("the-network-of-direct-links"),
    "Lessons": f".st-key-slide {PLOT}",
}
"""What shows that a page's chart is drawn. No page follows one with the same mark."""

GENOME_CHARTS = {
    "Genome": ".js-plotly-plot .annotation",
    "Hierarchy": CHARTS["Hierarchy"],
    "Intervals": PLOT,
    "Lasso path": CHARTS["Lasso path"],
}
LOCUS = "[class*=st-key-figure-the-variants-of-the-locus] .xtitle"
BAR = "[data-testid=stMain] [role=progressbar]"
LONG_WORK = "data.kind=simulation&data.settings.n=2000&data.settings.p=10000&format=1"
"""Data whose cross-validation takes several seconds."""

Measurement = tuple[str, float, list[float]]
"""What was timed, its limit, and the seconds that each try took."""


def answer_time(page: Page, event: str, selector: str, act: Callable[[], object]) -> float:
    """Seconds from the `event` that `act` causes until a change in `selector` is painted."""
    page.evaluate("([event, selector]) => armStopwatch(event, selector)", [event, selector])
    act()
    return float(page.evaluate("stopwatch")) / 1000


def until_painted(page: Page, selector: str) -> float:
    """The clock's reading once something that matches `selector` is on the screen."""
    page.evaluate("selector => untilPainted(selector)", selector)
    return time.perf_counter()


def upload_time(dashboard: Dashboard, file: Path) -> float:
    dashboard.source("Upload")
    dashboard.settle()
    start = time.perf_counter()
    dashboard.upload(file, "y")
    dashboard.click_page("Hierarchy")
    return until_painted(dashboard.page, CHARTS["Hierarchy"]) - start


def opening_times(dashboard: Dashboard, tries: int) -> Iterator[float]:
    """Open the largest wedge again and again, so as to go ever deeper into the tree."""
    page, tree = dashboard.page, TreeScreen(dashboard.page)
    for _ in range(min(tries, 20)):
        tree.press("Fit")
        labels = tree.wedges.evaluate_all("all => all.map(wedge => wedge.ariaDescription)")
        sizes = [label.split()[0].replace(",", "") for label in labels]
        largest = np.argmax([int(size) if size.isdigit() else 0 for size in sizes])
        wedge = tree.pin(tree.wedges.nth(int(largest)))
        yield answer_time(page, "pointerup", CHARTS["Hierarchy"], partial(tree.toggle, wedge))
        expect(tree.card.get_by_role("list")).to_be_visible()
    tree.press("Reset")


def alpha_times(dashboard: Dashboard, tries: int, shown: str = ".tree .legend") -> Iterator[float]:
    """Lower α and raise it again, which needs no test that was not made at 5%."""
    slider = dashboard.sidebar.get_by_role("slider")
    for key in ["ArrowLeft"] * min(tries, 3) + ["ArrowRight"] * min(tries, 3):
        dashboard.settle()
        yield answer_time(dashboard.page, "keydown", shown, partial(slider.press, key))


def dragging_times(dashboard: Dashboard, tries: int, stops: int = 31) -> Iterator[float]:
    """`stops` must be so few that each move reaches another λ."""
    page, path = dashboard.page, PathScreen(dashboard.page)
    dashboard.go("Lasso path")
    shares = np.linspace(0.15, 0.95, stops)
    path.drag(shares[1], shares[0], release=False)
    for point in [path.point(share) for share in [*shares[1:], *shares[-2::-1]][:tries]]:
        yield answer_time(page, "pointermove", ".lead", partial(page.mouse.move, *point))
    page.mouse.up()


def page_times(dashboard: Dashboard, tries: int, charts: dict[str, str]) -> Iterator[Measurement]:
    times: dict[str, list[float]] = {title: [] for title in charts}
    links = dashboard.page.get_by_test_id("stSidebarNav")
    dashboard.go(list(charts)[-1])
    for _ in range(1 + min(tries, 3)):
        for title, chart in charts.items():
            click = links.get_by_role("link", name=title).click
            times[title].append(answer_time(dashboard.page, "pointerup", chart, click))
            dashboard.settle()
    for title, seconds in times.items():
        yield f"Cached page: {title}", 0.5, seconds[1:]  # The first visit computes.


def waiting_times(dashboard: Dashboard, tries: int) -> Iterator[Measurement]:
    """Start long work and cancel it, again and again."""
    timed = partial(answer_time, dashboard.page, "pointerup")
    cancel, again = (
        dashboard.main.get_by_role("button", name=name) for name in ("Cancel", "Run again")
    )
    dashboard.settle()
    dashboard.click_page("Lasso path")
    cancel.click()
    shown, cancelled = [], []
    for _ in range(min(tries, 5)):
        expect(again).to_be_visible()
        expect(dashboard.page.locator(BAR)).to_have_count(0)
        shown.append(timed(BAR, again.click))
        cancelled.append(timed("[data-testid=stAlert]", cancel.click))
    yield "Long work shows its progress", 0.5, shown
    yield "Cancelling it", 0.5, cancelled


def locus_times(dashboard: Dashboard, tries: int) -> Iterator[float]:
    """Zoom into each of the other loci in turn, none of which has been drawn before."""
    page = dashboard.page
    box = page.get_by_role("combobox", name="Choose a locus")
    for k in range(1, 1 + min(tries, 4)):
        box.scroll_into_view_if_needed()  # Scrolling closes the list, so it has to come first.
        dashboard.settle()
        page.wait_for_timeout(500)
        box.click()
        yield answer_time(page, "pointerup", LOCUS, page.get_by_role("option").nth(k).click)


def measure_genome(page: Page, bed: Path, tries: int) -> Iterator[Measurement]:
    page.add_init_script(path=Path(__file__).with_name("stopwatch.js"))
    dashboard = Dashboard(page)
    with serve(env={"HDEXPLORE_FILE": str(bed.resolve())}, stdout=subprocess.DEVNULL) as address:
        page.goto(f"{address}/genome")
        until_painted(page, LOCUS)
        yield "Genome: another locus", 0.5, list(locus_times(dashboard, tries))
        caption = "[data-testid=stMain] [data-testid=stCaptionContainer]"
        yield "Genome: change of α", 0.5, list(alpha_times(dashboard, tries, caption))
        dashboard.go("Hierarchy")
        yield "Opening a node", 0.05, list(opening_times(dashboard, tries))
        yield "Change of α, no new test", 0.5, list(alpha_times(dashboard, tries))
        yield "Dragging λ", 0.05, list(dragging_times(dashboard, tries, 16))
        yield from page_times(dashboard, tries, GENOME_CHARTS)


def measure(page: Page, file: Path, tries: int) -> Iterator[Measurement]:
    page.add_init_script(path=Path(__file__).with_name("stopwatch.js"))
    dashboard = Dashboard(page)
    start = time.perf_counter()
    with serve(stdout=subprocess.DEVNULL) as address:
        page.goto(address)
        yield "Launch to the first chart", 5, [until_painted(page, PLOT) - start]
        yield "Upload to a drawn tree", 5, [upload_time(dashboard, file)]
        dashboard.settle()
        yield "Opening a node", 0.05, list(opening_times(dashboard, tries))
        yield "Change of α, no new test", 0.5, list(alpha_times(dashboard, tries))
        yield "Dragging λ", 0.05, list(dragging_times(dashboard, tries))
        yield from page_times(dashboard, tries, CHARTS)
        page.goto(f"{address}/?{LONG_WORK}")
        yield from waiting_times(dashboard, tries)


def report(measurements: list[Measurement]) -> bool:
    """Print the table, and say whether every limit was met."""
    table = Table("Response", "Tries", "Median", "95%", "Slowest", "Limit", "Met", box=None)
    verdicts = []
    for name, limit, seconds in measurements:
        median, high, slowest = np.quantile(seconds, [0.5, 0.95, 1], method="inverted_cdf")
        verdicts.append(high < limit)
        times = (f"{1000 * value:,.0f} ms" for value in (median, high, slowest, limit))
        table.add_row(name, str(len(seconds)), *times, "yes" if verdicts[-1] else "NO")
    Console(width=100).print(table)
    return all(verdicts)


def main() -> int:
    parser = argparse.ArgumentParser("python -m benchmarks.response_times", description=__doc__)
    parser.add_argument(
        "--data-dir", type=Path, default=DEFAULT_FOLDER, help="the folder with riboflavin.csv.gz"
    )
    parser.add_argument(
        "--genome", type=Path, metavar="BED", help="a study that benchmarks.genomes has written"
    )
    parser.add_argument("--tries", type=int, default=60, help="the most tries of each response")
    options = parser.parse_args()
    file = options.genome or options.data_dir / "riboflavin.csv.gz"
    if not file.is_file():
        parser.error(f"there is no {file}")
    if not (chromium := shutil.which("chromium")):
        parser.error("chromium is not on PATH")

    launch.prepare()  # The limit on launching leaves out the first ever, which compiles.
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(viewport={"width": 1280, "height": 900})
        page.set_default_timeout(PATIENCE)
        times = (measure_genome if options.genome else measure)(page, file, options.tries)
        return 0 if report(list(times)) else 1


if __name__ == "__main__":
    sys.exit(main())
