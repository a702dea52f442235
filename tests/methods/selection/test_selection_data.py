"""The three selection methods on awkward data, with the sentences and charts of their results."""

import html
from functools import partial

import numpy as np
import pandas as pd
import pytest

import hdexplore as hd
from hdexplore.charts import model_sets, post_selection, stability
from hdexplore.methods.selection import narrowing

METHODS = {
    "stability": (partial(hd.stability_selection, q=5, pairs=10), stability),
    "split": (hd.post_selection, post_selection),
    "models": (partial(hd.model_confidence_set, max_size=3), model_sets),
}
pytestmark = pytest.mark.parametrize("method", METHODS)


def run(method, data):
    """The variables that a method stands behind, its answer and its figure."""
    function, charts = METHODS[method]
    result = function(data)
    table, figure = charts.table(result), charts.figure(result)
    if method == "models":
        return set(result.needed), charts.answer(result), figure
    found = table.index[~table["verdict"].str.contains("not|but")]
    return set(found), charts.answer(result), figure


def draw(n=160, p=60):
    rng = np.random.default_rng(8)
    return pd.DataFrame(rng.normal(size=(n, p))).add_prefix("g"), rng.normal(size=n)


def test_a_covariate_takes_the_effect_of_its_proxy(method):
    x, noise = draw()
    age = x["g1"] + 0.3 * x.pop("g9")
    data = hd.Dataset.from_arrays(x, 2 * x["g0"] + 3 * age + noise, age.rename("age"))
    assert run(method, data)[0] == {"g0"}


def test_identical_columns_count_once(method):
    x, noise = draw()
    data = hd.Dataset.from_arrays(x.assign(copy=1 - 2 * x["g0"]), 2 * x["g0"] + noise)
    assert run(method, data)[0] == {"g0"}


def test_a_category_is_found(method):
    x, noise = draw()
    level = np.arange(160) % 4
    x["site"] = np.array(list("abcd"))[level]
    data = hd.Dataset.from_arrays(x, np.array([0, 3, -3, 0])[level] + noise)
    found = run(method, data)[0]
    assert found == (set(data.categories["site"][:2]) if method == "split" else {"site"})


def test_missing_cells_groups_and_a_binary_response(method):
    x, noise = draw(400)
    y = 2 * x["g0"] + noise > 0
    x = x.mask(np.random.default_rng(1).random(x.shape) < 0.05)
    data = hd.Dataset.from_arrays(x, y, groups=np.arange(400) // 2)
    assert run(method, data)[0] == {"g0"}


def test_replicates_of_noise_give_no_finding(method):
    x, noise = draw(40)
    groups = np.arange(160) // 4
    data = hd.Dataset.from_arrays(x.to_numpy()[groups], noise[groups], groups=groups)
    assert run(method, data)[0] == set()


def test_wide_genotypes_are_screened_and_never_unpacked_whole(method, monkeypatch):
    base = hd.load_sample("plink")
    name = base.truth.idxmax()
    data = hd.simulate(design=base, active=[name], snr=2, rng=1)
    monkeypatch.setattr(narrowing, "_WIDE_CELLS", 0)
    monkeypatch.setattr(narrowing, "PROMISING", 100)
    monkeypatch.setattr(type(data.values), "__array__", None)
    assert run(method, data)[0] == {name}


def test_names_stay_text(method):
    x, noise = draw()
    name = "<img src=x>"
    data = hd.Dataset.from_arrays(x.rename(columns={"g0": name}), 2 * x["g0"] + noise)
    _, answer, figure = run(method, data)
    assert name in answer
    assert "&lt;img" in str(figure.to_dict())
    assert "<img" not in str(figure.to_dict())


def test_a_result_shows_itself_in_a_notebook(method):
    function, charts = METHODS[method]
    result = function(hd.load_sample("lone_variable"))
    assert charts.promise(result) in html.unescape(result._repr_html_())
    assert "sensor_4" in str(result.plot().to_dict())


def test_progress_can_cancel(method):
    def cancel(share, _):
        if share > 0.2:
            raise hd.Cancelled

    with pytest.raises(hd.Cancelled):
        METHODS[method][0](hd.simulate(60, 100, 2), progress=cancel)
