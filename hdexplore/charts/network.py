"""A network in a sentence and as a graph."""

from collections.abc import Collection

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from hdexplore.arrays import Floats
from hdexplore.charts import answers, palette, verdicts
from hdexplore.charts.graph_layout import components, positions
from hdexplore.charts.layout import blank, label, marked_name
from hdexplore.data.wording import counted, listing, percent, short
from hdexplore.methods.networks.network import NETWORK_METHODS, Network

_NAMED = 60  # With more nodes than this, only those that stand out carry their names.
_SIGNS = {
    1: ("Rise together", palette.POSITIVE, "solid"),
    -1: ("One falls as the other rises", palette.NEGATIVE, "dash"),
}
_ENDS = ["source", "target"]
_LOOSE = 8  # nodes with no line
_ALIKE = (0.3, 0.7)  # the bounds of a correlation that is worth a dotted line
_WIDTHS = (1.5, 3, 4.5, 6)


def answer(network: Network) -> str:
    edges, nodes = network.edges, counted(len(network.nodes), network.data.noun)
    if edges.empty:
        none = f"of these {nodes} can be shown to be linked directly, given the others."
        if (alike := _merely_correlated(network)).empty:
            return f"No two {none}"
        source, target = map(short, alike[_ENDS].iloc[0])
        return (
            f"No two {none} Some are correlated, {source} and {target} most, but that could all "
            "pass through the others."
        )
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
    noun = network.data.noun
    rate = verdicts.withdrawal(NETWORK_METHODS[network.method], lam_given=False, noun=noun) or rate
    return f"{rate} An edge is no cause: a {noun} left out could explain it."


def neighbourhood(network: Network, name: str) -> str:
    """The direct links of one node."""
    linked = _neighbours(network.edges, name)
    return f"{short(name)} is linked directly to {listing(linked, 8) or 'no other'}."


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
    ours = [absent] if network.edges.empty else [size[network.model], absent]
    return [
        *(verdicts.worded(sentence, network.data.noun) for sentence in ours),
        *(note for note in network.notes if note != assumes),
    ]


def edge_table(network: Network, closest: int = 5) -> pd.DataFrame:
    """The edges, or else the pairs that came closest, as a reader's table."""
    edges = network.edges
    pairs = network.pairs.head(closest)[[*edges, "correlation"]] if edges.empty else edges
    return pairs.rename(columns={"source": "variable", "target": "linked_to"})


def network_graph(
    network: Network, found: Collection[str] = (), focus: str | None = None
) -> go.Figure:
    """Draw the edges. Nodes in `found` stand out, and all but `focus` and its neighbours fade."""
    edges, alike = network.edges, _merely_correlated(network)
    active, names = answers.active_variables(network.data), pd.Index(network.nodes)
    links = pd.concat([edges, alike])[_ENDS].to_numpy()
    loose = names[~names.isin([*links.ravel(), *found, *active, focus])]
    names = names.drop(loose[_LOOSE:])
    ends = names.get_indexer(pd.Index(links.ravel())).reshape(-1, 2).T
    # Dotted lines are longer, or they would pull an edge across a node that is not on it.
    lengths = np.repeat([1, 1.8], [len(edges), len(alike)])
    places, direct = positions(len(names), ends[0], ends[1], lengths), ends[:, : len(edges)]
    width, height = np.ptp(places, axis=0)
    figure = blank(int(np.clip(150 + 750 * height / max(width, 6), 280, 640)))
    if len(alike):
        figure.add_scatter(
            **_segments(places[ends[:, len(edges) :]]),
            name=f"Correlated (|r| ≥ {_least_correlation(network):g}), no direct link shown",
            line={"color": palette.NOT_SIGNIFICANT, "dash": "dot", "width": 1.5},
            opacity=0.9 if focus is None else 0.2,
        )
    near = np.asarray(np.asarray(names == focus)[direct].any(axis=0) | (focus is None))
    _draw_edges(figure, edges.assign(near=near), places[direct], network.strength)

    # A name goes on the side that faces away from the node's lines.
    pull = np.bincount(ends.ravel(), (places[ends[::-1], 1] - places[ends, 1]).ravel(), len(names))
    nodes = pd.DataFrame(places, names, ["x", "y"]).assign(
        found=names.isin(found),
        active=names.isin(active),
        lit=names.isin(names if focus is None else [focus, *_neighbours(edges, focus)]),
        links=pd.Series({name: _neighbours(edges, name) for name in names}),
        side=np.where(pull < 0, "bottom center", "top center"),
    )
    _draw_nodes(figure, nodes)
    if len(loose) > _LOOSE:
        note = (
            f"Not drawn: {counted(len(loose) - _LOOSE, f'more {network.data.noun}')} with no link"
        )
        figure.add_annotation(text=note, x=0, y=0, xref="paper", yref="paper", showarrow=False)
    side = max(0.4 + 0.08 * width, 2 - width / 2)
    return figure.update_layout(
        hovermode="closest",
        xaxis={"visible": False, "range": [-side, width + side]},
        yaxis={"visible": False, "range": [1.08 * height + 0.5, -0.4 - 0.04 * height]},
    )


def _merely_correlated(network: Network) -> pd.DataFrame:
    """The most correlated pairs that no chain of edges joins, as many as two to a node."""
    pairs, nodes = network.pairs, pd.Index(network.nodes)
    ends = nodes.get_indexer(pd.Index(pairs[_ENDS].to_numpy().ravel())).reshape(-1, 2).T
    part = components(len(nodes), *ends[:, pairs["p_adjusted"] <= network.alpha])
    size = pairs["correlation"].abs() * (part[ends[0]] != part[ends[1]])
    return pairs.reindex(size[size >= _least_correlation(network)].nlargest(2 * len(nodes)).index)


def _least_correlation(network: Network) -> float:
    """About the largest that chance gives among so many pairs, by Fisher's z."""
    chance = np.tanh(np.sqrt(2 * np.log(network.family) / (network.data.n - 3)))
    return round(float(np.clip(chance, *_ALIKE)), 2)


def _draw_nodes(figure: go.Figure, nodes: pd.DataFrame) -> None:
    few = nodes["lit"].sum() <= _NAMED
    for found, part in nodes.groupby("found"):
        verdict = "significant" if found else "not significant"
        named = part["lit"] & (part["found"] | part["active"] | few)
        figure.add_scatter(
            x=part["x"],
            y=part["y"],
            name="In the findings",
            showlegend=bool(found),
            mode="markers+text",
            text=[
                marked_name(name, verdict, active=active) * shown
                for name, active, shown in zip(part.index, part["active"], named, strict=True)
            ],
            textposition=part["side"].tolist(),
            textfont={"size": 12},
            cliponaxis=False,
            marker={
                "color": palette.SIGNIFICANT if found else palette.NOT_SIGNIFICANT,
                "symbol": "diamond" if found else "circle",
                "size": (10 if len(nodes) <= _NAMED else 6) + 2.5 * part["links"].map(len) ** 0.5,
                "opacity": np.where(part["lit"], 1, 0.25),
                "line": {"width": 0},
            },
            customdata=[
                [label(str(name)), label(listing(links, 4) or "none", None)]
                for name, links in part["links"].items()
            ],
            hovertemplate="<b>%{customdata[0]}</b><br>Links: %{customdata[1]}<extra></extra>",
        )


def _segments(ends: Floats) -> dict[str, object]:
    """One trace of lines between (2, lines, 2) ends."""
    x, y = np.vstack([ends, np.full((1, *ends.shape[1:]), np.nan)]).T.reshape(2, -1)
    return {"x": x, "y": y, "mode": "lines", "hoverinfo": "skip"}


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
        figure.add_scatter(
            **_segments(ends[:, rows]),
            name=name,
            legendgroup=name,
            showlegend=bool(near) and name not in listed,
            line={"color": colour, "dash": dash, "width": widths[rows[0]]},
            opacity=0.8 if near else 0.15,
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
    ends = edges[_ENDS].to_numpy()
    return list(ends[(ends == name)[:, ::-1]])
