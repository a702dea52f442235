from pathlib import Path

import pandas as pd
from playwright.sync_api import expect

import hdexplore as hd
from tests.genome_files import write_study


def test_from_the_sample_to_regions_in_a_file_and_named_chromosomes(visit):
    dashboard = visit("genome")
    dashboard.main.get_by_role("button", name="Load the sample genotypes").click()
    expect(dashboard.lead).to_contain_text("allowing for all other variants")
    findings = hd.hierarchical_test(hd.load_sample("plink")).findings
    expect(dashboard.main.locator(".annotation").first).to_have_text(findings["lead"].iloc[0])
    dashboard.settle()
    with dashboard.page.expect_download() as download:
        dashboard.main.get_by_role("button", name="Download BED").click()
    assert Path(download.value.path()).read_text() == hd.to_bed(findings)
    dashboard.go("Many responses")
    expect(dashboard.main.locator(".textpoint", has_text="★").first).to_be_visible()
    dashboard.go("Hierarchy")
    expect(dashboard.main.get_by_role("tree")).to_contain_text("Chromosome 1")


def test_names_stay_text(dashboard, tmp_path):
    snp, other, chromosome, response = "<img/src=x/onerror=alert(1)>", "**a**", "$x$", "<b>y</b>"
    write_study(tmp_path)
    bim = pd.read_csv(tmp_path / "study.bim", sep="\t", header=None, dtype=str)
    bim = bim.replace({0: {"1": chromosome}, 1: {"rs70": snp, "rs250": other}})
    bim.to_csv(tmp_path / "study.bim", sep="\t", header=False, index=False)
    sheet = tmp_path / "study.pheno"
    sheet.write_text(sheet.read_text().replace("height", response).replace("weight", "_w_"))
    dashboard.source("Upload")
    dashboard.main.locator("input[type=file]").first.set_input_files(sorted(tmp_path.iterdir()))
    dashboard.choose("Response", response)
    dashboard.main.get_by_role("button", name="Use these genotypes").click()
    expect(dashboard.lead).to_contain_text(response)

    for title, said, drawn in [
        ("Genome", chromosome, other),
        ("Many responses", "_w_", chromosome),
        ("Selection", snp, other),
        ("Checks", "residuals", "Residual"),
        ("Network", "linked directly", snp[:8]),
    ]:
        dashboard.go(title)
        expect(dashboard.lead).to_contain_text(said)
        expect(dashboard.main.locator(".js-plotly-plot").first).to_contain_text(drawn)
        expect(dashboard.main.locator("img, .katex, b, em, strong")).to_have_count(0)
