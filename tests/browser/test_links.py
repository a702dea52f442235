"""A link gives another visitor the same numbers, and a bad one gives a message."""

from playwright.sync_api import expect

STUDY = "what_if?study.n=40&study.p=20&study.repeats=2&format=1"
PLAN = "planner?planner.p=10&planner.active=1&planner.snr=2.0&planner.repeats=50&format=1"


def follow(visit, tab):
    """Open the link that `tab` offers as a new visitor, and check that the answer is the same."""
    tab.settle()
    tab.sidebar.get_by_role("button", name="Share a link").click()
    link = tab.page.get_by_test_id("stPopoverBody").locator("code").inner_text()
    assert link == tab.page.url
    other = visit(link.split("/", 3)[3])
    expect(other.lead).to_have_text(tab.lead.text_content())
    return other


def test_a_simulation_on_another_page(dashboard, visit):
    dashboard.source("Simulate")
    dashboard.main.get_by_role("button", name="Simulate").click()
    expect(dashboard.sidebar).to_contain_text("Simulation")
    dashboard.go("Intervals")
    expected = dashboard.download().read_bytes()
    assert follow(visit, dashboard).download().read_bytes() == expected


def test_a_sweep_with_its_pin(visit):
    tab = visit(STUDY)
    tab.choose("Vary", "Kind of noise")
    expect(tab.lead).to_contain_text("In 2 repeats each")
    tab.main.get_by_role("button", name="Pin this scenario").click()
    tab.main.get_by_label("True effects").fill("1")
    tab.page.keyboard.press("Enter")
    expect(tab.main).to_contain_text("the pinned scenario (3 true effects)")
    expect(tab.lead).to_contain_text("In 2 repeats each")
    expect(follow(visit, tab).main).to_contain_text("the pinned scenario (3 true effects)")


def test_a_plan_and_its_check(visit):
    tab = visit(PLAN)
    tab.main.get_by_text("Check with a fresh study").click()
    expect(tab.main.get_by_test_id("stAlert")).to_contain_text("The fresh study")
    expected = tab.download().read_bytes()
    assert follow(visit, tab).download().read_bytes() == expected


def test_a_lesson_and_back_undoes_a_move(visit):
    tab = visit("lessons?lesson.name=clusters&lesson.size=20&format=1")
    table = tab.main.get_by_role("table")
    expect(tab.lead).to_contain_text("240 samples")
    before = table.text_content()
    tab.main.get_by_role("button", name="Draw again").click()
    expect(table).not_to_have_text(before)
    expect(follow(visit, tab).main.get_by_role("table")).to_have_text(table.text_content())
    tab.page.go_back()
    expect(table).to_have_text(before)


def test_a_link_that_is_cut_short_or_asks_too_much(visit):
    tab = visit(STUDY.removesuffix("at=1"))
    expect(tab.main.get_by_role("alert")).to_contain_text("may have been cut short")
    tab.page.goto(tab.page.url.partition("what_if")[0] + STUDY.replace("40", "1000000000"))
    expect(tab.main.get_by_role("alert")).to_contain_text("past the limit")


def test_one_press_of_back_or_forward_reaches_the_page_before(visit):
    tab = visit("?analysis.alpha=0.1&format=1")
    tab.go("Lessons")
    tab.go("Intervals")
    tab.sidebar.get_by_role("slider").press("ArrowLeft")
    expect(tab.lead).to_contain_text("5%")
    back, forward = tab.page.go_back, tab.page.go_forward
    for press, title in [(back, "Lessons"), (back, "Data"), (forward, "Lessons")]:
        press()
        expect(tab.main.get_by_role("heading", name=title, level=1)).to_be_visible()
        tab.settle()
