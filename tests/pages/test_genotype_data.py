"""Genotypes on the Data page."""

import pytest

from tests.data.genotype_writers import Study


@pytest.fixture
def study(tmp_path):
    study = Study.draw()
    study.pheno(tmp_path)
    study.people["PHENOTYPE"] = -9
    study.bed(tmp_path)
    return study


def test_a_set_is_uploaded_and_what_it_lacks_is_named(open_page, widget, study, tmp_path):
    def send(role, *names):
        files = [(name, (tmp_path / name).read_bytes(), "text/plain") for name in names]
        app.file_uploader(key=f"upload-{role}").set_value(
            files if role == "source" else files[0]
        ).run()

    app = open_page(source="Upload")
    send("source", "a.fam", "a.bed")
    assert "a.bim is missing" in app.error[0].value.replace("\\", "")
    send("source", "a.fam", "a.bed", "a.bim")
    assert "no phenotype" in app.info[0].value
    send("source", "a.pheno", "a.fam", "a.bed", "a.bim")
    widget(app, "selectbox", "Least minor allele frequency").set_value(0.0).run()
    widget(app, "selectbox", "Principal components").set_value(2).run()
    widget(app, "button", "Use these genotypes").click().run()
    assert not app.exception
    loaded = app.session_state["loaded"]
    assert (loaded.title, loaded.data.components) == ("a.bed", ("PC1", "PC2"))
    assert loaded.origin.settings["min_maf"] == 0
    assert loaded.origin.load(tmp_path).digest == loaded.data.digest


@pytest.mark.parametrize(
    ("name", "damage", "cause"),
    [
        ("a.bed", lambda content: content[:-20], "a.bed is shorter"),
        ("a.pheno", lambda content: content.replace(b"\ts", b"\tother"), "No sample ID of a.pheno"),
    ],
)
def test_a_damaged_set_names_the_cause(open_page, study, tmp_path, name, damage, cause):
    (tmp_path / name).write_bytes(damage((tmp_path / name).read_bytes()))
    app = open_page(source="Upload")
    files = [(path.name, path.read_bytes(), "text/plain") for path in tmp_path.iterdir()]
    (error,) = app.file_uploader(key="upload-source").set_value(files).run().error
    assert cause in error.value


def test_a_set_is_chosen_from_the_data_folder(open_page, widget, study, tmp_path, monkeypatch):
    assert not [box for box in open_page(source="Upload").selectbox if "folder" in box.label]
    monkeypatch.setenv("HDEXPLORE_DATA_DIR", str(tmp_path))
    app = open_page(source="Upload")
    assert app.selectbox(key="folder-source").options == ["a.bed", "a.pheno"]
    app.selectbox(key="folder-source").set_value("a.bed").run()
    app.selectbox(key="folder-phenotypes").set_value("a.pheno").run()
    widget(app, "button", "Use these genotypes").click().run()
    assert app.session_state["loaded"].data.names == tuple(study.variants["ID"])


def test_the_sample_offers_its_other_responses(open_page, widget):
    app = open_page().selectbox(key="sample").set_value("plink").run()
    assert list(app.session_state["loaded"].data.traits) == ["cholesterol", "weight", "diabetes"]
    truth = app.session_state["loaded"].data.traits["weight"].truth
    assert list(truth.index[truth != 0]) == ["snp1902", "snp2652"]
    widget(app, "button", "Choose another response").click().run()
    widget(app, "selectbox", "Response").set_value("diabetes").run()
    widget(app, "button", "Use these genotypes").click().run()
    loaded = app.session_state["loaded"]
    assert (loaded.origin.kind, loaded.data.event) == ("sample", "2")
    assert loaded.origin.load().digest == loaded.data.digest
