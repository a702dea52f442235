import pickle

import numpy as np
import pandas as pd
import pytest
import scipy.sparse

import hdexplore as hd

make = hd.Dataset.from_arrays
N = 40
CLASSES = np.repeat(["ALL", "AML", "CLL", "CML"], 10)


@pytest.fixture
def x():
    return np.random.default_rng(0).normal(size=(N, 5))


@pytest.fixture
def y():
    return np.random.default_rng(1).normal(size=N)


def told(data):
    return " ".join(data.notes)


def changed(array, where, value):
    array = array.copy()
    array[where] = value
    return array


def test_arrays_are_copied_and_frozen(x, y):
    for given in (x, np.asfortranarray(x), pd.DataFrame(x, copy=False)):
        data = make(given, y)
        np.testing.assert_array_equal(data.values, x)
        assert not np.shares_memory(data.values, np.asarray(given))
        assert not np.shares_memory(data.y, y)
    assert (data.values.flags.writeable, data.y.flags.writeable) == (False, False)
    assert (x.flags.writeable, y.flags.writeable) == (True, True)
    assert (data.n, data.p, data.family, data.notes, data.truth) == (N, 5, "gaussian", (), None)


def test_other_containers_give_the_same_values(x, y):
    gappy = changed(x, (3, 2), np.nan)
    forms = [gappy.tolist(), gappy.astype(str), gappy.astype(object), scipy.sparse.csr_array(gappy)]
    forms += [np.ma.array(x, mask=np.isnan(gappy)), pd.DataFrame(gappy).astype("Float64")]
    for form in [*forms, dict(zip("abcde", gappy.T, strict=True))]:
        np.testing.assert_array_equal(make(form, list(y)).values, gappy)


def test_pandas_labels_are_kept(x, y):
    frame = pd.DataFrame(x, [f"s{i}" for i in range(N)], list("abcde"))
    data = make(frame, pd.Series(y, frame.index, name="weight"))
    assert data.response == "weight"
    pd.testing.assert_frame_equal(data.to_frame(), frame)


def test_pandas_rows_in_another_order_are_refused(x, y):
    named = [f"s{i}" for i in range(N)]
    for index in (named, range(N)):
        with pytest.raises(hd.DataError, match=r"indexes of . and . disagree: row 1 "):
            make(pd.DataFrame(x, index), pd.Series(y, index)[::-1])
    assert make(pd.DataFrame(x, named), pd.Series(y)).sample_ids == tuple(named)


def test_an_id_column_of_a_frame_names_the_samples(x, y):
    data = make(pd.DataFrame(x).assign(patient_id=np.arange(N) * 3), y)
    assert (data.p, data.sample_ids[:2]) == (5, ("0", "3"))


REFUSALS = {
    "Too few rows.* 10 .* 9": lambda x, y: make(x[:9], y[:9]),
    "only 8 of 40 .* no y": lambda x, y: make(x, changed(y, slice(8, None), np.nan)),
    "40 rows but y has 39": lambda x, y: make(x, y[1:]),
    "40 rows but covariates has 39": lambda x, y: make(x, y, x[1:]),
    "5 columns but there are 2 names": lambda x, y: make(x, y, names="ab"),
    "y must be one column": lambda x, y: make(x, x),
    "rows of x differ": lambda x, y: make([[1, 2], [3]], y),
    "complex": lambda x, y: make(x + 1j, y),
    "y has no values": lambda x, y: make(x, y * np.nan),
    "y is constant": lambda x, y: make(x, np.full(N, 0.1)),
    "y is 1 in 4 samples.* 5": lambda x, y: make(x, np.arange(N) < 4),
    "x3 has an infinite value for sample 8": lambda x, y: make(changed(x, (7, 2), -np.inf), y),
    "y has an infinite value for sample 2": lambda x, y: make(x, changed(y, 1, np.inf)),
    "covariate1 has an infinite": lambda x, y: make(x, y, changed(y**2, 1, np.inf)),
    "x1 .* too large": lambda x, y: make(x * 1e200, y),
    "x1 .* too small": lambda x, y: make(x * 1e-200, y),
    "no variables": lambda x, y: make(np.ones((N, 3)), y),
    "x6 is a copy of the response": lambda x, y: make(np.c_[x, np.round(3 - 2 * y, 4)], y),
    "x1 is a copy": lambda x, y: make(np.c_[changed(y, y.argmax(), np.nan), x], y),
    "x6=b is a copy": lambda x, y: make(np.c_[x, np.repeat(["a", "b"], 20)], np.arange(N) < 20),
    "collinear: covariate3 follows from covariate1": lambda x, y: make(
        x[:, 2:], y, np.c_[x[:, :2], 2 * x[:, 0] + 1]
    ),
    "reproduced exactly": lambda x, y: make(x[:, 1:], y, np.c_[x[:, 0], y - x[:, 0]]),
    r"\(covariate1\) separate": lambda x, y: make(x, y > 0, y),
    "separate the classes": lambda x, y: make(x, y > 0, y > 1),
    "too many for 40 samples": lambda x, y: make(x, y, np.eye(N)[:, :35]),
    "both a covariate and a variable": lambda x, y: make(x, y, {"x2": x[:, 1]}),
    r"4 classes: ALL \(10\), AML .*event=": lambda x, y: make(x, CLASSES),
    "cannot be fitted as a number": lambda x, y: make(x, CLASSES, family="gaussian"),
    'codes of classes.*family="gaussian"': lambda x, y: make(x, np.arange(N) % 4 + 1),
    "40 classes": lambda x, y: make(x, y, family="binomial"),
    "no class MDS": lambda x, y: make(x, CLASSES, event="MDS"),
    "both AML": lambda x, y: make(x, CLASSES, event="AML", reference="AML"),
    "family must be": lambda x, y: make(x, y, family="poisson"),
    "limit of 250,000,000 cells": lambda x, y: make(np.broadcast_to(np.int8(0), (N, 10**7)), y),
}


@pytest.mark.parametrize("cause", REFUSALS)
def test_unusable_input_is_refused_with_its_cause(cause, x, y):
    with pytest.raises(hd.DataError, match=cause):
        REFUSALS[cause](x, y)


def test_a_strong_predictor_is_not_taken_for_a_copy(x, y):
    assert make(x, x[:, 0] + 0.01 * y).p == 5


def test_columns_that_say_nothing_are_left_out(x, y):
    x[:, 0], x[:, 1], x[1:, 2] = np.nan, changed(np.full(N, 0.3), 5, 0.1 + 0.2), 7
    data = make(x, changed(y, 0, np.nan))
    assert data.names == ("x4", "x5")
    assert "no values: x1" in told(data)
    assert "same value in every sample: x2 and x3" in told(data)


def test_incomplete_rows_are_left_out_together(x, y):
    age = changed(y**2, 1, np.nan)
    data = make(changed(x, 2, np.nan), changed(y, 0, np.nan), {"age": age})
    np.testing.assert_array_equal(np.c_[data.values, data.y, data.covariates], np.c_[x, y, age][3:])
    assert data.sample_ids[0] == "4"
    assert all(words in told(data) for words in ("no y: 1", "of age: 2", "is missing: 3"))


def test_repeated_names_stay_apart(x, y):
    data = make(x, y, names=["a", "a", "a (2)", "", "a"])
    assert data.names == ("a", "a (3)", "a (2)", "x4", "a (4)")


def test_text_becomes_indicators_in_its_place(x, y):
    soil = ["clay", "Clay ", "sand", "loam", None] * 8
    data = make(pd.DataFrame({"a": x[:, 0], "soil": soil, "b": x[:, 1]}), y)
    assert data.names == ("a", "soil=loam", "soil=sand", "b")
    assert data.categories == {"soil": ("soil=loam", "soil=sand")}
    expected = [[0, 0], [0, 0], [0, 1], [1, 0], [np.nan, np.nan]]
    np.testing.assert_array_equal(data.values[:5, 1:3], expected)


def test_letter_case_tells_genotypes_apart(x, y):
    assert make({"locus": ["AA", "Aa", "aa", "AA"] * 10}, y).names == ("locus=Aa", "locus=aa")


def test_a_categorical_of_numbers_is_a_category(x, y):
    data = make(x, y, pd.DataFrame({"batch": pd.Categorical([1, 1, 2, 3] * 10)}))
    assert list(data.covariates) == ["batch=2", "batch=3"]


@pytest.mark.parametrize(
    ("other", "event"),
    [(0, 1), (-1, 1), (2, 10), (False, True), ("control", "case"), ("WT", "KO"), ("a", "b")],
)
def test_two_values_are_binomial_and_the_event_is_named(x, other, event):
    data = make(x, [event] * 15 + [other] * 25)
    assert (data.family, data.y.tolist()) == ("binomial", [1] * 15 + [0] * 25)
    assert "(15 samples), compared with" in told(data)


def test_a_contrast_is_against_one_class_or_all_the_rest(x):
    rest, pair = make(x, CLASSES, event="AML"), make(x, CLASSES, event="aml", reference="CML")
    np.testing.assert_array_equal(rest.y, CLASSES == "AML")
    np.testing.assert_array_equal(pair.y, [1] * 10 + [0] * 10)
    np.testing.assert_array_equal(pair.values, x[np.isin(CLASSES, ["AML", "CML"])])


def test_class_codes_are_what_the_user_says(x):
    codes = np.arange(N) % 4 + 1
    np.testing.assert_array_equal(make(x, codes, family="gaussian").y, codes)
    for event in (3, 3.0, "3"):
        np.testing.assert_array_equal(make(x, codes, event=event).y, codes == 3)
    np.testing.assert_array_equal(make(x, codes > 1, event=False).y, codes == 1)


def test_the_digest_follows_every_cell_and_label(x, y):
    first = make(x, y)
    others = [
        make(changed(x, (17, 3), np.nextafter(x[17, 3], 9)), y),
        make(x, changed(y, 9, 0)),
        make(x, y, y**2),
        make(x, y, y**3),
        make(x, y, names="abcde"),
        make(x, y, response="z"),
        make(x, y, sample_ids=range(N)),
        make(x, y > 0),
        make(x, y > 0, family="gaussian"),
        first.with_response(y, truth=np.zeros(5)),
        first.with_response(y, truth=np.ones(5)),
    ]
    assert len({data.digest for data in [first, *others]}) == len(others) + 1
    assert make(np.asfortranarray(x), y).digest == first.digest
    assert pickle.loads(pickle.dumps(make(x, y))).digest == first.digest


def test_another_response_shares_the_design_and_not_the_old_notes(x, y):
    first = make(x, y > 0)
    second = first.with_response(y, truth=pd.Series({"x2": 1.5}))
    assert second.design is first.design
    assert (second.family, second.notes) == ("gaussian", ())
    assert second.truth.tolist() == [0, 1.5, 0, 0, 0]
    with pytest.raises(hd.DataError, match="each of the 40 samples"):
        first.with_response(changed(y, 0, np.nan))
