"""A workbook, and two files, from the upload to the first picture."""

from pathlib import Path

from playwright.sync_api import expect

FILES = Path(__file__).parents[1] / "files"


def test_a_workbook_with_notes_before_its_data(dashboard):
    dashboard.upload(FILES / "excel_notes_first.xlsx", "yield")
    expect(dashboard.lead).to_contain_text("24 samples and 8 variables")
    expect(dashboard.main).to_contain_text("The variables are those of sheet Data")

    dashboard.choose("Sheet", "Notes")
    expect(dashboard.main).to_contain_text("Look at what was read: 3 samples and 2 columns")


def test_genes_in_rows_with_a_sample_sheet(dashboard):
    dashboard.source("Upload")
    files = dashboard.main.locator("input[type=file]")
    files.nth(0).set_input_files(FILES / "genes_in_rows.tsv")
    expect(dashboard.main).to_contain_text("24 samples and 9 columns")
    files.nth(1).set_input_files(FILES / "genes_in_rows_phenotypes.csv")
    expect(dashboard.main).to_contain_text("24 samples and 10 columns")
    dashboard.main.get_by_role("button", name="Use this table").click()
    expect(dashboard.lead).to_contain_text("24 samples and 8 variables to explain yield")
    expect(dashboard.main).to_contain_text("with no measurements: S25, S27 and S26")

    dashboard.go("Lasso path")
    dashboard.go("Data")
    dashboard.main.get_by_role("button", name="Change the files or the choices").click()
    dashboard.choose("Response", "MYC")
    dashboard.main.get_by_role("button", name="Use this table").click()
    expect(dashboard.lead).to_contain_text("7 variables to explain MYC")
