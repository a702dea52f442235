"""Network: which variables are linked directly, allowing for the others."""

import streamlit as st

from hdexplore.charts import network as charts
from hdexplore.compute import checks as compute
from hdexplore.methods.catalogue import ADJUSTMENTS
from hdexplore.methods.networks.network import EDGE_ADJUSTMENTS, NETWORK_METHODS
from hdexplore.methods.networks.nodes import located_variables
from hdexplore.report.further import NETWORK_MODELS
from hdexplore.ui import analyses, checks, controls, figures, settings, state, tables, text, waiting

EDGE_TITLES = {key: ADJUSTMENTS[key].title for key in EDGE_ADJUSTMENTS}
SOURCES = {"Around the findings": "findings", "Most variable": 50, "My choice": []}

data, nodes = state.data(), settings.of("network")["nodes"]
source = next(title for title, usual in SOURCES.items() if type(usual) is type(nodes))
opening = st.container()

with st.container(horizontal=True, vertical_alignment="center"):
    stand_ins = SOURCES | {source: nodes}
    st.segmented_control(
        "Variables",
        list(SOURCES),
        required=True,
        label_visibility="collapsed",
        **controls.bound("network", "nodes", stand_ins, key="network-source"),
    )
    finder = st.container()
    with st.popover("Settings", icon=":material/tune:"), st.container(width=controls.WIDTH):
        chosen = {
            "model": checks.choice("Model", "network", "model", NETWORK_MODELS),
            "method": checks.choice(
                "Method", "network", "method", controls.titles(NETWORK_METHODS)
            ),
        }
        adjustment = checks.choice("Adjustment", "network", "adjustment", EDGE_TITLES)

found: list[str] = []
if source == "Around the findings":
    with opening:
        test = analyses.hierarchy() or st.stop()
    request = compute.network_of_findings(analyses.hierarchy_request(), test, **chosen)
    found = located_variables(test)
elif source == "Most variable":
    count = st.select_slider(
        "How many",
        settings.NODE_COUNTS,
        width=420,
        **controls.bound("network", "nodes", key="network-count"),
    )
    with opening:
        variables = waiting.result(compute.most_variable(data, count))
    request = compute.network(data, variables, **chosen)
else:
    variables = tuple(
        controls.variables("Your variables", "Choose two or more", "network", "nodes")
    )
    if len(variables) < 2:
        with opening:
            text.lead("Choose two or more variables to see which are linked directly.")
        st.stop()
    request = compute.network(data, variables, **chosen)

with opening:
    network = waiting.result(request).at(state.alpha(), adjustment)
    text.lead(charts.answer(network), charts.promise(network))

prompt = f"Highlight a {data.noun}"
focus = finder.selectbox(
    prompt, network.nodes, None, placeholder=prompt, label_visibility="collapsed"
)
figures.show(charts.network_graph(network, found, focus), alt="The network of direct links")
if focus:
    st.caption(text.plain(charts.neighbourhood(network, focus)))
if source == "Around the findings" and not found:
    st.caption("No small group was found, so these are the variables that came closest.")

if network.edges.empty:
    st.subheader("Closest pairs", anchor=False)
    st.caption("None of these is significant. More samples, or fewer variables, would help.")
    tables.show(charts.edge_table(network), alt="The pairs that came closest")
else:
    st.subheader("Edges", anchor=False)
    tables.show(charts.edge_table(network), alt="The edges", file_name="edges.csv")
text.notes(charts.notes(network))
