"""Network: which variables are linked directly, allowing for the others."""

import streamlit as st

from hdexplore.charts import network as charts
from hdexplore.compute import checks as compute
from hdexplore.methods.catalogue import ADJUSTMENTS
from hdexplore.methods.networks.network import EDGE_ADJUSTMENTS, NETWORK_METHODS
from hdexplore.methods.networks.nodes import located_variables
from hdexplore.ui import analyses, checks, controls, figures, state, tables, text, waiting

MODELS = {"automatic": "To suit the variables", "gaussian": "Gaussian", "ising": "Ising"}
EDGE_TITLES = {key: ADJUSTMENTS[key].title for key in EDGE_ADJUSTMENTS}
SOURCES = ("Around the findings", "Most variable", "My choice")


data = state.data()
opening = st.container()

with st.container(horizontal=True, vertical_alignment="bottom"):
    source = st.segmented_control(
        "Variables",
        SOURCES,
        default=SOURCES[0],
        required=True,
        key="nodes",
        persist_state="session",
    )
    finder = st.container()
    with st.popover("Settings", icon=":material/tune:"), st.container(width=controls.WIDTH):
        settings = {
            "model": checks.choice("network_model", "Model", MODELS),
            "method": checks.choice("network_method", "Method", controls.titles(NETWORK_METHODS)),
        }
        adjustment = checks.choice("edge_adjustment", "Adjustment", EDGE_TITLES)

found: list[str] = []
if source == "Around the findings":
    with opening:
        test = analyses.hierarchy() or st.stop()
    request = compute.network_of_findings(analyses.hierarchy_request(), test, **settings)
    found = located_variables(test)
elif source == "Most variable":
    count = st.select_slider(
        "How many", (10, 20, 50, 100, 200, 500), 50, key="node_count", width=420
    )
    with opening:
        variables = waiting.result(compute.most_variable(data, count))
    request = compute.network(data, variables, **settings)
else:
    variables = checks.chosen_variables("chosen_nodes", "Your variables", "Choose two or more")
    if len(variables) < 2:
        with opening:
            text.lead("Choose two or more variables to see which are linked directly.")
        st.stop()
    request = compute.network(data, variables, **settings)

with opening:
    network = waiting.result(request).at(state.alpha(), adjustment)
    text.lead(charts.answer(network), charts.promise(network))

focus = finder.selectbox("Highlight", network.nodes, None, placeholder="A variable and its links")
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
