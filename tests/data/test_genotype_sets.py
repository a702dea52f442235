"""Genotypes that come as a set of files for each chromosome."""

import errno
from dataclasses import replace
from unittest import mock

import pytest

import hdexplore as hd
from hdexplore.report import digest
from tests.data.genotype_writers import Study

STUDY = Study.draw()


def write(folder, name, chosen, study=STUDY):
    replace(study, calls=study.calls[chosen], variants=study.variants[chosen]).bed(folder)
    for path in list(folder.glob("a.*")):
        path.rename(path.with_stem(name))
    return folder / f"{name}.bed"


@pytest.mark.parametrize("pattern", ["chr*.bed", "chr*"])
def test_the_sets_are_read_as_their_merger_is(tmp_path, pattern):
    write(tmp_path, "chr10", slice(7, None))
    write(tmp_path, "chr9", slice(7))
    data = hd.read_data(sorted(tmp_path.glob(pattern)))
    assert digest(data) == digest(hd.read_data(STUDY.bed(tmp_path)))
    assert "Read 2 sets of genotypes alike: chr9.bed and chr10.bed." in data.notes


def test_sets_with_their_samples_in_another_order_are_refused(tmp_path):
    turned = replace(STUDY, people=STUDY.people[::-1])
    sets = [write(tmp_path, "one", slice(7)), write(tmp_path, "two", slice(7, None), turned)]
    with pytest.raises(hd.DataError, match=r"two\.fam and one\.fam do not list the same"):
        hd.read_data(sets)


def test_a_merged_set_beside_its_part_is_refused(tmp_path):
    sets = [write(tmp_path, "part", slice(7, None)), write(tmp_path, "whole", slice(None))]
    with pytest.raises(hd.DataError, match="share variants"):
        hd.read_data(sets)


def test_the_limit_holds_for_all_sets_together(tmp_path, monkeypatch):
    sets = [write(tmp_path, "one", slice(7)), write(tmp_path, "two", slice(7, None))]
    monkeypatch.setenv("HDEXPLORE_MAX_VARIANTS", "10")
    with pytest.raises(hd.DataError, match="with 13 variants"):
        hd.read_data(sets)


def test_calls_that_cannot_be_mapped_are_too_large_and_not_damaged(tmp_path):
    refusal = OSError(errno.ENOMEM, "Cannot allocate memory")
    with (
        mock.patch("numpy.memmap", side_effect=refusal),
        pytest.raises(hd.DataError, match="memory"),
    ):
        hd.read_data(STUDY.bed(tmp_path))
