"""The examples in the manual and in the docstrings run, and print what they say."""

import doctest
import importlib
import re
import shutil
from urllib.parse import parse_qsl, urlsplit

import pytest
from streamlit.testing.v1 import AppTest

from hdexplore.report import Settings
from tests.manual.pages import PAGES, ROOT, Page

OPTIONS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
WITH_EXAMPLES = [
    ".".join(path.relative_to(ROOT).with_suffix("").parts)
    for path in sorted((ROOT / "hdexplore").rglob("*.py"))
    if ">>> " in path.read_text("utf-8")
]
FROM_R, README = Page("docs/from-r.md"), Page("README.md")


@pytest.fixture(autouse=True)
def beside_the_samples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "sample_data", "sample_data")


@pytest.mark.parametrize("module", WITH_EXAMPLES)
def test_docstrings(module):
    failed, attempted = doctest.testmod(importlib.import_module(module), optionflags=OPTIONS)
    assert attempted > 0
    assert failed == 0


def run(page):
    """Its sessions and programs in order, from nothing. Returns the names that they define."""
    names = {}
    for code in page.fences("python"):
        session = doctest.DocTestParser().get_doctest(code, names, page.name, page.name, 0)
        if session.examples:
            runner = doctest.DocTestRunner(optionflags=OPTIONS)
            assert runner.run(session, clear_globs=False).failed == 0
            names = session.globs
        else:
            exec(compile(code, page.name, "exec"), names)
    return names


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if page.fences("python") and page not in (FROM_R, README)],
    ids=str,
)
def test_a_page(page):
    assert run(page)


def test_the_readme_finds_the_gene_three_times(capsys):
    run(README)
    assert capsys.readouterr().out.count("kinase_3") == 3


def test_the_counterparts_of_calls_in_r():
    names = run(FROM_R)
    cells = re.findall(r"^\| `.*? \| (.*?) \|", FROM_R.text, re.MULTILINE)
    assert len(cells) > 30
    for call in re.findall("`(.*?)`", " ".join(cells)):
        assert eval(call, names) is not None, call


def test_the_example_of_settings_opens():
    (example,) = Page("docs/report.md").fences("json")
    assert Settings.from_json(example).alpha == 0.05


def test_the_examples_of_links_open():
    (examples,) = Page("docs/lessons.md").fences("text")
    for link in map(urlsplit, examples.split()):
        app = AppTest.from_string("from app import main\nmain()", default_timeout=300)
        app.query_params = dict(parse_qsl(link.query))
        app.run().switch_page(str(ROOT / "pages" / f"{link.path[1:]}.py")).run()
        assert [*app.exception, *app.error, *app.warning] == []
        assert app.query_params.keys() >= dict(parse_qsl(link.query)).keys()
