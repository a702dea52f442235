"""Network: which variables are linked directly, allowing for the others."""

import streamlit as st

from hdexplore import compute
from hdexplore.charts import network as charts
from hdexplore.compute import checks
from hdexplore.data import Origin
from hdexplore.methods.catalogue import ADJUSTMENTS
from hdexplore.methods.networks.network import EDGE_ADJUSTMENTS, NETWORK_METHODS
from hdexplore.methods.networks.nodes import located_variables
from hdexplore.report.further import NETWORK_MODELS
from hdexplore.ui import (
    analyses,
    controls,
    figures,
    frame,
    loading,
    settings,
    state,
    tables,
    text,
    waiting,
)

EDGE_TITLES = {key: ADJUSTMENTS[key].title for key in EDGE_ADJUSTMENTS}
SOURCES = {"Around the findings": "findings", "Most variable": 50, "My choice": []}
CHAIN = Origin("simulation", {"design": "toeplitz", "n": 300, "p": 100, "correlation": 0.6})

data, nodes = state.data(), settings.of("network")["nodes"]
source = next(title for title, usual in SOURCES.items() if type(usual) is type(nodes))
opening = st.container()

stand_ins = SOURCES | {source: nodes}
frame.heading().segmented_control(
    "Nodes",
    list(SOURCES),
    required=True,
    label_visibility="collapsed",
    **controls.bound("network", "nodes", stand_ins, key="network-source"),
)
with controls.panel():
    chosen = {
        "model": controls.pick("Model", "network", "model", NETWORK_MODELS),
        "method": controls.pick("Method", "network", "method", controls.titles(NETWORK_METHODS)),
    }
    adjustment = controls.pick("Adjustment", "network", "adjustment", EDGE_TITLES)

found: list[str] = []
if source == "Around the findings":
    with opening:
        test = analyses.hierarchy() or st.stop()
    request = checks.network_of_findings(analyses.hierarchy_request(), test, **chosen)
    found = located_variables(test)
elif source == "Most variable":
    count = st.select_slider(
        "How many",
        settings.NODE_COUNTS,
        width=controls.WIDTH,
        **controls.bound("network", "nodes", key="network-count"),
    )
    with opening:
        variables = waiting.result(checks.most_variable(data, count))
    request = checks.network(data, variables, **chosen)
else:
    variables = tuple(
        controls.variables(f"Your {data.noun}s", "Choose two or more", "network", "nodes")
    )
    if len(variables) < 2:
        with opening:
            text.lead(f"Choose two or more {data.noun}s to see which are linked directly.")
        st.stop()
    request = checks.network(data, variables, **chosen)

with opening:
    network = waiting.result(request).at(state.alpha(), adjustment)
    text.lead(charts.answer(network), charts.promise(network))

with st.container(horizontal=True, vertical_alignment="center"):
    prompt = f"Highlight a {data.noun}"
    focus = st.selectbox(
        prompt,
        network.nodes,
        None,
        placeholder=prompt,
        label_visibility="collapsed",
        width=controls.WIDTH,
    )
    if network.edges.empty and state.loaded().sample:
        example = compute.without_files(CHAIN), "Simulation (toeplitz)", CHAIN
        st.button("Simulate data with direct links", on_click=loading.begin, args=example)
figures.show(charts.network_graph(network, found, focus), alt="The network of direct links")
if focus:
    st.caption(text.plain(charts.neighbourhood(network, focus)))
if source == "Around the findings" and not found:
    st.caption(f"No small group was found, so these are the {data.noun}s that came closest.")
text.notes(charts.notes(network))

if network.edges.empty:
    st.subheader("Closest pairs", anchor=False)
    st.caption(f"None of these is significant. More samples, or fewer {data.noun}s, would help.")
    tables.show(charts.edge_table(network), alt="The pairs that came closest")
else:
    st.subheader("Edges", anchor=False)
    tables.show(charts.edge_table(network), alt="The edges", file_name="edges.csv")
