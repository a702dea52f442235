import pytest

import hdexplore as hd


def test_the_table_is_that_of_the_visitors_lambda(open_page):
    data = hd.load_sample()
    path = hd.lasso_path(data)
    lam = path.lambdas[40]
    table = open_page("path", data, my_lambda=lam).dataframe[0].value.set_index("variable")
    assert table["lasso"].to_dict() == pytest.approx(path.at(lam).to_dict(), abs=1e-5)
    assert table["truth"].to_dict() == data.truth[table.index].to_dict()


def test_an_empty_selection_is_said_in_place_of_a_table(open_page):
    app = open_page("path", hd.load_sample("no_signal"), my_lambda=100.0)
    assert not app.dataframe
    assert "No variable is selected" in app.main.caption[0].value


@pytest.mark.parametrize("estimator", ["relaxed", "ridge"])
def test_another_estimator_is_shown_at_its_own_lambda_beside_the_lassos_error(open_page, estimator):
    data, app = hd.load_sample(), open_page("path")
    app.segmented_control(key="path-estimator").set_value(estimator).run()
    lam = hd.cross_validate_estimator(data, estimator).lambda_1se
    expected = hd.estimator_path(data, estimator, [lam]).at(lam)
    table = app.dataframe[0].value.set_index("variable")
    assert table[estimator].to_dict() == pytest.approx(expected.to_dict(), abs=1e-4)
    assert f"the Lasso has {hd.cross_validate(data).mean.min():.3g}" in app.main.markdown[0].value
