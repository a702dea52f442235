import re

import pytest

import hdexplore as hd
from tests.genome_files import write_study


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return hd.read_data(**write_study(tmp_path_factory.mktemp("study")), response="height")


def test_a_table_is_told_why_and_offered_the_sample(open_page, lead, widget):
    app = open_page("genome")
    assert "This page is for genotypes" in lead(app)
    widget(app, "button", "Load the sample genotypes").click().run()
    assert not app.exception
    assert "allowing for all other variants" in lead(app)


def test_it_leads_with_the_regions_and_computes_intervals_when_asked(open_page, lead, widget, data):
    app = open_page("genome", data)
    assert lead(app).startswith("Each of 2 regions on chromosomes")
    assert len(app.dataframe) == 1
    app.selectbox[0].select("rs250").run()
    app.multiselect[0].set_value(["rs250"])
    widget(app, "button", "Compute intervals").click().run()
    (row,) = app.dataframe[1].value.itertuples()
    assert (row.variable, row.counted) == ("rs250", "A")
    assert row.ci_low < -0.9 < row.ci_high


def test_nothing_found_is_explained(open_page, lead, data):
    app = open_page("genome", data.traits["noise"])
    assert lead(app).startswith("No region is significantly linked to noise")
    assert "What an empty result means" in [heading.value for heading in app.subheader]


def test_many_responses_state_their_error_rate(open_page, lead, widget, data):
    app = open_page("responses", data)
    app.multiselect[0].set_value(["height", "weight", "noise"]).run()
    assert "2 of 3 responses have findings" in lead(app)
    assert "For each response" in lead(app)
    widget(app, "toggle", "Hold α over all responses").set_value(True).run()
    assert "Over all 3 responses together" in lead(app)


def test_the_report_offers_the_regions(open_page, data):
    app = open_page("report", data)
    assert "findings.bed" in [button.label for button in app.get("download_button")]


@pytest.mark.parametrize("page", ["data", "intervals", "hierarchy", "selection"])
def test_genotypes_are_called_variants(open_page, data, page):
    main = open_page(page, data).main
    words = [each.value for kind in ("markdown", "caption", "subheader") for each in main.get(kind)]
    words += [each.proto.columns for each in main.dataframe]
    assert "variant" in " ".join(words).lower()
    assert not [text for text in words if re.search(r'[Vv]ariables?\b(?!s?":)', text)]
