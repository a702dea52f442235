"""A small PLINK study with known effects, for the tests of whatever works on a genome."""

import numpy as np
import pandas as pd

from hdexplore.data.genotypes.calls import pack

SPACING = 50_000
CAUSES = {"height": ["rs70", "rs250"], "weight": ["rs70"], "noise": [], "ill": ["rs130"]}


def write_study(folder, *, n=300, missing=0.0, drift=0.0, seed=0):
    """Write study.bed and study.pheno, and return the keywords that read them.

    There are three chromosomes of 100 SNPs, linked in runs. With `drift`, every other sample is of
    a second population, which is taller too.
    """
    rng, p = np.random.default_rng(seed), 300
    latent = rng.normal(size=(p, 2, n))
    for j in range(p):
        if j % 20 and not drift:
            latent[j] = 0.9 * latent[j - 1] + np.sqrt(1 - 0.9**2) * latent[j]
    second = np.arange(n) % 2
    latent += drift * rng.normal(size=(p, 1, 1)) * (second - 0.5)
    calls = (latent > rng.uniform(0, 0.8, (p, 1, 1))).sum(axis=1).astype(np.int8)
    ids, age = [f"s{i}" for i in range(n)], rng.normal(50, 10, n).round()
    height = 0.9 * calls[70] - 0.9 * calls[250] + age / 20 + 2 * bool(drift) * second
    sheet = pd.DataFrame({"FID": ids, "IID": ids, "age": age})
    sheet["height"] = height + rng.normal(size=n)
    sheet["weight"] = np.where(np.arange(n) < 20, np.nan, calls[70] + rng.normal(size=n))
    sheet["noise"] = rng.normal(size=n)
    sheet["ill"] = 1 + (2 * calls[130] - 1.5 + rng.logistic(size=n) > 0)
    sheet.to_csv(folder / "study.pheno", sep="\t", index=False, na_rep="NA")
    calls[rng.random(calls.shape) < missing] = -1
    (folder / "study.bed").write_bytes(b"\x6c\x1b\x01" + pack(calls).tobytes())
    variants = (f"{j // 100 + 1}\trs{j}\t0\t{(j % 100 + 1) * SPACING}\tA\tG\n" for j in range(p))
    (folder / "study.bim").write_text("".join(variants))
    (folder / "study.fam").write_text("".join(f"{name} {name} 0 0 0 -9\n" for name in ids))
    return {"source": folder / "study.bed", "phenotypes": folder / "study.pheno"}
