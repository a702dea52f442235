"""Retake the pictures in docs/images. Run `python -m docs.screenshots`, with chromium on PATH."""

import io
import shutil
from pathlib import Path

import pandas as pd
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from tests.browser.driver import PATIENCE, ROOT, Dashboard, serve
from tests.browser.screens import TreeScreen
from tests.data.writers import workbook

IMAGES = Path(__file__).parent / "images"
MARGIN = 12
LESSON = "lessons?lesson.name=groups&format=1"


def on_sample(page, key):
    return f"{page}?data.kind=sample&data.settings.key={key}&format=1"


def save(tab, name, top=None, bottom=None):
    """The page's column from the element `top` down to `bottom`, or else the whole window."""
    tab.settle()
    expect(tab.page.get_by_test_id("stSkeleton")).to_have_count(0)
    expect(tab.page.get_by_test_id("stToast")).to_have_count(0)
    tab.page.mouse.move(0, 0)
    tab.page.wait_for_timeout(1500)  # Charts and tables give no sign of having been painted.
    clip = None
    if top:
        column, first, last = (each.bounding_box() for each in (heading(tab), top, bottom or top))
        clip = {
            "x": column["x"] - MARGIN,
            "y": first["y"] - MARGIN,
            "width": column["width"] + 2 * MARGIN,
            "height": last["y"] + last["height"] - first["y"] + 2 * MARGIN,
        }
    picture = Image.open(io.BytesIO(tab.page.screenshot(clip=clip))).convert("RGB")
    picture.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=2).save(
        IMAGES / f"{name}.png", optimize=True
    )


def heading(tab):
    return tab.main.locator(".st-key-heading")


def first(tab, kind):
    return tab.main.get_by_test_id(kind).first


def from_a_workbook(tab):
    """The opening sample as a biologist has it: genes in rows, and a sheet on the samples."""
    table = pd.read_csv(ROOT / "sample_data" / "lone_and_group.csv", index_col="sample")
    content = workbook(
        Expression=table.drop(columns="yield").T.rename_axis("gene"), Samples=table[["yield"]]
    )
    tab.source("Upload")
    file = {"name": "cultures.xlsx", "mimeType": "application/octet-stream", "buffer": content}
    tab.main.locator("input[type=file]").first.set_input_files(file)
    use = tab.main.get_by_role("button", name="Use this table")
    expect(use).to_be_visible()
    save(tab, "upload", tab.main.get_by_role("radio", name="Upload"), use)
    use.click()
    expect(tab.sidebar).to_contain_text(file["name"])

    tab.go("Intervals")
    save(tab, "intervals", heading(tab), tab.main.get_by_role("button", name="Download PNG"))
    tab.go("Hierarchy")
    tree = TreeScreen(tab.page)
    tree.select(tree.findings.filter(has_text="transporter"))
    expect(tree.card.get_by_role("img")).to_be_visible()
    save(tab, "finding", tree.card)
    tab.go("Report")
    save(tab, "report", heading(tab), tab.main.get_by_test_id("stDownloadButton").last)


def main():
    expect.set_options(timeout=PATIENCE)
    with serve() as address, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))

        def visit(path="", height=1800):
            window = {"width": 1280, "height": height}
            page = browser.new_page(viewport=window, device_scale_factor=1.25)
            page.goto(f"{address}/{path}")
            tab = Dashboard(page)
            tab.settle()
            return tab

        from_a_workbook(visit())
        save(visit("hierarchy", 1020), "hierarchy")
        save(visit(LESSON, 720), "lesson")
        tab = visit(on_sample("genome", "plink"))
        save(tab, "genome", heading(tab), first(tab, "stDataFrame"))
        tab = visit(on_sample("hierarchy", "no_signal"))
        meaning = tab.main.get_by_role("heading", name="What an empty result means")
        save(tab, "empty", meaning, first(tab, "stDataFrame"))


if __name__ == "__main__":
    main()
