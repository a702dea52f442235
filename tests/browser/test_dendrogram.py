import re
from xml.etree import ElementTree

import numpy as np
import pytest
from playwright.sync_api import expect

import hdexplore as hd
from tests.browser.driver import ROOT, serve
from tests.browser.screens import TreeScreen

SVG = "{http://www.w3.org/2000/svg}"


@pytest.fixture(scope="module")
def result():
    """What the dashboard opens on, computed without it."""
    return hd.hierarchical_test(hd.load_sample())


@pytest.fixture
def dashboard(visit):
    return visit("hierarchy")


@pytest.fixture
def tree(dashboard):
    screen = TreeScreen(dashboard.page)
    expect(screen.items.first).to_be_attached()
    return screen


def ids(items):
    return {
        int(name.removeprefix("group-")) for name in items.evaluate_all("e => e.map(g => g.id)")
    }


def where(flags):
    return set(np.flatnonzero(flags).tolist())


def largest_kept(result):
    sizes = result.tree.stop - result.tree.start
    return int(np.argmax(sizes * (result.p_adjusted > result.alpha)))


def test_it_opens_on_the_rejected_groups_and_their_children(tree, result):
    assert ids(tree.picture.locator(".rejected")) == where(result.p_adjusted <= 0.05)
    assert ids(tree.items) == where(~np.isnan(result.p_adjusted))
    assert ids(tree.findings) == set(result.findings.index)
    for node, names in result.findings["variables"].items():
        expect(tree.node(node)).to_contain_text(re.compile(f"{names[0]}.*★"))
    for node in ids(tree.wedges):
        expect(tree.node(node)).to_contain_text(f"{len(result.members(node))} variables")


def test_a_click_opens_a_group_and_another_closes_it(tree, result):
    before, node = ids(tree.items), largest_kept(result)
    tree.toggle(tree.node(node))
    expect(tree.card).to_contain_text(result.members(node)[0])
    assert ids(tree.items) - before == set(result.tree.children(node).tolist())
    assert ids(tree.picture.locator(".untested")) == ids(tree.items) - before
    tree.toggle(tree.node(node))
    assert ids(tree.items) == before


def test_the_keyboard_moves_closes_opens_and_selects(tree, result):
    before = ids(tree.items)
    tree.picture.press("ArrowLeft")
    assert ids(tree.items) == {result.tree.root}
    tree.picture.press("ArrowRight")
    assert ids(tree.items) == before
    tree.picture.press("ArrowDown")
    first = result.tree.children(result.tree.root)[0]
    expect(tree.picture).to_have_attribute("aria-activedescendant", f"group-{first}")
    tree.picture.press("Space")
    expect(tree.card).to_contain_text(f"{len(result.members(first))} variables")
    tree.picture.press("Escape")
    expect(tree.card).to_be_hidden()


def test_the_card_gives_members_correlations_p_value_and_r_squared(tree, result):
    node = result.findings["size"].idxmax()
    finding = result.findings.loc[node]
    tree.select(tree.node(node))
    expect(tree.card.get_by_role("listitem")).to_contain_text(list(finding["variables"]))
    mantissa = f"{finding['p_adjusted']:.1e}".split("e")[0]
    expect(tree.card.locator("dd").nth(0)).to_contain_text(f"{mantissa}×10")
    expect(tree.card.locator("dd").nth(1)).to_have_text(f"{finding['r_squared']:.0%}")
    expect(tree.card.get_by_role("img", name="Correlations")).to_be_in_viewport()

    tree.toggle(tree.node(result.tree.root))
    expect(tree.card.locator("dd").nth(1)).to_have_text(f"{result.r_squared(result.tree.root):.0%}")


def test_finding_a_variable_opens_the_tree_to_it(dashboard, tree, result):
    name = result.members(largest_kept(result))[-1]
    dashboard.choose("Find a variable", name)
    found = tree.picture.locator(".found")
    expect(found).to_contain_text(name)
    expect(found.locator(".label")).to_be_in_viewport()
    expect(tree.card).to_contain_text(name)


def test_a_change_of_alpha_redraws_the_tree_and_the_promise(dashboard, tree, result):
    tree.toggle(tree.node(largest_kept(result)))
    dashboard.sidebar.get_by_role("slider").press("Home")
    expect(dashboard.lead).to_contain_text("0.1% of studies")
    expect(tree.root.locator(".legend")).to_contain_text("from 0.001")
    assert ids(tree.items) == where(~np.isnan(result.at(0.001).p_adjusted))


def test_the_wheel_scrolls_the_page_unless_control_is_held(dashboard, tree, result):
    page, height = dashboard.page, tree.picture.get_attribute("height")
    label = tree.node(result.findings.index[0]).locator(".label")
    row = "g => g.querySelector('.label').getAttribute('height')"
    finding = tree.node(result.findings.index[0])
    before = finding.evaluate(row)
    label.hover()
    scrolled = dashboard.main.evaluate("main => main.scrollTop")
    page.mouse.wheel(0, 30)
    page.wait_for_function(
        "([m, top]) => m.scrollTop > top", arg=[dashboard.main.element_handle(), scrolled]
    )
    assert finding.evaluate(row) == before

    label.hover()
    page.keyboard.down("Control")
    page.mouse.wheel(0, -100)
    page.keyboard.up("Control")
    expect(label).not_to_have_attribute("height", before)
    assert tree.picture.get_attribute("height") == height

    shown, box = label.get_attribute("y"), label.bounding_box()
    page.mouse.move(box["x"] + 20, box["y"] + 10)
    page.mouse.down()
    page.mouse.move(box["x"] + 20, box["y"] + 30)
    page.mouse.up()
    assert float(label.get_attribute("y")) == pytest.approx(float(shown) + 20)
    expect(tree.card).to_be_hidden()
    tree.press("Fit")
    expect(label).to_have_attribute("height", before)


def test_the_download_holds_the_whole_open_tree_and_needs_nothing_else(tree, result):
    shown = tree.items.count()
    for _ in range(4):
        tree.press("Zoom in")
    assert tree.items.count() < shown
    picture = tree.download()
    assert len(picture.findall(f".//{SVG}g[@role='treeitem']")) == shown
    text, source = " ".join(picture.itertext()), ElementTree.tostring(picture, "unicode")
    assert all(names[0] in text for names in result.findings["variables"])
    assert "Tested, not significant" in text
    assert not re.search(r"var\(|href|currentColor", source)


def test_the_colours_follow_the_theme(visit):
    def ink(scheme):
        finding = TreeScreen(visit("hierarchy", color_scheme=scheme).page).findings.first
        return int(finding.locator("text").first.get_attribute("fill")[1:3], 16)

    assert ink("light") < 64 < 192 < ink("dark")


def test_a_large_tree_draws_only_what_is_open(visit):
    app = ("-m", "streamlit", "run", ROOT / "tests/browser/large_tree.py", "--server.port")
    with serve(*app, cwd=ROOT) as address:
        tree = TreeScreen(visit(address=address).page)
        expect(tree.folds).to_contain_text(["3,000 variables in 3,000 steps"])
        assert tree.items.count() < 100
        expect(tree.findings).to_contain_text(["★", "false finding"])

        # Further down than any one message from the server reaches.
        first = tree.pin(tree.wedges.last)
        tree.toggle(first)
        for _ in range(12):
            tree.picture.press("ArrowDown")
            tree.picture.press("ArrowRight")
            expect(tree.picture.locator(".active")).to_have_attribute("aria-expanded", "true")
        expect(tree.picture.locator(".untested")).to_have_count(26)

        tree.toggle(tree.folds)
        expect(tree.folds).to_have_count(0)
        assert 100 < tree.items.count() < 500
        tree.press("Reset")
        expect(tree.folds).to_have_count(1)
