import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

import hdexplore as hd
from hdexplore.report.markup import columns

NAME = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def data(study):
    return hd.Dataset.from_arrays(
        study.drop(columns="weight").rename(columns={"g0": NAME}), study["weight"]
    )


def comparison(data):
    return hd.compare_methods(data, ["default", "classic"])


@pytest.mark.parametrize(
    "method", [hd.desparsified_lasso, hd.hierarchical_test, hd.lasso_path, comparison]
)
def test_a_result_shows_its_variables_as_text(data, method):
    shown = BeautifulSoup(method(data)._repr_html_(), "html.parser")
    assert not shown.select("img")
    assert {NAME, "g1"} <= {cell.text for cell in shown.select("td")}


@pytest.mark.parametrize("method", [hd.desparsified_lasso, hd.lasso_path, comparison, lambda d: d])
def test_a_figure_names_its_variables_as_text(data, method):
    figure = str(method(data).plot().to_dict())
    assert "&lt;img" in figure
    assert "<img" not in figure


def test_numbers_are_written_for_reading():
    table = pd.DataFrame({"size": [2, 66], "p_value": [0.0, 7.43e-9], "ci_low": [-np.inf, -1.1]})
    assert [column.cells for column in columns(table)] == [
        ["2", "66"],
        ["< 10⁻³⁰⁰", "7.4×10⁻⁹"],
        ["−∞", "−1.10"],
    ]


def test_the_curves_draw_the_results_own_numbers(data):
    path, cv = hd.lasso_path(data), hd.cross_validate(data)
    figure = path.plot(cv=cv)
    (line,) = figure.select_traces({"name": "g1"})
    assert line.y == pytest.approx((path.coef["g1"] * path.scale["g1"]).to_numpy())
    assert {shape.x0 for shape in figure.layout.shapes} == {cv.lambda_min, cv.lambda_1se}
    assert list(cv.plot().data[-1].y) == list(cv.mean)
    assert f"{cv.lambda_1se:.3g}" in cv._repr_html_()
    assert "60 samples and 20 variables" in data._repr_html_()


def test_the_dendrogram_in_a_notebook_is_the_page_that_is_saved(data, tmp_path):
    picture = hd.hierarchical_test(data).plot()
    picture.write_html(tmp_path / "tree.html")
    frame = BeautifulSoup(picture._repr_html_(), "html.parser").iframe
    assert frame["srcdoc"] == (tmp_path / "tree.html").read_text("utf-8")
