"""The examples in the manual and in the docstrings run, and print what they say."""

import doctest
import importlib
import re
import shutil
from pathlib import Path

import pytest

import hdexplore as hd

ROOT = Path(__file__).resolve().parents[1]
DOCS = ROOT / "docs"
REFERENCE = (DOCS / "api.md").read_text("utf-8")
OPTIONS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
WITH_EXAMPLES = [
    ".".join(path.relative_to(ROOT).with_suffix("").parts)
    for path in sorted((ROOT / "hdexplore").rglob("*.py"))
    if ">>> " in path.read_text("utf-8")
]


@pytest.mark.parametrize("module", WITH_EXAMPLES)
def test_docstrings(module, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    failed, attempted = doctest.testmod(importlib.import_module(module), optionflags=OPTIONS)
    assert attempted > 0
    assert failed == 0


def pages_with(text):
    return [path.name for path in sorted(DOCS.glob("*.md")) if text in path.read_text("utf-8")]


@pytest.fixture
def beside_the_samples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "sample_data", "sample_data")


@pytest.mark.usefixtures("beside_the_samples")
@pytest.mark.parametrize("page", pages_with(">>> "))
def test_sessions_in_the_manual(page):
    # A fence would count as output. Blank lines in its place keep the line numbers.
    text = re.sub(r"^```\w*$", "", (DOCS / page).read_text("utf-8"), flags=re.MULTILINE)
    examples = doctest.DocTestParser().get_doctest(text, {}, page, f"docs/{page}", 0)
    failed, attempted = doctest.DocTestRunner(optionflags=OPTIONS).run(examples)
    assert attempted > 0
    assert failed == 0


@pytest.mark.usefixtures("beside_the_samples")
@pytest.mark.parametrize("page", sorted(set(pages_with("```python")) - set(pages_with(">>> "))))
def test_programs_in_the_manual(page):
    """Each runs without an error. Those that do not make their own data are given some."""
    names = {"hd": hd, "data": hd.simulate(n=60, p=30, active=["x1", "x2"])}
    for program in re.findall(r"```python\n(.*?)```", (DOCS / page).read_text("utf-8"), re.S):
        exec(compile(program, f"docs/{page}", "exec"), names)


def test_the_reference_has_every_public_name():
    assert [name for name in hd.__all__ if not re.search(rf"[`.]{name}\b", REFERENCE)] == []


def test_the_readme_example(monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.S)
    exec(example, {})
    assert capsys.readouterr().out.count("kinase_3") == 3
