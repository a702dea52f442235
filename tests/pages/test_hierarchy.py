import pytest

import hdexplore as hd
from hdexplore.charts.dendrogram import findings_table
from hdexplore.charts.findings import answer
from tests.charts.trees import above, chained_tree, with_findings


def test_it_leads_with_the_findings_and_the_promise(open_page, lead):
    app = open_page("hierarchy", alpha=0.01)
    findings = hd.hierarchical_test(hd.load_sample(), 0.01).findings
    assert f"these {len(findings)} groups" in lead(app)
    assert "at most 1% of studies" in lead(app)
    assert app.dataframe[0].value["p_adjusted"].tolist() == sorted(findings["p_adjusted"])


def test_an_empty_result_is_explained(open_page, lead):
    app = open_page("hierarchy", hd.load_sample("no_signal"))
    assert lead(app).startswith("No group")
    assert set(app.dataframe[0].value["verdict"]) == {"not significant"}


def test_a_group_that_intervals_cannot_find_is_remarked_on(open_page):
    app = open_page("hierarchy", hd.load_sample("tight_group"))
    assert "significant on Intervals" in app.info[0].value


@pytest.mark.parametrize(
    ("findings", "expected"),
    [
        ([(0, 0)], ["x1 is linked to y", "no finding is false"]),
        ([(0, 0), (9, 0)], ["x1 and x10 are each linked", "1 finding is false"]),
        ([(0, 2)], ["This group of 4 holds"]),
        ([(0, 9)], ["Signal present, not located: a group of 512"]),
        ([(0, 1), (8, 0), (512, 8)], ["these 2 groups", "Further signal", "2 findings are false"]),
    ],
)
def test_the_answer_fits_the_findings(findings, expected):
    tree = chained_tree(1024, chain=0)
    nodes = [above(tree, leaf, levels) for leaf, levels in findings]
    data, test = with_findings(tree, nodes, active=[0])
    sentence = answer(data, findings_table(data, test), 0.05)
    assert [part for part in expected if part not in sentence] == []
