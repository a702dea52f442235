import csv
import io
from types import SimpleNamespace

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from hdexplore.charts.tables import to_csv
from hdexplore.charts.verdicts import disagreements
from hdexplore.ui.text import plain


@given(st.text("ab1 \n`*_~[]()<>!#$&;:|\\-+.=", min_size=1).filter(str.split))
def test_markdown_shows_any_text_as_it_is(text):
    opening, inline, _ = MarkdownIt().parse(plain(text))
    assert opening.type == "paragraph_open"
    assert {token.type for token in inline.children} <= {"text", "code_inline"}
    assert "".join(token.content for token in inline.children) == " ".join(text.split())


def test_ordinary_sentences_are_left_alone():
    sentence = "YXLD_at, HLA-B and rs12.3 (5%) are linked to y: see λ = 0.1."
    assert plain(sentence) == sentence


def test_the_prefix_of_streamlits_icons_is_broken_up_and_still_shown():
    markdown = plain("a:material/home:")
    assert ":material/" not in markdown
    _, inline, _ = MarkdownIt().parse(markdown)
    assert "".join(token.content for token in inline.children) == "a:material/home:"


def test_a_download_holds_no_formula_and_keeps_every_number():
    names = ["=1+1", "+1", "-1", "@A1", "\t=1", 'a"b', "a=b", "β"]
    table = pd.DataFrame({"variable": names, "estimate": -1 / 3})
    _, *rows = csv.reader(io.StringIO(to_csv(table).decode("utf-8-sig")))
    assert [row[0] for row in rows] == [f"'{name}" for name in names[:5]] + names[5:]
    assert {float(row[1]) for row in rows} == {-1 / 3}


@pytest.mark.parametrize(
    ("significant", "groups", "said"),
    [
        ("a", ["a"], None),
        ("", [], None),
        ("ab", ["a"], "in no finding on Hierarchy: b."),
        ("a", ["ab"], "only as part of a group on Hierarchy: a."),
        ("a", ["a", "c"], "not significant on Intervals: c."),
        ("a", ["a", "bc"], "1 group with no member"),
    ],
)
def test_each_kind_of_disagreement_is_named(significant, groups, said):
    p_adjusted = {name: 0.01 if name in significant else 0.5 for name in "abc"}
    table = pd.DataFrame({"p_adjusted": p_adjusted})
    findings = pd.DataFrame({"variables": [tuple(group) for group in groups]})
    tree = SimpleNamespace(flat=False, children=lambda node: groups[node][1:])
    test = SimpleNamespace(
        alpha=0.05, findings=findings, tree=tree, data=SimpleNamespace(noun="variable")
    )
    sentences = disagreements(SimpleNamespace(table=table), test)
    assert said in sentences[0] if said else not sentences
