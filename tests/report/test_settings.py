import json
from inspect import signature
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

import hdexplore as hd
from hdexplore.cli import main
from hdexplore.report import Settings, analyse, digest
from hdexplore.report.keywords import KEYWORDS

# Never edit or regenerate these files: they stand for those that users have kept.
KEPT = Path(__file__).parent / "format1"
TEXT = (KEPT / "settings.json").read_text()


def edited(**changes):
    return json.dumps(json.loads(TEXT) | changes)


def test_a_file_of_format_1_opens_finds_its_data_and_runs():
    settings = Settings.from_json(TEXT)
    results = analyse(settings.origin.load(KEPT), settings).results
    assert (results.test.alpha, results.test.rule) == (0.1, "size")
    assert (results.fit.level, results.fit.adjustment) == (0.9, "bonferroni")
    assert list(results.fit.data.covariates) == ["age"]
    assert results.group.variables == ("g2", "g3")
    assert set(results.test.findings["variables"]) == {("g0",), ("g1",)}


def test_a_file_with_further_methods_opens_and_runs():
    settings = Settings.from_json((KEPT / "further.json").read_bytes())
    outcomes = analyse(settings.origin.load(KEPT), settings).results.further
    result = {outcome.key: outcome.result for outcome in outcomes}
    assert (result["stability"].threshold, result["stability"].bound) == (0.8, "unimodal")
    assert (result["post_selection"].method, result["model_set"].max_size) == ("randomised", 3)
    assert result["residuals"].group == ("g2", "g3")
    assert list(result["design"].support.index) == ["g0", "g1"]
    assert (len(result["network"].nodes), list(result["missing"].fills.index)) == (8, ["g5"])


def test_a_file_with_several_responses_opens_and_runs(tmp_path):
    line = ["analyse", "--settings", str(KEPT / "responses.json"), "--out", str(tmp_path)]
    assert "Over all 2 responses together" in CliRunner().invoke(main, line).stdout


def test_a_usual_file_has_no_key_that_the_first_release_would_refuse():
    assert json.loads(Settings.from_json(TEXT).to_json()).keys() == json.loads(TEXT).keys()


def test_what_is_read_is_written_again_unchanged():
    settings = Settings.from_json(TEXT)
    assert Settings.from_json(settings.to_json()) == settings
    assert Settings.from_json(TEXT.encode("utf-8-sig")) == settings


@pytest.mark.parametrize(
    ("section", "function"),
    [
        ("intervals", hd.desparsified_lasso),
        ("hierarchy", hd.hierarchical_test),
        ("path", hd.estimator_path),
        ("group", hd.group_test),
        ("stability", hd.stability_selection),
        ("post_selection", hd.post_selection),
        ("model_set", hd.model_confidence_set),
        ("residuals", hd.residual_tests),
        ("missing", hd.missing_sensitivity),
    ],
)
def test_every_keyword_of_the_format_is_still_taken(section, function):
    assert set(KEYWORDS[section]) <= set(signature(function).parameters)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (TEXT[:200], "damaged: it stops being JSON at line"),
        (b"\xff\xfe\xfd", "damaged"),
        ("[" * 100_000, "damaged"),
        (TEXT.replace('"alpha": 0.1', '"alpha": NaN'), "damaged"),
        (edited(intervals={"lam": 10**400}), "out of range"),
        ("[1]", "no settings file"),
        ('{"editor.tabSize": 4}', "no settings file"),
        (edited(format=2, data=None), "format 2.*Update"),
        (edited(hdexplore="9.0", intervals={"shrink": 1}), "9.0.*“shrink”.*Update"),
        (edited(alpha=5), "between 0 and 1"),
        (edited(intervals={"level": "high"}), '“level” in intervals cannot be "high"'),
        (edited(hierarchy={"rng": -1}), "negative"),
        (edited(group={"variables": [1]}), "list of names"),
        (edited(data={}), "“digest” is missing"),
        (TEXT.replace('"response"', '"progress"'), "progress"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_file_is_refused_with_its_cause(content, cause):
    with pytest.raises(hd.DataError, match=cause):
        Settings.from_json(content)


def places(node):
    for key, value in node.items():
        yield node, key
        if isinstance(value, dict):
            yield from places(value)


@given(st.integers(0), st.sampled_from([None, True, -1, 1e300, 10**400, "", "x", [], [[]], {}]))
def test_any_value_in_any_place_is_run_or_refused(where, value):
    file = json.loads(TEXT)
    every = list(places(file))
    node, key = every[where % len(every)]
    node[key] = value
    try:
        settings = Settings.from_json(json.dumps(file))
        data = (settings.origin or Settings.from_json(TEXT).origin).load(KEPT)
        files = analyse(data, settings).files
    except hd.DataError:
        return
    assert Settings.from_json(files["settings.json"]) == settings


def test_other_data_are_told_apart(study):
    def of(table):
        return hd.Dataset.from_arrays(table.drop(columns="weight"), table["weight"])

    settings, nudged = Settings.of(of(study)), study.copy()
    nudged.iloc[31, 7] += 1e-12
    assert settings.mismatch(of(study.copy())) is None
    assert "a value, a name or the response" in settings.mismatch(of(nudged))
    assert settings.mismatch(of(study.rename(columns={"g5": "h5"})))
    with pytest.raises(hd.DataError, match="60 samples and 20 variables, and these have 50 and 20"):
        analyse(of(study.head(50)), settings)


def test_the_digest_ignores_the_sign_of_zero_and_of_nan(study):
    x, y = study.to_numpy(copy=True)[:, :20], study["weight"].to_numpy()
    other = x.copy()
    x[0, :2], other[0, :2] = (0.0, np.nan), (-0.0, -np.nan)
    assert digest(hd.Dataset.from_arrays(x, y)) == digest(hd.Dataset.from_arrays(other, y))
