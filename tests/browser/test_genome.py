from pathlib import Path

from playwright.sync_api import expect

import hdexplore as hd


def test_from_the_sample_to_regions_in_a_file_and_named_chromosomes(visit):
    dashboard = visit("genome")
    dashboard.main.get_by_role("button", name="Load the sample genotypes").click()
    expect(dashboard.lead).to_contain_text("allowing for all other SNPs")
    findings = hd.hierarchical_test(hd.load_sample("plink")).findings
    expect(dashboard.main.locator(".annotation").first).to_have_text(findings["lead"].iloc[0])
    dashboard.settle()
    with dashboard.page.expect_download() as download:
        dashboard.main.get_by_role("button", name="Download BED").click()
    assert Path(download.value.path()).read_text() == hd.to_bed(findings)
    dashboard.go("Many responses")
    expect(dashboard.main.locator(".heatmap-label", has_text="★").first).to_be_visible()
    dashboard.go("Hierarchy")
    expect(dashboard.main.get_by_role("tree")).to_contain_text("Chromosome 1")
