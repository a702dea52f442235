from playwright.sync_api import expect


def test_results_stream_into_the_same_charts_until_they_are_stopped(visit):
    tab = visit("what_if?study.n=40&study.p=20&study.repeats=50000&format=1")
    expect(tab.lead).to_contain_text("of 50,000 repeats")
    expect(tab.main.locator(".js-plotly-plot .bars").first).to_be_visible()
    chart = tab.main.locator(".js-plotly-plot").first.element_handle()
    numbers = "chart => chart.data[0].hovertext[0]"
    tab.page.wait_for_function(
        f"([chart, before]) => ({numbers})(chart) !== before", arg=[chart, chart.evaluate(numbers)]
    )
    assert chart.evaluate("chart => chart.isConnected")

    tab.main.get_by_role("button", name="Stop").click()
    expect(tab.main).to_contain_text("Stopped before the end.")
    tab.main.get_by_role("button", name="Open it").click()
    expect(tab.sidebar).to_contain_text("Repeat 1 of the study")
    expect(tab.main.get_by_role("heading", name="Hierarchy", level=1)).to_be_visible()
    expect(tab.lead).to_contain_text("in at most 5% of studies")
