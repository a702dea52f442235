import re
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

import hdexplore as hd
from hdexplore.charts import palette
from tests.browser.screens import PathScreen


@pytest.fixture(scope="module")
def data():
    return hd.load_sample()


@pytest.fixture(scope="module")
def cv(data):
    return hd.cross_validate(data)


@pytest.fixture
def dashboard(visit):
    return visit("path")


@pytest.fixture
def path(dashboard):
    return PathScreen(dashboard.page)


def shown(lam):
    return f"λ = {lam:.3g}"


def lambda_in(locator):
    return re.search(r"λ = [\d.]+", locator.inner_text()).group()


def table_heading(dashboard):
    return dashboard.main.get_by_role("heading", name="Selected at")


def test_each_jump_shows_the_fit_at_its_own_lambda(dashboard, path, data, cv):
    expect(path.lead).to_contain_text(shown(cv.lambda_1se))
    jumps = {
        "Minimum error": cv.lambda_min,
        "Theory": hd.theory_lambda(data),
        "One standard error": cv.lambda_1se,
    }
    for name, lam in jumps.items():
        path.jump(name)
        fit = hd.lasso_path(data, [lam])
        expected = (fit.entered.iloc[0] * fit.scale).sort_values(key=abs, ascending=False)
        expect(path.lead).to_contain_text(f"{shown(lam)} the Lasso selects {len(expected)} of")
        expect(path.lead).to_contain_text(f"{fit.explained[0]:.0%} of the variance")
        names = path.names.all_inner_texts()
        values = [float(text.replace("−", "-")) for text in path.values.all_inner_texts()]
        assert names == expected.index[: max(len(names), 3)].tolist()
        assert values == pytest.approx(expected[names].tolist(), rel=0.006)
        expect(table_heading(dashboard)).to_contain_text(shown(lam))


def test_the_picture_follows_the_hand_and_the_table_the_release(dashboard, path, cv):
    scatter = path.root.get_by_role("img", name="Observed against fitted")
    expect(path.lead).to_contain_text(shown(cv.lambda_1se))
    picture, place = scatter.evaluate("canvas => canvas.toDataURL()"), path.point(0.5)
    path.drag(0.3, 0.8, release=False)
    dragged = lambda_in(path.lead)
    assert dragged != shown(cv.lambda_1se) == lambda_in(table_heading(dashboard))
    assert scatter.evaluate("canvas => canvas.toDataURL()") != picture
    assert path.point(0.5) == place
    expect(path.lead).to_contain_text(re.compile(r"3 of 3 true effects, and \d+ variables with no"))
    expect(path.root.locator(".selection .truth")).to_have_count(3)

    dashboard.page.mouse.up()
    expect(table_heading(dashboard)).to_contain_text(dragged)
    expect(dashboard.sidebar).to_contain_text(f"Use my λ ({dragged.split()[-1]})")


def test_lambda_is_moved_by_keys_kept_between_pages_and_dropped_with_the_data(dashboard, path, cv):
    path.slider.press("End")
    path.slider.press("ArrowLeft")
    expect(table_heading(dashboard)).to_contain_text(shown(cv.lambdas[-2]))
    dashboard.go("Data")
    dashboard.go("Lasso path")
    expect(path.lead).to_contain_text(shown(cv.lambdas[-2]))

    dashboard.go("Data")
    other = next(sample for sample in hd.list_samples() if sample.key == "no_signal")
    dashboard.choose("Sample data set", other.title)
    expect(dashboard.sidebar).to_contain_text(other.title)
    dashboard.go("Lasso path")
    expect(path.lead).to_contain_text(
        shown(hd.cross_validate(hd.load_sample(other.key)).lambda_1se)
    )
    assert lambda_in(path.lead) == lambda_in(table_heading(dashboard))


def test_a_binary_response_is_fitted_as_a_probability(visit, tmp_path):
    data = hd.simulate(n=80, p=30, family="binomial")
    data.to_frame().assign(ill=data.y).to_csv(tmp_path / "ill.csv", index=False)
    dashboard = visit()
    dashboard.upload(tmp_path / "ill.csv", "ill")
    dashboard.go("Lasso path")
    path = PathScreen(dashboard.page)
    path.jump("Minimum error")
    explained = hd.lasso_path(data, [hd.cross_validate(data).lambda_min]).explained[0]
    expect(path.lead).to_contain_text(f"{explained:.0%} of the deviance of ill")
    expect(path.root).to_contain_text("Fitted probability")
    expect(path.root).not_to_contain_text("★")


def test_the_path_downloads_with_its_lambda_and_its_lines(path):
    with path.page.expect_download() as download:
        path.root.get_by_role("button", name="Download SVG").click()
    picture = ElementTree.parse(download.value.path()).getroot()
    words = " ".join(picture.itertext())
    assert "Lasso path for yield" in words
    assert lambda_in(path.lead) in words
    true_lines = picture.findall(f".//{{*}}path[@stroke='{palette.TRUTH}']")
    assert len(true_lines) == 2 * 3  # Each on both sides of λ.
