"""Each genotype format, as programs write it and as it gets damaged."""

import gzip
import io
import mmap
import shutil
import subprocess

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hdexplore as hd
from hdexplore.data import open_file
from hdexplore.data.reading.genotypes import lines
from hdexplore.data.reading.genotypes.fileset import latest_set
from tests.data.genotype_writers import Study, bgzip

FORMATS = ("bed", "pgen", "raw", "vcf")


@pytest.fixture
def study():
    return Study.draw()


@pytest.fixture
def read(study, tmp_path):
    return lambda source, **more: hd.read_data(source, phenotypes=study.pheno(tmp_path), **more)


def change(path, old, new, count=-1):
    content = path.read_bytes()
    assert old in content
    path.write_bytes(content.replace(old, new, count))
    return path


def upload(path):
    file = io.BytesIO(path.read_bytes())
    file.name = path.name
    return file


def check(data, study):
    assert data.names == tuple(study.variants["ID"])
    assert set(data.variants["counted"]) == {"G"}
    np.testing.assert_array_equal(data.to_frame(), study.values)
    np.testing.assert_array_equal(data.y, study.people["PHENOTYPE"])


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize("way", ["path", "upload", "crlf", "small blocks"])
def test_every_format_gives_the_same_data(study, read, tmp_path, monkeypatch, form, way):
    source = getattr(study, form)(tmp_path)
    if way == "upload":
        source = [upload(path) for path in tmp_path.iterdir()]
    if way == "crlf":
        for path in tmp_path.iterdir():
            if path.suffix not in (".bed", ".pgen"):
                path.write_bytes(
                    b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n") + b"\r\n"
                )
    if way == "small blocks":
        monkeypatch.setattr(lines, "_BLOCK_BYTES", 50)
    check(read(source), study)


@pytest.mark.parametrize("name", ["a", "a.bim", "a.fam", "a.pvar", "a.psam"])
def test_any_file_or_the_prefix_opens_a_set(study, tmp_path, name):
    (study.pgen if ".p" in name else study.bed)(tmp_path)
    check(hd.read_data(str(tmp_path / name)), study)


def test_a_bed_is_mapped_and_not_read(study, tmp_path):
    owner = hd.read_data(study.bed(tmp_path)).genotypes.panel.calls.packed
    while isinstance(owner, np.ndarray):
        owner = owner.base
    assert isinstance(owner, mmap.mmap)


def test_an_old_bed_with_a_row_for_each_sample(tmp_path):
    study = Study.draw(p=301, missing=0.002)
    check(hd.read_data(study.bed(tmp_path, by_sample=True), components=0), study)


def test_only_the_latest_file_or_set_in_an_upload_box_is_used():
    names = ["old.csv", "a.bed", "a.fam", "b.bed", "a.bim", "a.pheno"]
    assert latest_set(names, 2) == [1, 2, 4]
    assert latest_set(names, 1) == [5]
    assert latest_set(names[:4], 1) == [3]
    assert latest_set([], 0) == []


def test_compressed_files(study, read, tmp_path):
    text = study.vcf(tmp_path).read_bytes()
    check(read(io.BytesIO(gzip.compress(text))), study)
    check(read(io.BytesIO(b"".join(bgzip(text)))), study)
    pvar = study.pgen(tmp_path).with_suffix(".pvar")
    (tmp_path / "a.pvar.zst").write_bytes(pa.compress(pvar.read_bytes(), "zstd", asbytes=True))
    pvar.unlink()
    check(read(tmp_path / "a.pgen"), study)
    for cut in (gzip.compress(text)[:-30], b"".join(bgzip(text)[:-1])):
        with pytest.raises(hd.DataError, match=r"incomplete|cut short"):
            read(io.BytesIO(cut))


CALLS = {"0/0": 0, "0|1": 1, "1/0": 1, "1|1": 2, "./.": -9, ".|.": -9}
ODD_CALLS = CALLS | {"0": 0, "1": 2, ".": -9, "0/.": -9, "./1": -9, "|1|0": 1}


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(0, 99), st.integers(1, 70), st.booleans(), st.sampled_from(["", ":9,0:.", ":7"]))
def test_calls_of_any_spelling_are_counted(tmp_path_factory, seed, n, odd, rest):
    known, study = ODD_CALLS if odd else CALLS, Study.draw(n, 4)
    cells = np.random.default_rng(seed).choice(list(known), (4, n))
    path = study.vcf(tmp_path_factory.getbasetemp(), cells + rest, "GT:AD:DP" if rest else "GT")
    stored = open_file(path).genotypes
    found = np.nan_to_num(stored.calls.values(np.arange(4), np.arange(n)), nan=-9)
    np.testing.assert_array_equal(found, np.vectorize(known.get)(cells))
    halves = np.isin(cells, ["0/.", "./1"]).sum()
    assert (f"Took {halves} half call" in " ".join(stored.notes)) == (halves > 0)


@pytest.mark.parametrize("form", ["vcf", "pgen"])
def test_each_allele_but_the_commonest_is_a_variant(study, read, tmp_path, form):
    alleles = np.random.default_rng(1).choice(3, (13, 41, 2), p=[0.2, 0.5, 0.3]).astype(np.int32)
    alleles[1:] %= 2
    study.variants.loc[0, "ALT"] = "G,TT"

    def append(writer, j):
        writer.append_alleles(alleles[j].ravel(), allele_ct=2 + (j == 0))

    cells = alleles[..., 0].astype(str) + "/" + alleles[..., 1].astype(str)
    vcf = form == "vcf"
    data = read(
        study.vcf(tmp_path, cells) if vcf else study.pgen(tmp_path, append, allele_ct_limit=3)
    )
    assert data.names[:3] == ("rs0:A", "rs0:TT", "rs1")
    assert data.variants[["counted", "other"]][:2].to_numpy().tolist() == [
        ["A", "G,TT"],
        ["TT", "A,G"],
    ]
    expected = [(alleles[j] == k).sum(axis=1) for j, k in ((0, 0), (0, 2), (1, 1))]
    np.testing.assert_array_equal(data.values[:, :3].T, expected)


def test_dosages_are_never_rounded_in_silence(study, read, tmp_path):
    def append(writer, j):
        dosages = study.calls[j].astype(np.float32)
        dosages[0] = 0.5 if j == 12 else dosages[0]
        writer.append_dosages(dosages)

    data = read(study.pgen(tmp_path, append, dosage_present=True))
    assert np.isnan(data.values[0, 12])
    assert "holds dosages" in " ".join(data.notes)
    assert "dosages" not in " ".join(read(study.pgen(tmp_path, hardcall_phase_present=True)).notes)
    assert "holds dosages" in " ".join(read(study.vcf(tmp_path, fields="GT:DS")).notes)
    with pytest.raises(hd.DataError, match=r"Line 3 .* FORMAT is DS"):
        read(study.vcf(tmp_path, study.calls + 0.1, "DS"))
    raw = study.raw(tmp_path)
    check(read(change(raw, b" 2\n", b" 2.00\n")), study)
    with pytest.raises(hd.DataError, match=r'"2.001" under rs12_G.*not rounded'):
        read(change(raw, b" 2.00\n", b" 2.001\n"))


def test_variants_get_names_of_their_own(study, read, tmp_path):
    study.variants.loc[:4, ["ID", "POS", "ALT"]] = [
        [".", 5, "G"], [".", 6, "G"], [".", 6, "T"], ["rs9", 7, "C"], ["rs9", 7, "C"],
    ]  # fmt: skip
    names = read(study.bed(tmp_path)).names
    assert names[:5] + names[9:10] == (
        "1:5", "1:6:A:G", "1:6:A:T", "rs9:A:C", "rs9:A:C (2)", "rs9:A:G",
    )  # fmt: skip


def test_variants_are_put_in_the_order_of_the_genome(study, read, tmp_path):
    study.variants["CHROM"] = ["chr2"] * 4 + ["chr10"] * 5 + ["scaffold_1"] * 4
    order = np.random.default_rng(0).permutation(13)
    shuffled = Study(study.calls[order], study.variants.iloc[order].reset_index(), study.people)
    shuffled.variants.loc[shuffled.variants["ID"] == f"rs{order[order < 4][-1]}", "CHROM"] = "2"
    data = read(shuffled.bed(tmp_path))
    check(data, study)
    assert list(data.variants["chromosome"]) == list(study.variants["CHROM"])
    assert list(data.variants["chromosome"].cat.categories) == ["chr2", "chr10", "scaffold_1"]


def test_a_raw_file_gives_what_its_headings_hold(study, read, tmp_path):
    study.variants["ID"] = study.variants["CHROM"] + ":" + study.variants["POS"].astype(str)
    raw = change(study.raw(tmp_path), b"_G", b"_G(/A)")
    data = read(change(raw, b"2:1300_G(/A)", b"2:1200_HET"))
    assert data.p == 12
    assert data.variants.iloc[-1].tolist()[:4] == ["2", 1200, "G", "A"]


@pytest.mark.parametrize(
    ("form", "ending", "damage", "cause"),
    [
        ("bed", ".bed", lambda b: b[:-5], r"a.bed is shorter \(141 bytes\).*\(146 bytes\)"),
        ("bed", ".bed", lambda b: b"", "a.bed is empty"),
        ("bed", ".bed", lambda b: b"chr1\t1\t2\n", "a.bed does not start as PLINK"),
        ("bed", ".bim", None, "a.bim is missing"),
        ("bed", ".fam", None, "a.fam is missing"),
        ("bed", ".bim", lambda b: b.partition(b"\n")[2], "a.bed is longer"),
        ("bed", ".bim", lambda b: b.replace(b"\t300", b"\tx"), 'Line 3 of a.bim has "x"'),
        ("bed", ".bim", lambda b: b[:-5], "Line 13 of a.bim has only 4"),
        ("bed", ".bim", lambda b: b"", "a.bim lists no variants"),
        ("bed", ".fam", lambda b: b.replace(b"s2 0", b"s2"), "Line 3 of a.fam has 5 columns"),
        ("pgen", ".pgen", lambda b: b[:-9], "a.pgen is a damaged, incomplete"),
        ("pgen", ".psam", lambda b: b[: b.rindex(b"f40")], "holds 41 samples, and a.psam lists 40"),
        ("pgen", ".pvar", None, "a.pvar is missing"),
        ("vcf", ".vcf", lambda b: b[:-9], "Line 15 .* 39 of the 41 samples"),
        ("vcf", ".vcf", lambda b: b[:-1] + b"\t0/0", "Line 15 .* more calls"),
        ("vcf", ".vcf", lambda b: b[:-4] + b"0/2", '"0/2" for sample s40'),
        ("vcf", ".vcf", lambda b: b[:-1] + b"/1", "no haploid or diploid call"),
        ("vcf", ".vcf", lambda b: b + b, "Line 16 .* second header"),
        ("vcf", ".vcf", lambda b: b[: b.index(b"\tFORMAT")], "names no samples"),
        ("vcf", ".vcf", lambda b: b[: b.index(b"\n1\t")], "no variants"),
        ("raw", ".raw", lambda b: b[:-5], "Line 42 of a.raw has 11 calls"),
    ],
)
def test_a_damaged_file_is_refused_with_the_cause(
    study, read, tmp_path, form, ending, damage, cause
):
    main = getattr(study, form)(tmp_path)
    path = main.with_suffix(ending)
    path.write_bytes(damage(path.read_bytes())) if damage else path.unlink()
    with pytest.raises(hd.DataError, match=cause):
        read(main)


def test_a_line_deleted_from_the_fam_is_noticed_though_the_size_fits(tmp_path):
    bed = Study.draw(n=40).bed(tmp_path)
    fam = bed.with_suffix(".fam")
    fam.write_text(fam.read_text().partition("\n")[2])
    with pytest.raises(hd.DataError, match=r"more samples than the 39 of a\.fam"):
        hd.read_data(bed)


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize(("limit", "value"), [("VARIANTS", "12"), ("PACKED_BYTES", "142")])
def test_the_limits_hold_for_every_format(study, read, tmp_path, monkeypatch, form, limit, value):
    path = getattr(study, form)(tmp_path)
    monkeypatch.setenv(f"HDEXPLORE_MAX_{limit}", str(int(value) + 1))
    read(path)
    monkeypatch.setenv(f"HDEXPLORE_MAX_{limit}", value)
    with pytest.raises(hd.DataError, match=f"limit of {value} "):
        read(path)


@pytest.mark.skipif(not shutil.which("plink2"), reason="plink2 is not installed")
def test_the_filters_keep_what_plink_keeps(tmp_path):
    rng, study = np.random.default_rng(2), Study.draw(n=120, p=300)
    study.variants["CHROM"] = ["1"] * 150 + ["X"] * 150
    study.variants["POS"] += 5_000_000
    strands = rng.random((2, 300, 120)) < rng.uniform(0, 0.15, (300, 1))
    strands[1, 150:, ::2] = strands[0, 150:, ::2]
    study.calls = strands.sum(axis=0)
    gaps = rng.uniform(0, 0.07, (300, 1)) + rng.uniform(0, 0.07, 120)
    study.calls[rng.random((300, 120)) < gaps] = -9
    bed = study.bed(tmp_path)
    options = "--bfile a --mind --geno --maf 0.05 --write-snplist --write-samples --out kept"
    subprocess.run(["plink2", *options.split()], cwd=tmp_path, check=True, capture_output=True)
    data = hd.read_data(bed, min_maf=0.05)
    assert (data.n < 115, 100 < data.p < 220) == (True, True)
    assert list(data.names) == (tmp_path / "kept.snplist").read_text().split()
    assert list(data.sample_ids) == list(pd.read_table(tmp_path / "kept.id")["IID"])
