"""A network in a sentence and as a graph."""

from collections.abc import Collection

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from hdexplore.arrays import Floats
from hdexplore.charts import answers, palette, verdicts
from hdexplore.charts.graph_layout import positions
from hdexplore.charts.layout import blank, label, marked_name
from hdexplore.data.wording import counted, listing, percent, short
from hdexplore.methods.networks.network import NETWORK_METHODS, Network

_NAMED = 60  # With more nodes than this, only those that stand out carry their names.
_SIGNS = {
    1: ("Rise together", palette.CORRELATION[-1][1], "solid"),
    -1: ("One falls as the other rises", palette.CORRELATION[0][1], "dash"),
}
_WIDTHS = (1.5, 3, 4.5, 6)


def answer(network: Network) -> str:
    edges, nodes = network.edges, counted(len(network.nodes), "variable")
    if edges.empty:
        return f"No two of these {nodes} can be shown to be linked directly, given the others."
    source, target = (short(name) for name in edges.iloc[0, :2])
    if len(edges) == 1:
        return f"Of these {nodes}, {source} and {target} are linked directly, given the others."
    return (
        f"{len(edges):,} pairs of these {nodes} are linked directly, given the others, most "
        f"clearly {source} and {target}."
    )


def promise(network: Network) -> str:
    share = percent(network.alpha)
    rate = f"This method draws a false edge in at most {share} of studies."
    if network.adjustment == "benjamini-yekutieli":
        rate = f"On average, at most {share} of the edges that this method draws are false."
    rate = verdicts.withdrawal(NETWORK_METHODS[network.method], lam_given=False) or rate
    return f"{rate} An edge is no cause: a variable left out could explain it."


def neighbourhood(network: Network, name: str) -> str:
    """The direct links of one node."""
    linked = _neighbours(network.edges, name)
    return f"{short(name)} is linked directly to {listing(linked, 8) or 'no other variable'}."


def notes(network: Network) -> list[str]:
    size = {
        "gaussian": "An edge's width shows the partial correlation: what is left of a correlation "
        "once the other variables are allowed for.",
        "ising": "These variables have two values, so this is an Ising model. An edge's width "
        "shows the coupling, a quarter of the log odds ratio given the other variables.",
    }
    absent = (
        "A missing edge does not show independence. Where many variables are nearly alike, no one "
        "pair of them stands out."
    )
    assumes = NETWORK_METHODS[network.method].assumes
    return [size[network.model], absent, *(note for note in network.notes if note != assumes)]


def network_graph(
    network: Network, found: Collection[str] = (), focus: str | None = None
) -> go.Figure:
    """Draw the edges. Nodes in `found` stand out, and all but `focus` and its neighbours fade."""
    edges, names = network.edges, pd.Index(network.nodes)
    ends = np.array([names.get_indexer(pd.Index(edges[end])) for end in ("source", "target")])
    places = positions(len(names), *ends)
    lit = names.isin(names if focus is None else [focus, *_neighbours(edges, focus)])
    width, height = np.ptp(places, axis=0)
    figure = blank(int(np.clip(130 + 750 * height / max(width, 6), 260, 720)))
    near = np.asarray(names == focus)[ends].any(axis=0) | (focus is None)
    _draw_edges(figure, edges.assign(near=near), places[ends], network.strength)

    active, degree = (
        answers.active_variables(network.data),
        np.bincount(ends.ravel(), None, len(lit)),
    )
    marked = names.isin(found)
    named = marked | names.isin(active) | (lit & (lit.sum() <= _NAMED))
    for title, part, colour, symbol in (
        ("Variable", ~marked, palette.NOT_SIGNIFICANT, "circle"),
        ("In the findings", marked, palette.LASSO, "diamond"),
    ):
        verdict = "significant" if title == "In the findings" else "not significant"
        figure.add_scatter(
            x=places[part, 0],
            y=places[part, 1],
            name=title,
            showlegend=verdict == "significant",
            mode="markers+text",
            text=[
                marked_name(name, verdict, active=name in active) * bool(shown)
                for name, shown in zip(names[part], (named & lit)[part], strict=True)
            ],
            textposition="top center",
            textfont={"size": 11},
            cliponaxis=False,
            marker={
                "color": colour,
                "symbol": symbol,
                "size": (9 if len(names) <= _NAMED else 6) + 2.5 * np.sqrt(degree[part]),
                "opacity": np.where(lit[part], 1, 0.25),
                "line": {"width": 0},
            },
            customdata=[
                [label(name), label(listing(_neighbours(edges, name), 4) or "none", None)]
                for name in names[part]
            ],
            hovertemplate="<b>%{customdata[0]}</b><br>Links: %{customdata[1]}<extra></extra>",
        )
    side = 0.3 + 0.07 * width
    return figure.update_layout(
        hovermode="closest",
        xaxis={"visible": False, "range": [-side, width + side]},
        yaxis={"visible": False, "range": [height + 0.4, -0.5 - 0.03 * height]},
    )


def _draw_edges(figure: go.Figure, edges: pd.DataFrame, ends: Floats, strength: str) -> None:
    """`ends` is (2, edges, 2). A trace has one width, so the edges are sorted into a few."""
    values = edges[strength].to_numpy()
    sizes = abs(np.tanh(values) if strength == "coupling" else values)
    widths = np.array(_WIDTHS)[np.minimum(sizes * len(_WIDTHS), len(_WIDTHS) - 1).astype(int)]
    styles = pd.DataFrame({"sign": np.where(values < 0, -1, 1), "near": edges["near"].to_numpy()})
    listed = set()
    for rows in styles.assign(width=widths).groupby(["sign", "near", "width"]).indices.values():
        sign, near = styles.iloc[rows[0]]
        name, colour, dash = _SIGNS[sign]
        x, y = np.vstack([ends[:, rows], np.full((1, len(rows), 2), np.nan)]).T.reshape(2, -1)
        figure.add_scatter(
            x=x,
            y=y,
            name=name,
            legendgroup=name,
            showlegend=bool(near) and name not in listed,
            mode="lines",
            line={"color": colour, "dash": dash, "width": widths[rows[0]]},
            opacity=0.8 if near else 0.15,
            hoverinfo="skip",
        )
        listed |= {name} if near else set()
    x, y = ends.mean(axis=0).T
    figure.add_scatter(
        x=x,
        y=y,
        mode="markers",
        marker={"size": 12, "opacity": 0, "color": palette.NOT_SIGNIFICANT},
        showlegend=False,
        customdata=[[label(a), label(b), *rest] for a, b, *rest, _ in edges.to_numpy()],
        hovertemplate="<b>%{customdata[0]} – %{customdata[1]}</b><br>"
        f"{strength.replace('_', ' ').capitalize()} %{{customdata[2]:.2f}}<br>"
        "Adjusted p-value %{customdata[3]:.2g}<extra></extra>",
    )


def _neighbours(edges: pd.DataFrame, name: str) -> list[str]:
    ends = edges[["source", "target"]].to_numpy()
    return list(ends[(ends == name)[:, ::-1]])
