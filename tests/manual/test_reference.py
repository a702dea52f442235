"""What the manual states of names, signatures and limits is so in the code, and its links hold."""

import ast
import inspect
import posixpath
import re
from operator import attrgetter
from urllib.parse import unquote, urlsplit

import pytest

import hdexplore as hd
from tests.manual.pages import PAGES, ROOT, Page

REFERENCE = Page("docs/api.md")
SOURCE = "".join(path.read_text("utf-8") for path in (ROOT / "hdexplore").rglob("*.py"))
UNITS = {"": 1, "million": 10**6, "GB": 2**30}


def targets(page):
    """The file and the anchor of each link within the project."""
    for link in map(urlsplit, map(unquote, page.links)):
        if not link.scheme:
            path = posixpath.join(posixpath.dirname(page.name), link.path)
            yield posixpath.normpath(path) if link.path else page.name, link.fragment


@pytest.mark.parametrize("page", PAGES, ids=str)
def test_links_lead_to_files_and_headings(page):
    for name, anchor in targets(page):
        assert (ROOT / name).exists(), name
        assert not anchor or anchor in Page(name).anchors, f"{name}#{anchor}"


def test_the_readme_leads_to_every_page_and_every_picture_is_shown():
    listed = {"README.md"} | {name for name, _ in targets(Page("README.md"))}
    assert {page.name for page in PAGES} - listed == set()
    shown = {ROOT / name for page in PAGES for name, _ in targets(page)}
    assert set((ROOT / "docs" / "images").iterdir()) - shown == set()


def test_the_reference_has_every_public_name():
    assert [name for name in hd.__all__ if not re.search(rf"[`.]{name}\b", REFERENCE.text)] == []


def calls(page):
    """The code spans that call a public name. `level=` stands for a keyword with any value."""
    for span in page.spans:
        match = re.fullmatch(r"(?:hd\.)?((\w+)[\w.]*)(\([^()]*\))", span)
        if match and match[2] in hd.__all__:
            arguments = re.sub(r"=(?=[,)])", "=...", match[3].replace(", ...)", ")"))
            yield span, attrgetter(match[1])(hd), ast.parse(f"f{arguments}", mode="eval").body


@pytest.mark.parametrize("page", [page for page in PAGES if any(calls(page))], ids=str)
def test_calls_fit_their_signatures(page):
    for span, function, call in calls(page):
        signature = inspect.signature(function)
        keywords = {each.arg: each.value for each in call.keywords if each.arg}
        signature.bind_partial(*call.args, **keywords)
        if page == REFERENCE:  # It gives the parameters' own names and defaults.
            named = [argument.id for argument in call.args]
            assert named == list(signature.parameters)[: len(named)], span
            for name, value in keywords.items():
                assert ast.literal_eval(value) in (..., signature.parameters[name].default), span


def test_the_limits_are_those_of_the_code():
    text = Page("docs/limits.md").text + Page("docs/hosting.md").text
    variables = r"HDEXPLORE_(?:MAX|CACHE)_\w+"
    assert set(re.findall(variables, text)) == set(re.findall(variables, SOURCE))
    rows = re.findall(r"\| ([\d,]+) ?(\w*) \| `(\w+)` \|", Page("docs/limits.md").text)
    assert len(rows) > 10
    for number, unit, variable in rows:
        (default,) = re.findall(rf'Limit\(\s*"{variable}",\s*([^,]+),', SOURCE)
        assert int(number.replace(",", "")) * UNITS[unit] == eval(default), variable


def test_the_citation_and_the_changelog_are_of_this_release():
    assert f"\nversion: {hd.__version__}\n" in (ROOT / "CITATION.cff").read_text("utf-8")
    assert f"\n## {hd.__version__}\n" in Page("CHANGELOG.md").text
