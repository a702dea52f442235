import io

import pytest

import hdexplore as hd
from hdexplore.data.grouping import read_grouping

DATA = hd.simulate(n=20, p=5, active=1)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (b"gene,pathway\nx1,a\nx2,01\n", {"x1": "a", "x2": "01"}),
        (b"x1\ta\nx1\ta\nx2\t\nother\tb\n", {"x1": "a", "other": "b"}),
        (b"gene;set\nx1;a\nx2;a\nx1;b\n", {"a": ["x1", "x2"], "b": ["x1"]}),
    ],
)
def test_a_table_gives_labels_or_overlapping_sets(content, expected):
    assert read_grouping(io.BytesIO(content), DATA) == expected


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"", "no variable|empty"),
        (b"a,x1\nb,x2\n", "first column"),
        (b"x1\nx2\n", "two columns"),
        (b"x1,a\nx2,b\nx3,c,d\n", "Line 3"),
    ],
)
def test_another_table_is_refused(content, said):
    with pytest.raises(hd.DataError, match=said):
        read_grouping(io.BytesIO(content), DATA)
