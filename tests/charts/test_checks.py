"""The sentences and pictures of the checks and the network."""

import numpy as np
import pytest
from scipy.spatial.distance import pdist

import hdexplore as hd
from hdexplore.charts import check_displays, checks
from hdexplore.charts.graph_layout import positions
from hdexplore.charts.network import answer, network_graph

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def data():
    whole = hd.simulate(150, 12, ["x1"], correlation=0.8, snr=0.5)
    x = whole.to_frame().rename(columns={"x1": MARKUP})
    x.iloc[:30, 0] = None
    return hd.Dataset.from_arrays(x, whole.y)


@pytest.mark.parametrize(
    "method",
    [hd.residual_tests, hd.missing_sensitivity, hd.design_diagnostics, hd.gaussian_network],
)
def test_every_result_has_a_picture_and_a_card_in_which_names_stay_text(data, method):
    result = method(data)
    figure = result.plot(**{"against": MARKUP} if method is hd.residual_tests else {})
    for shown in (str(figure.to_plotly_json()), result._repr_html_()):
        assert "&lt;img" in shown
        assert "<img" not in shown
    assert check_displays.card(result)[0].endswith(".")


def test_the_reading_follows_the_residuals():
    data = hd.simulate(200, 20, ["x1"], design="independent")
    x, noise = data.values[:, 0], np.random.default_rng(0).normal(size=200)
    for y, words in (
        (2 * x + noise, "no reason to doubt"),
        (2 * x + x**2 + noise, "along x1²"),
        (2 * x + noise * (1 + (x > 0)), "their findings stand"),
    ):
        assert words in str(checks.of_residuals(hd.residual_tests(data.with_response(y)), 0.05))


def test_a_finding_that_depends_on_the_fill_is_named(data):
    fragile = hd.missing_sensitivity(data, fills={MARKUP: (-50, 50)})
    assert "no longer significant" in checks.of_missing(fragile).answer
    steady = hd.missing_sensitivity(data, fills={MARKUP: (-0.1, 0.1)})
    assert "stays significant" in checks.of_missing(steady).answer


def test_linked_nodes_lie_close_and_no_two_coincide():
    first, second = np.array([0, 1, 2, 0, 5, 5, 5, 9]), np.array([1, 2, 3, 3, 6, 7, 8, 10])
    places = positions(13, first, second)
    assert np.linalg.norm(places[first] - places[second], axis=1) == pytest.approx(1, abs=0.25)
    assert pdist(places).min() > 0.7


def test_the_graph_draws_each_edge_and_a_focus_fades_the_rest():
    network = hd.gaussian_network(hd.simulate(300, 6, 0, correlation=0.7))
    lines = [trace for trace in network_graph(network, focus="x3").data if trace.mode == "lines"]
    assert sum(len(trace.x) for trace in lines) == 3 * len(network.edges) == 15
    assert sum(len(trace.x) for trace in lines if trace.opacity > 0.5) == 3 * 2


def test_a_network_without_edges_shows_what_is_merely_correlated():
    data = hd.load_sample()
    network = hd.gaussian_network(data, hd.hierarchical_test(data))
    assert network.edges.empty
    assert answer(network).startswith("No two of these")
    assert "Some are correlated, transporter_" in answer(network)
    (dotted,) = [trace for trace in network_graph(network).data if trace.mode == "lines"]
    assert "no direct link shown" in dotted.name
    assert len(dotted.x) > 3 * 10  # More pairs than those of the five transporters.
