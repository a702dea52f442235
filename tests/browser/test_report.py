"""From a workbook to a report that opens offline, and back from its settings."""

import io
import zipfile
from itertools import zip_longest
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect
from typer.testing import CliRunner

import hdexplore as hd
from hdexplore.cli import main

NAMES = ["=1+1", "<img src=x onerror=alert(1)>", "**a**", 'a"b', "$x$", "</script>"]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """A workbook with a title row and genes in rows, and a sample sheet in another order."""
    folder = tmp_path_factory.mktemp("study")
    active = [f"x{j}" for j in range(1, 7)]
    data = hd.simulate(n=120, p=200, active=active, design="independent", snr=20)
    genes = data.to_frame().rename(columns=dict(zip(active, NAMES, strict=True))).round(3)
    genes.index = [f"S{i}" for i in range(data.n)]
    with pd.ExcelWriter(folder / "expression.xlsx") as book:
        genes.T.rename_axis("gene").to_excel(book, sheet_name="Expression", startrow=2)
        sheet = book.sheets["Expression"]
        sheet["A1"] = "Normalised expression"
        sheet["A4"].data_type = "s"  # Or =1+1 would be saved as a formula.
    samples = pd.DataFrame({"yield": data.y}, genes.index.rename("sample"))
    samples[::-1].to_csv(folder / "samples.csv")
    return folder / "expression.xlsx", folder / "samples.csv"


def saved(page, button):
    with page.expect_download() as download:
        button.click()
    return Path(download.value.path()).read_bytes()


def everything(dashboard):
    button = dashboard.main.get_by_role("button", name="Download everything")
    with zipfile.ZipFile(io.BytesIO(saved(dashboard.page, button))) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def differences(one, other):
    """Each file's first line that differs. pytest's own comparison of megabytes takes hours."""
    found = {}
    for name in one.keys() | other.keys():
        if one.get(name) != other.get(name):
            lines = zip_longest(one.get(name, b"").splitlines(), other.get(name, b"").splitlines())
            found[name] = str(next(((a, b) for a, b in lines if a != b), None))[:400]
    return found


def check_pictures(page, within, name):
    """The chart `within` an element saves as an SVG that shows `name`, and as a large PNG."""
    svg, png = (saved(page, within.get_by_role("button", name=kind)) for kind in ("SVG", "PNG"))
    assert name in "".join(ElementTree.fromstring(svg).itertext())
    image = Image.open(io.BytesIO(png))
    assert image.width > 2000
    assert image.convert("L").getextrema()[0] < 100  # Something dark is drawn.


def test_from_a_workbook_to_a_report_and_back(visit, files, tmp_path):
    first = visit()
    first.source("Upload")
    for k, file in enumerate(files):
        first.main.locator("input[type=file]").nth(k).set_input_files(file)
        expect(first.main).to_contain_text(f"120 samples and {201 + k} columns")
    first.main.get_by_role("button", name="Use this table").click()
    expect(first.lead).to_contain_text("200 variables to explain yield")
    first.go("Intervals")
    check_pictures(first.page, first.main.locator("[class*=st-key-figure-]").first, "</script>")
    first.go("Report")
    downloaded = everything(first)

    (tmp_path / "settings.json").write_bytes(downloaded["settings.json"])
    arguments = [files[0], "--settings", tmp_path / "settings.json", "--out", tmp_path / "again"]
    assert CliRunner().invoke(main, ["analyse", *map(str, arguments)]).exit_code == 0
    again = {path.name: path.read_bytes() for path in (tmp_path / "again").iterdir()}
    assert not differences(again, downloaded)

    second = visit("report")
    uploads = second.main.locator("input[type=file]")
    for k, file in enumerate([tmp_path / "settings.json", *files]):
        uploads.nth(k).set_input_files(file)
        second.settle()
    expect(second.main).to_contain_text("The settings were loaded")
    second.settle()
    assert not differences(everything(second), downloaded)


def test_the_report_draws_offline_and_keeps_names_as_text(browser, files, tmp_path):
    arguments = [files[0], "--phenotypes", files[1], "--out", tmp_path]
    assert CliRunner().invoke(main, ["analyse", *map(str, arguments)]).exit_code == 0
    address, faults = (tmp_path / "report.html").as_uri(), []
    with browser.new_context(offline=True) as context:
        page = context.new_page()
        for event in ("pageerror", "dialog"):
            page.on(event, faults.append)
        page.on("console", lambda line: line.type == "error" and faults.append(line.text))
        page.goto(address)
        expect(page.locator(".chart .cartesianlayer")).to_have_count(3)
        tree, forest = page.locator("#tree"), page.locator("[data-chart=intervals]")
        for name in NAMES:
            expect(tree).to_contain_text(name)
            expect(forest).to_contain_text(name[:10])
        check_pictures(page, tree, "</script>")
        check_pictures(page, forest, "$x$")

        items = tree.get_by_role("treeitem")
        items.filter(has_text="**a**").last.locator(".label").click()
        expect(tree.locator(".card dd").nth(1)).to_contain_text("%")
        before = items.count()
        tree.locator("[aria-expanded=false] .handle").first.click()
        assert items.count() > before
    assert not faults
