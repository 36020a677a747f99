"""Simulated tables in the field's usual designs, with no effect of condition."""

import numpy as np
import pandas as pd

from treeprobe._internal.measures.distance.analysis import DistanceAnalysis


def grid(**levels):
    return pd.MultiIndex.from_product(levels.values(), names=list(levels)).to_frame(index=False)


def noise(table, draw, *columns, sd=1.0):
    """One draw for each combination of the columns."""
    codes = table.groupby(list(columns)).ngroup()
    return draw.normal(0, sd, codes.max() + 1)[codes]


def two_by_two(seed=0, items=24):
    """One row per item and condition. A is gap & island, B none & island, and so on."""
    table, draw = grid(item=range(1, items + 1), condition=[*"ABCD"]), np.random.default_rng(seed)
    table["filler"] = np.where(table["condition"].isin(["A", "C"]), "gap", "none")
    table["structure"] = np.where(table["condition"] < "C", "island", "plain")
    y = noise(table, draw, "item") + noise(table, draw, "item", "filler")
    return table.assign(y=y + draw.normal(size=len(table)))


def crossed(seed=0, slope=0.5):
    """24 people see 16 items in a Latin square, and differ in their A - B alone."""
    table, draw = grid(subject=range(24), item=range(16)), np.random.default_rng(seed)
    table["condition"] = np.array([*"ABCD"])[(table["subject"] + table["item"]) % 4]
    sides = table["condition"].map({"A": 1, "B": -1}).fillna(0)
    y = noise(table, draw, "subject") + noise(table, draw, "item")
    y += noise(table, draw, "item", "condition", sd=0.3)
    y += sides * noise(table, draw, "subject", sd=slope)
    return table.assign(y=y + draw.normal(size=len(table)))


def between_and_within(seed=0):
    """Nine subjects have A and B, and nine others C and D. They differ in their slopes."""
    table, draw = grid(subject=range(18), day=[9, 0]), np.random.default_rng(seed)
    table["condition"] = np.array([*"ABCD"])[2 * (table["subject"] > 8) + (table["day"] == 0)]
    y = noise(table, draw, "subject", sd=6) * table.pop("day") + draw.normal(0, 20, len(table))
    return table.assign(y=y)


def nested_and_crossed(seed=0):
    """10 subjects in A and 30 in B see the same 12 items. A's vary three times as much."""
    table, draw = grid(subject=range(40), item=range(12)), np.random.default_rng(seed)
    table["condition"] = np.where(table["subject"] < 10, "A", "B")
    y = noise(table, draw, "subject") + draw.normal(size=len(table))
    return table.assign(y=y * np.where(table["subject"] < 10, 3, 1) + noise(table, draw, "item"))


def minimal_pairs(seed=0):
    """96 items have one of 8 verbs before the word that differs, and the verb sets their effect."""
    table, draw = grid(item=range(96), condition=["A", "B"]), np.random.default_rng(seed)
    table["verb"] = "verb" + (table["item"] % 8).astype(str)
    last = table["condition"].map({"A": " what.", "B": " that."})
    table["sentence"] = "Person " + table["item"].astype(str) + " " + table["verb"] + last
    y = noise(table, draw, "item", sd=9) + noise(table, draw, "verb", "condition")
    return table.assign(surprisal=50 + y + draw.normal(size=len(table)))


def analyse_table(table, plan, probes, rotated=None):
    """`rotated` has the first probe's distances under its rotations."""
    first = {table["probe"].iloc[0]: rotated} if rotated is not None else {}
    return DistanceAnalysis.of_table(table, plan, probes, first).analyse()


def probed_rows(effect=0.0, seed=0):
    """Two conditions with four matrix verbs each, crossed with 12 verbs and 3 distances."""
    frame = pd.MultiIndex.from_product(
        [["A", "B"], range(4), range(12), [4, 5, 6]],
        names=["condition", "item", "verb", "linear_distance"],
    ).to_frame(index=False)
    draw = np.random.default_rng(seed)
    noise = draw.normal(0, 0.1, 12)[frame["verb"]] + draw.normal(0, 0.1, len(frame))
    return frame.assign(
        matrix=frame["condition"].str.lower() + frame.pop("item").astype(str),
        squared_distance=1 + effect * (frame["condition"] == "B") + noise,
        placebo_squared_distance=draw.normal(1, 0.1, len(frame)),
        first_pieces=1, second_pieces=draw.integers(1, 3, len(frame)),
        in_mst=draw.random(len(frame)) < 0.8, pair="p", model="m", rank=8, seed=0,
    )  # fmt: skip
