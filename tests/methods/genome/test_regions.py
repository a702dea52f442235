import pandas as pd
import pytest

import hdexplore as hd
from hdexplore.methods.genome.regions import regions, to_bed


def findings(*rows):
    table = pd.DataFrame(rows, columns=["chromosome", "start", "end", "size"])
    return table.astype({"start": "Int64", "end": "Int64"}).assign(lead="rs1", p_adjusted=0.01)


def test_bed_counts_from_zero_leaves_out_the_end_and_is_sorted():
    table = findings(("X", 5, 9, 2), ("10", 7, 7, 1), ("several", None, None, 900), ("2", 0, 3, 2))
    assert to_bed(table) == "2\t0\t3\trs1\t20\n10\t6\t7\trs1\t20\nX\t4\t9\trs1\t20\n"


def test_variants_without_a_place_get_no_line():
    assert to_bed(findings(("0", 5, 9, 2), ("unplaced", 1, 2, 2))) == ""


def test_no_name_breaks_a_line_of_bed():
    table = findings(("1", 5, 9, 2)).assign(response="=body\tmass\nindex", p_adjusted=0.0)
    assert to_bed(table) == "1\t4\t9\t_body_mass_index:rs1\t1000\n"


def test_findings_in_a_table_have_no_bed():
    with pytest.raises(hd.DataError, match="genotypes"):
        to_bed(pd.DataFrame({"size": [1]}))


def test_neighbours_make_a_region_and_vague_findings_swallow_none():
    table = findings(
        ("1", 1, 90_000_000, 5000),
        ("1", 5_000_000, 8_000_000, 30),
        ("1", 5_100_000, 5_100_000, 1),
        ("1", 9_000_000, 9_000_000, 1),
        ("1", 10_000_001, 10_000_001, 1),
        ("several", None, None, 9000),
    )
    assert regions(table).sort_index().tolist() == [
        "Chromosome 1, not located",
        *["1:5,000,000–9,000,000"] * 3,
        "1:10,000,001",
        "Not located",
    ]


def test_groups_of_a_table_that_share_variables_make_a_region():
    groups = [("a",), ("d",), ("b",), ("a", "b")]
    table = pd.DataFrame({"variables": groups, "size": map(len, groups)})
    assert regions(table).sort_index().tolist() == ["a and b", "d", "a and b", "a and b"]
