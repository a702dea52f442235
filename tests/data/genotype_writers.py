"""A small study, written in each genotype format without the code under test."""

import struct
import zlib
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pgenlib


@dataclass
class Study:
    calls: np.ndarray
    """Copies of ALT, a row for each variant, and -9 for a missing call."""
    variants: pd.DataFrame
    people: pd.DataFrame

    @classmethod
    def draw(cls, n=41, p=13, missing=0.01, seed=0):
        rng = np.random.default_rng(seed)
        calls = rng.binomial(2, rng.uniform(0.25, 0.75, (p, 1)), (p, n)).astype(np.int8)
        calls[rng.random((p, n)) < missing] = -9
        variants = {
            "CHROM": [str(1 + 2 * j // p) for j in range(p)],
            "POS": 100 * np.arange(1, p + 1),
            "ID": [f"rs{j}" for j in range(p)],
            "REF": "A",
            "ALT": "G",
        }
        people = {
            "FID": [f"f{i}" for i in range(n)],
            "IID": [f"s{i}" for i in range(n)],
            "PAT": 0,
            "MAT": 0,
            "SEX": 1 + np.arange(n) % 2,
            "PHENOTYPE": rng.normal(5, 1, n).round(3),
        }
        return cls(calls, pd.DataFrame(variants), pd.DataFrame(people))

    @property
    def values(self):
        return np.where(self.calls < 0, np.nan, self.calls).T

    def bed(self, folder, by_sample=False):
        codes = np.select([self.calls == k for k in (2, 1, 0)], [0, 2, 3], 1)
        codes = codes.T if by_sample else codes
        codes = np.pad(codes, [(0, 0), (0, -codes.shape[1] % 4)]).reshape(len(codes), -1, 4)
        packed = (codes @ [1, 4, 16, 64]).astype(np.uint8)
        (folder / "a.bed").write_bytes(bytes([0x6C, 0x1B, not by_sample]) + packed.tobytes())
        bim = self.variants.assign(CM=0)[["CHROM", "ID", "CM", "POS", "ALT", "REF"]]
        bim.to_csv(folder / "a.bim", sep="\t", header=False, index=False)
        self.people.to_csv(folder / "a.fam", sep=" ", header=False, index=False)
        return folder / "a.bed"

    def pgen(self, folder, append=None, **options):
        p, n = self.calls.shape
        with pgenlib.PgenWriter(bytes(folder / "a.pgen"), n, p, **options) as writer:
            for j, row in enumerate(self.calls):
                append(writer, j) if append else writer.append_biallelic(row)
        (folder / "a.pvar").write_text("##source=test\n#" + tabs(self.variants))
        (folder / "a.psam").write_text("#" + tabs(self.people))
        return folder / "a.pgen"

    def raw(self, folder):
        calls = pd.DataFrame(self.values, columns=self.variants["ID"] + "_G").astype("Int8")
        self.people.join(calls).to_csv(folder / "a.raw", sep=" ", na_rep="NA", index=False)
        return folder / "a.raw"

    def vcf(self, folder, cells=None, fields="GT"):
        if cells is None:
            cells = np.array(["./.", "0/0", "0/1", "1/1"])[self.calls.clip(-1) + 1]
        sites = self.variants.assign(QUAL=".", FILTER=".", INFO="X=a b", FORMAT=fields)
        table = sites.join(pd.DataFrame(cells, columns=self.people["IID"]))
        (folder / "a.vcf").write_text("##fileformat=VCFv4.3\n#" + tabs(table))
        return folder / "a.vcf"

    def pheno(self, folder):
        table = self.people[["FID", "IID", "PHENOTYPE"]][::-1]
        (folder / "a.pheno").write_text(tabs(table))
        return folder / "a.pheno"


def tabs(table):
    return table.to_csv(sep="\t", index=False, lineterminator="\n")


def bgzip(content, size=500):
    """The blocks of a bgzip file, of which the last is the empty one that marks its end."""
    pieces = [content[start : start + size] for start in range(0, len(content), size)]
    blocks = []
    for piece in [*pieces, b""]:
        body = zlib.compress(piece, wbits=-15) + struct.pack("<II", zlib.crc32(piece), len(piece))
        head = b"\x1f\x8b\x08\x04\0\0\0\0\0\xff\x06\0BC\x02\0" + struct.pack("<H", len(body) + 17)
        blocks.append(head + body)
    return blocks
