"""Phenotypes, covariates, filters and structure beside genotypes."""

import pickle

import numpy as np
import pytest

import hdexplore as hd
from hdexplore.data import Origin, read_responses, read_table
from tests.data.genotype_writers import Study, tabs


@pytest.fixture
def study():
    return Study.draw(missing=0)


@pytest.fixture
def write(tmp_path):
    def save(text, name="traits.txt"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return save


def notes(data):
    return " ".join(data.notes)


@pytest.mark.parametrize(
    "spell",
    [
        lambda t: "#" + tabs(t),
        lambda t: "Lipids of the second visit\t\t\n\n" + tabs(t),
        lambda t: "#" + tabs(t.drop(columns="FID")),
        lambda t: tabs(t.assign(FID=0)),
        lambda t: tabs(t).partition("\n")[2],
        lambda t: "x nobody 1.5\n" + tabs(t).partition("\n")[2].replace("\t", " \t "),
        lambda t: tabs(t.drop(columns="FID")).partition("\n")[2],
        lambda t: t.drop(columns="FID").rename(columns={"IID": "animal"}).to_csv(index=False),
    ],
)
def test_a_phenotype_file_of_any_habit_is_joined_by_id(study, write, tmp_path, spell):
    traits = study.people[["FID", "IID"]].assign(y=np.arange(41) ** 0.5)
    data = hd.read_data(study.bed(tmp_path), phenotypes=write(spell(traits[::-1])))
    np.testing.assert_array_equal(data.y, traits["y"])


def test_ids_that_are_unique_only_with_their_family(study, tmp_path):
    study.people["IID"] = ["1", "2"] * 20 + ["3"]
    pheno = study.pheno(tmp_path)
    from_bed = hd.read_data(study.bed(tmp_path), phenotypes=pheno)
    study.people["IID"] = study.people["FID"] + "_" + study.people["IID"]
    for data in (from_bed, hd.read_data(study.vcf(tmp_path), phenotypes=pheno)):
        assert (data.sample_ids[:2], data.groups) == (("f0_1", "f1_2"), None)
        np.testing.assert_array_equal(data.y, study.people["PHENOTYPE"])


def test_a_fam_can_be_the_phenotype_file_of_a_vcf(study, tmp_path):
    fam = study.bed(tmp_path).with_suffix(".fam")
    data = hd.read_data(study.vcf(tmp_path), phenotypes=fam, covariates=["sex"])
    np.testing.assert_array_equal(data.covariates["SEX"], study.people["SEX"])


def test_unmatched_ids_and_a_lacking_phenotype_are_named(study, write, tmp_path):
    bed, traits = study.bed(tmp_path), study.people[["FID", "IID", "PHENOTYPE"]]
    with pytest.raises(hd.DataError, match=r"No sample ID of traits.txt is in a.fam.*s0.*ms0"):
        hd.read_data(bed, phenotypes=write(tabs(traits.assign(IID="m" + traits["IID"]))))
    with pytest.raises(hd.DataError, match=r"Too few sample IDs match.*3 of the 41"):
        hd.read_data(bed, phenotypes=write(tabs(traits[:3])))
    study.people["PHENOTYPE"] = -9
    with pytest.raises(hd.DataError, match="no phenotype"):
        hd.read_data(study.bed(tmp_path))


def test_plinks_codes_mean_missing_where_they_are_codes(study, write, tmp_path):
    bed = study.bed(tmp_path)
    traits = study.people[["IID"]].assign(
        ill=[0] + [1, 2] * 20, flag=[1] + [0, 1] * 20, change=np.arange(41) ** 2 // 9 - 9
    )
    plink = read_table(bed, phenotypes=write(tabs(traits)))
    assert plink.levels("ill") == ("1", "2")
    assert (plink.dataset("ill").n, plink.dataset("ill", family="gaussian").n) == (40, 41)
    assert plink.dataset("flag").n == plink.dataset("PHENOTYPE", covariates=["ill"]).n == 41
    assert plink.dataset("change").n == plink.dataset("flag", covariates=["change"]).n == 38
    plain = read_table(bed, phenotypes=write(tabs(traits.rename(columns={"IID": "id"}))))
    assert (plain.dataset("change").n, plain.levels("ill")) == (41, ("0", "1", "2"))


def test_sex_comes_from_the_phenotypes_or_else_the_fam(study, write, tmp_path):
    study.people.loc[0, "SEX"] = 0
    bed, traits = study.bed(tmp_path), study.people[["FID", "IID", "PHENOTYPE"]]
    data = hd.read_data(bed, covariates=["sex"])
    assert (list(data.covariates), data.n) == (["SEX"], 40)
    pheno = write(tabs(traits.assign(Sex=["M"] * 30 + ["F"] * 11)))
    data = hd.read_data(bed, phenotypes=pheno, covariates=["sex"])
    assert data.covariates.sum().to_dict() == {"Sex=F": 11}


def test_family_ids_are_no_covariate(study, write, tmp_path):
    table = study.people[["FID", "IID", "SEX"]].assign(FID=["a", "b", "b"] * 13 + ["a", "b"])
    files = {"phenotypes": study.pheno(tmp_path), "covariate_file": write(tabs(table))}
    assert list(hd.read_data(study.vcf(tmp_path), **files).covariates) == ["SEX"]


def test_a_covariate_file_without_a_header(study, write, tmp_path):
    table = study.people[["FID", "IID", "SEX"]].assign(age=np.arange(41) % 7 + 30.5)
    data = hd.read_data(study.bed(tmp_path), covariate_file=write(tabs(table).partition("\n")[2]))
    np.testing.assert_array_equal(data.covariates[["COVAR1", "COVAR2"]], table[["SEX", "age"]])


@pytest.mark.parametrize(("last", "added"), [("chrX", True), ("23", True), ("29", False)])
def test_chromosome_x_brings_sex_as_a_covariate(study, tmp_path, last, added):
    study.variants["CHROM"] = ["23" if last == "29" else "1"] * 10 + [last] * 3
    table = read_table(study.bed(tmp_path))
    assert list(table.dataset().covariates) == ["SEX"] * added
    assert table.dataset().variants["autosomal"].sum() == 13 - 3 * added
    assert table.dataset(exclude=["sex"]).covariates.empty


def test_sex_is_not_added_where_only_one_sex_is_affected(study, tmp_path):
    study.variants["CHROM"] = ["X"] * 12 + ["Y"]
    study.people["PHENOTYPE"] = 1 + (np.arange(41) % 4 == 0)
    data = hd.read_data(study.bed(tmp_path))
    assert (data.covariates.empty, data.p) == (True, 12)
    assert "SEX is no covariate" in notes(data)
    assert "1 variant on chromosome Y" in notes(data)


def test_filters_are_reported_changeable_and_blind_to_the_response(tmp_path):
    study = Study.draw(n=100, p=120, missing=0)
    study.calls[0] = np.arange(100) == 50
    study.calls[1, 50:61] = study.calls[20:40, 99] = -9
    study.people.loc[50:60, "PHENOTYPE"] = -9
    bed = study.bed(tmp_path)
    data = hd.read_data(bed)
    assert (data.n, data.p) == (88, 118)
    for words in ("frequency below 1% (min_maf=): rs0", "90% (min_call_rate=): rs1", "=): s99"):
        assert words in notes(data)
    data = hd.read_data(bed, min_maf=0, min_call_rate=0.5, min_sample_call_rate=0)
    assert (data.n, data.p) == (89, 119)
    assert "in all samples that are used: rs0" in notes(data)


@pytest.mark.parametrize(
    "keywords",
    [
        {"min_maf": 5},
        {"min_call_rate": "high"},
        {"components": -1},
        {"components": 9},
        {"log_cpm": True},
        {"id_column": "x"},
    ],
)
def test_a_keyword_that_cannot_apply_is_refused(study, tmp_path, keywords):
    with pytest.raises(hd.DataError):
        hd.read_data(study.bed(tmp_path), **keywords)


def test_variants_can_be_conditioned_on_or_left_out(study, tmp_path):
    data = hd.read_data(study.bed(tmp_path), covariates=["rs3"], exclude=["rs0"])
    np.testing.assert_array_equal(data.covariates["rs3"], study.calls[3])
    np.testing.assert_array_equal(data.to_frame(), np.delete(study.values, [0, 3], axis=1))


def test_components_are_covariates_unless_switched_off_or_given(write):
    table = next(sample for sample in hd.list_samples() if sample.key == "plink").table()
    data = table.dataset("cholesterol", covariates=["age"])
    assert (data.components[0], list(data.own_covariates)) == ("PC1", ["age"])
    assert abs(np.corrcoef(data.covariates["PC1"], np.arange(600) % 2)[0, 1]) > 0.9
    assert table.dataset("cholesterol", components=5).components[3:] == ("PC4", "PC5")
    without = table.dataset("cholesterol", components=0)
    assert (without.covariates.empty, "false findings" in notes(without)) == (True, True)
    own = write(data.covariates.drop(columns="age").round(2).to_csv(index_label="IID"))
    data = hd.load_sample("plink", response="cholesterol", covariate_file=own)
    assert (data.components, data.covariates.columns[0]) == ((), "PC1")


def test_relatives_are_groups_unless_switched_off(tmp_path):
    study = Study.draw(n=120, p=1500, missing=0)
    study.calls[::2, 1] = study.calls[::2, 0]
    bed = study.bed(tmp_path)
    assert hd.read_data(bed).groups.tolist() == [0, *range(119)]
    data = hd.read_data(bed, groups=False)
    assert (data.groups, data.mixed) == (None, False)


def test_a_data_set_survives_pickling_and_its_digest_sees_one_call(study, tmp_path):
    origin = Origin("file", {"source": study.bed(tmp_path).name, "min_maf": 0.05, "components": 0})
    data = Origin.from_json(origin.to_json()).load(tmp_path)
    copy = pickle.loads(pickle.dumps(data))
    np.testing.assert_array_equal(copy.to_frame(), study.values)
    before = data.digest
    assert copy.digest == copy.traits["PHENOTYPE"].digest == before
    study.calls[5, 5] = (study.calls[5, 5] + 1) % 3
    (tmp_path / "other").mkdir()
    assert origin.load(study.bed(tmp_path / "other").parent).digest != before


def test_a_simulation_leaves_genotypes_packed(monkeypatch):
    base = hd.load_sample("plink")
    monkeypatch.setenv("HDEXPLORE_MAX_CELLS", "10000")
    data = hd.simulate(design=base, active=2, snr=1e5, rng=1)
    assert (data.design is base.design, data.traits) == (True, None)
    places = np.flatnonzero(data.truth)
    signal = data.truth.iloc[places] * data.design.scale[places] @ data.design.columns(places)
    assert np.std(data.y - signal) == pytest.approx(1, abs=0.15)


def test_responses_share_their_genotypes():
    files = next(sample for sample in hd.list_samples() if sample.key == "plink").files
    names = ["diabetes", "cholesterol", "WEIGHT"]
    responses = read_responses(responses=names, covariates=["sex"], min_maf=0.1, **files)
    diabetes, cholesterol, weight = responses.values()
    assert diabetes.design is cholesterol.design
    assert (weight.n, weight.genotypes.panel is diabetes.genotypes.panel) == (592, True)
    alone = hd.read_data(response="weight", covariates=["sex"], min_maf=0.1, **files)
    assert pickle.loads(pickle.dumps(responses))["weight"].digest == alone.digest
    assert list(alone.traits) == ["weight", "age", "cholesterol", "diabetes"]
    assert responses.only(["weight"]).digest != responses.only(["diabetes"]).digest
    with pytest.raises(hd.DataError, match="Did you mean weight"):
        read_responses(responses=["wieght"], **files)


def test_no_response_of_a_table_is_a_variable_of_another():
    first, second = read_responses(hd.list_samples()[0].path, ["yield", "kinase_3"]).values()
    assert (first.p, "kinase_3" in first.names, second.response) == (199, False, "kinase_3")
    assert first.design is second.design
    with pytest.raises(hd.DataError, match="for genotype files"):
        hd.read_data(hd.list_samples()[0].path, "yield", min_maf=0.1)


def test_as_many_components_can_be_asked_for_as_the_default_may_use(tmp_path):
    path = Study.draw(n=330, p=100, missing=0).bed(tmp_path)
    assert len(hd.read_data(path, components=32).components) == 32
    with pytest.raises(hd.DataError, match="from 0 to 32"):
        hd.read_data(path, components=33)
