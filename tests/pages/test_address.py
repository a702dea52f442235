"""The format of links."""

from urllib.parse import parse_qsl, urlencode

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hdexplore import DataError
from hdexplore.ui.address import SECTIONS, decode, encode

NAMES = st.from_regex("[a-z_]{1,6}", fullmatch=True)
WORDS = st.text(max_size=8) | st.sampled_from(["true", "null", "1", "NaN", '"a"', "a&b=c#d", ""])
NUMBERS = st.integers(-(2**63), 2**63 - 1) | st.floats(allow_nan=False, allow_infinity=False)
VALUES = st.recursive(
    st.none() | st.booleans() | NUMBERS | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(NAMES | WORDS, inner, max_size=3),
    max_leaves=5,
)
SETTINGS = st.dictionaries(NAMES, VALUES, min_size=1, max_size=3)


def opened(query):
    return decode(parse_qsl(query, keep_blank_values=True))


@given(st.dictionaries(st.sampled_from(SECTIONS), SETTINGS, max_size=2))
def test_settings_come_back_exactly(sections):
    assert repr(opened(urlencode(encode(sections)))) == repr(sections)


def test_a_link_can_be_read_and_edited():
    query = urlencode(encode({"lesson": {"name": "hodges", "n": 100, "theta": 0.25}, "data": {}}))
    assert query == "lesson.name=hodges&lesson.n=100&lesson.theta=0.25&format=1"


def test_a_link_cut_anywhere_is_refused():
    query = urlencode(encode({"study": {"n": 1000, "methods": ["a", "b"]}}))
    for end in range(len("study"), len(query)):
        with pytest.raises(DataError, match="cut short"):
            opened(query[:end])


def test_what_trackers_append_is_passed_over():
    assert opened("utm_source=mail") == {}
    assert opened("study.n=5&format=1&fbclid=x") == {"study": {"n": 5}}


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("study.n=5&format=2", "format 2.*Update hdexplore"),
        ("study.n=5&format=one", "damaged"),
        ("study.n=5&study.n=6&format=1", "given twice"),
        ("study.n=5&study.n.k.j=6&format=1", "given twice"),
        ("study=5&format=1", "no setting"),
        ("stud.n=5&format=1", "does not know “stud.n”"),
        ("study.n=&format=1", "cannot be"),
        ("study.n=[1e999]&format=1", "cannot be"),
        (f"study.n={'9' * 30}&format=1", "cannot be"),
        (f"study.n={'[' * 1200}&format=1", "cannot be"),
        (f"study{'.a' * 1500}=1&format=1", "no setting"),
        (f"study.n={'a' * 5000}&format=1", "limit of 4,000 characters"),
    ],
    ids=lambda text: text[:30],
)
def test_refusals(query, message):
    with pytest.raises(DataError, match=message):
        opened(query)
