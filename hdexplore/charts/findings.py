"""The findings of the hierarchical test, in a sentence or two."""

from __future__ import annotations

import pandas as pd

import hdexplore as hd
from hdexplore.data.wording import counted, listing, percent, short
from hdexplore.methods.genome.regions import VAGUE


def answer(data: hd.Dataset, findings: pd.DataFrame, alpha: float) -> str:
    """What a `findings_table` amounts to."""
    response, noun = short(data.response), data.noun
    if findings.empty:
        return f"No group of {noun}s is significantly linked to {response} at α = {percent(alpha)}."
    located = [names for names in findings["variables"] if len(names) < VAGUE]
    vague = [f"{size:,}" for size in findings["size"] if size >= VAGUE]
    sentences = []
    if findings["verdict"].eq("found as a set").any():  # Sets are never narrowed down.
        located, vague = [], []
        holds = "holds" if len(findings) == 1 else "each hold"
        sentences.append(
            f"Of your groups, {listing(findings['label'])} {holds} a {noun} linked to "
            f"{response}, allowing for all {noun}s outside it."
        )
    if located:
        sentences.append(
            f"{_located(located, noun)} linked to {response}, allowing for all other {noun}s."
        )
    if vague:
        groups = "a group" if len(vague) == 1 else "each of the groups"
        sentences.append(
            f"{'Further signal' if located else 'Signal'} present, not located: {groups} of "
            f"{listing(vague)} {noun}s holds one linked to {response}, but this test cannot "
            "narrow it down."
        )
    if data.truth is not None:
        sentences.append(against_truth(findings))
    return " ".join(sentences)


def _located(groups: list[tuple[str, ...]], noun: str) -> str:
    if all(len(group) == 1 for group in groups):
        if len(groups) > 3:
            return f"Each of these {len(groups):,} {noun}s is"
        return f"{listing(name for (name,) in groups)} {'is' if len(groups) == 1 else 'are each'}"
    if len(groups) == 1:
        return f"This group of {len(groups[0])} holds a {noun}"
    return f"Each of these {len(groups):,} groups holds a {noun}"


def against_truth(findings: pd.DataFrame) -> str:
    """How many rows of a `findings_table` of simulated data are false."""
    false = int((findings["verdict"] == "false finding").sum())
    if false == 0:
        return "In this simulation, no finding is false."
    return f"In this simulation, {counted(false, 'finding')} {'is' if false == 1 else 'are'} false."
