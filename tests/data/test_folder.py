"""The data folder gives its own files and no others."""

import pytest

import hdexplore as hd
from hdexplore.data.reading.folder import DataFolder
from tests.data.genotype_writers import Study


@pytest.fixture
def folder(tmp_path):
    root = tmp_path / "data"
    (root / "study").mkdir(parents=True)
    Study.draw().bed(root / "study")
    (tmp_path / "data-private").mkdir()
    (tmp_path / "data-private/other.csv").write_text("a,b")
    (root / ".hidden").write_text("a,b")
    (root / "out.csv").symlink_to(tmp_path / "data-private/other.csv")
    (root / "out").symlink_to(tmp_path / "data-private")
    (root / "loop").symlink_to(root / "loop")
    (root / "in.fam").symlink_to(root / "study/a.fam")
    return DataFolder(root)


def test_its_files_and_links_among_them_are_offered(folder):
    assert folder.names() == ["in.fam", "study/a.bed", "study/a.bim", "study/a.fam"]
    assert hd.read_data(folder.paths("study/a.bed", as_set=True)).p == 13


def test_no_other_name_is_taken(folder):
    outside = str(folder.root.parent / "data-private/other.csv")
    for name in (
        "out.csv",
        "out/other.csv",
        "../data-private/other.csv",
        outside,
        ".hidden",
        "loop",
        "",
        "\0",
    ):
        with pytest.raises(hd.DataError, match="has no file"):
            folder.paths(name, as_set=True)


def test_a_companion_cannot_lead_out(folder):
    fam = folder.root / "study/a.fam"
    fam.symlink_to(fam.rename(folder.root.parent / "a.fam"))
    with pytest.raises(hd.DataError, match=r"a\.fam is a link that leads out"):
        folder.paths("study/a.bed", as_set=True)
