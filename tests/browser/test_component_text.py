"""Names that look like markup stay text in both components."""

from playwright.sync_api import expect

from tests.browser.screens import PathScreen, TreeScreen
from tests.browser.test_visitors import AWKWARD, write_table

NAMES = [*AWKWARD, "</svg><script>", "bell\x07"]
RESPONSE = "<i>y</i>"


def test_names_stay_text_on_the_path_in_the_tree_and_in_its_download(dashboard, tmp_path):
    markup = dashboard.page.locator(".component").locator("img, script")
    dashboard.upload(write_table(tmp_path / "names.csv", NAMES, RESPONSE), RESPONSE)

    dashboard.go("Lasso path")
    path = PathScreen(dashboard.page)
    expect(path.lead).to_contain_text(RESPONSE)
    assert set(path.names.all_text_contents()) >= set(NAMES)
    expect(markup).to_have_count(0)

    dashboard.go("Hierarchy")
    tree = TreeScreen(dashboard.page)
    for name in NAMES:
        finding = tree.findings.filter(has_text=name)
        finding.locator(".label").hover()
        expect(tree.root.locator(".tip")).to_contain_text(name)
        tree.select(finding)
        expect(tree.card).to_contain_text(name)
    expect(markup).to_have_count(0)

    text = " ".join(tree.download().itertext())
    assert all(name.replace("\x07", "\ufffd") in text for name in [*NAMES, RESPONSE])
