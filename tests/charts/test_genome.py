from dataclasses import replace

import numpy as np
import pytest

import hdexplore as hd
from hdexplore.charts import genome
from hdexplore.charts.dendrogram import tree_payload
from hdexplore.charts.manhattan import locus_plot, manhattan, thinned
from hdexplore.charts.path import selected_table
from hdexplore.methods.genome.contrast import locus
from hdexplore.methods.genome.marginal import marginal_scan
from hdexplore.methods.lasso.upper_path import upper_lambdas
from hdexplore.report.pictures import forest
from tests.genome_files import SPACING, write_study


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return hd.read_data(**write_study(tmp_path_factory.mktemp("study")), response="height")


@pytest.fixture(scope="module")
def results(data):
    return marginal_scan(data), hd.hierarchical_test(data)


def test_thinning_keeps_few_points_and_hides_none():
    rng = np.random.default_rng(0)
    x, y = rng.random(380_000), -np.log10(rng.random(380_000))
    y[:20] = np.linspace(8, 30, 20)
    kept, floor = thinned(x, y, 30)
    assert len(kept) < 2500
    assert set(range(20)) <= set(kept)
    column = (x * len(floor)).astype(int)
    for j in rng.choice(np.flatnonzero(y > floor[column]), 200):
        above = y[kept][column[kept] == column[j]] - y[j]
        assert ((above >= 0) & (above <= 0.5)).any()


def test_the_contrast_counts_every_hit_once(results):
    scan, test = results
    table = genome.loci_table(scan, test)
    assert sorted(table["lead"]) == ["rs250", "rs70"]
    assert set(table["verdict"]) == {"joint and marginal"}
    assert table["hits"].sum() == len(scan.hits()) > 2
    assert table.set_index("lead")["estimate"].gt(0).to_dict() == {"rs70": True, "rs250": False}


def test_either_analysis_may_be_alone_with_a_locus(results):
    scan, test = results
    nothing_joint = genome.loci_table(scan, test.at(1e-300))
    assert nothing_joint.empty
    p_value = scan.table["p_value"].mask(scan.table["chromosome"] == "3", 0.5)
    p_value["rs150"] = 1e-9
    table = genome.loci_table(replace(scan, table=scan.table.assign(p_value=p_value)), test)
    assert dict(zip(table["lead"], table["verdict"], strict=True)) == {
        "rs70": "joint and marginal",
        "rs250": "joint only",
        "rs150": "marginal only",
    }


def test_the_truth_and_false_findings_are_marked(data):
    wrong = data.with_response(data.y, truth=np.eye(data.p)[70])
    scan, test = marginal_scan(wrong), hd.hierarchical_test(wrong)
    figure = manhattan(scan, 0.05, genome.loci_table(scan, test))
    names = {trace.name: trace.customdata for trace in figure.data}
    marked = [names[key][0][0] for key in ("Joint finding", "False finding", "True effect")]
    assert marked == ["rs70", "rs250", "rs70"]
    assert "1 finding is false" in genome.answer(test)


def test_a_locus_has_the_linkage_with_its_lead_and_ends_with_the_chromosome(data, results):
    scan, test = results
    rows = locus(scan, "rs97", 5 * SPACING)
    assert list(rows.index) == [f"rs{j}" for j in range(92, 100)]
    calls = data.to_frame()[rows.index]
    np.testing.assert_allclose(rows["linkage"], calls.corr()["rs97"] ** 2)
    figure = locus_plot(rows, "rs97", 1e-4, genome.loci_table(scan, test), [])
    assert sum(len(trace.x) for trace in figure.data if trace.mode == "markers") == 8


def test_the_tree_names_chromosomes_and_effects_name_their_allele(data, results):
    nodes = tree_payload(data, results[1])["nodes"]
    labelled = {node["label"]: node["size"] for node in nodes if "label" in node}
    assert labelled == {f"Chromosome {k}": 100 for k in (1, 2, 3)}
    assert "rs70 (A)" in forest(hd.desparsified_lasso(data, ["rs70"])).layout.yaxis.ticktext[0]
    path = hd.lasso_path(data, upper_lambdas(data))
    assert selected_table(data, path, 0).empty
    assert selected_table(data, path, 5)["counted"]["rs70"] == "A"


def test_results_draw_themselves(data, results):
    scan, test = results
    assert "Joint finding" in [trace.name for trace in scan.plot(test=test).data]
    assert "inflation" in scan._repr_html_()
    table = marginal_scan(hd.simulate(n=50, p=30, active=1))
    assert "Variables" in table.plot().layout.xaxis.title.text
