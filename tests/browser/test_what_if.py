from playwright.sync_api import expect

LINK = "what_if?study.n=40&study.p=20&study.repeats={}&format=1"


def test_results_stream_in_until_they_are_stopped(visit):
    tab = visit(LINK.format(50_000))
    expect(tab.lead).to_contain_text("of 50,000 repeats")
    expect(tab.lead).not_to_have_text(tab.lead.inner_text(), use_inner_text=True)
    tab.main.get_by_role("button", name="Stop").click()
    expect(tab.main).to_contain_text("Stopped before the end.")
    tab.main.get_by_role("button", name="Open it").click()
    expect(tab.sidebar).to_contain_text("Repeat 1 of the study")
    expect(tab.main.get_by_role("heading", name="Hierarchy", level=1)).to_be_visible()


def test_a_link_restores_a_sweep_and_its_pin(visit):
    tab = visit(LINK.format(2))
    tab.choose("Vary", "Type of error")
    expect(tab.lead).to_contain_text("In 2 repeats each")
    tab.main.get_by_role("button", name="Pin this scenario").click()
    tab.main.get_by_label("True effects").fill("1")
    tab.page.keyboard.press("Enter")
    expect(tab.main).to_contain_text("the pinned scenario (3 true effects)")
    expect(tab.lead).to_contain_text("In 2 repeats each")
    other = visit(tab.page.url.split("/", 3)[3])
    expect(other.lead).to_have_text(tab.lead.inner_text(), use_inner_text=True)
    expect(other.main).to_contain_text("the pinned scenario (3 true effects)")
