"""Real rows, arranged so that a claim about them has no true effect.

Each function draws one such table, with the t test that an expert would run on the same rows.
"""

import io
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

Draw = np.random.Generator
INTERACTION = "(A - B) > (C - D)"
SLOTS = {
    "wh-complements": ["subject", "matrix", "agent", "middle", "adverb", "verb"],
    "wh-same-verb": ["subject", "agent", "verb"],
    "agreement": ["subject", "first", "second", "third", "verb"],
    "raising-control": ["subject", "matrix", "predicate"],
}
FRAME = SLOTS["wh-complements"][:-1]
VERBS = 8  # of the wh-study's 26, where a split is not by verb


@dataclass
class Split:
    """The claim's first side has the condition A, to which a true effect can be added."""

    rows: pd.DataFrame
    response: str
    items: list[str] | None
    claim: str = "A > B"
    t_test: Callable[[pd.DataFrame], Any] | None = None


@cache
def table_of(results: Path, study: str, measure: str = "distances") -> pd.DataFrame:
    if not (path := results / "studies" / study / f"{measure}.parquet").is_file():
        sys.exit(f"There is no {path}. docs/accuracy.md has the command that makes it.")
    table = pd.read_parquet(path)
    if measure != "distances":
        return table[table["model"] == table["model"][0]]
    return table[(table["pair"] == table["pair"].iloc[-1]) & (table["probe"] == table["probe"][0])]


@cache
def from_lme4(name: str) -> pd.DataFrame:
    command = ["Rscript", "-e", f"write.csv(lme4::{name}, row.names = FALSE)"]
    return pd.read_csv(io.BytesIO(subprocess.run(command, capture_output=True, check=True).stdout))


def halves(rows: pd.DataFrame, by: Sequence[str], draw: Draw) -> np.ndarray:
    """For each row, whether its level is in a random half of the levels."""
    codes = rows.groupby(list(by), dropna=False).ngroup().to_numpy()
    return (draw.permutation(codes.max() + 1) % 2 == 0)[codes]


def some_levels(rows: pd.DataFrame, name: str, count: int, draw: Draw) -> pd.DataFrame:
    return rows[rows[name].isin(draw.permutation(rows[name].unique())[:count])]


def welch(response: str, unit: Sequence[str]) -> Callable[[pd.DataFrame], Any]:
    """On the means of the unit's levels, of which A and B have none in common."""

    def test(rows: pd.DataFrame) -> Any:
        means = rows.groupby(["condition", *unit], dropna=False)[response].mean().astype(float)
        return stats.ttest_ind(means["A"], means["B"], equal_var=False)

    return test


def differences(rows: pd.DataFrame, response: str, unit: str, sides: str = "AB") -> pd.Series:
    means = rows.pivot_table(response, unit, "condition")
    return (means[sides[0]] - means[sides[1]]).dropna()


def by_slot(table: pd.DataFrame, study: str, slot: str, response: str, draw: Draw) -> Split:
    """One condition is split by a slot's levels, or by two slots' at once. The others stay."""
    slots = SLOTS[study]
    if study == "wh-complements":
        table = some_levels(table, *(("matrix", 6) if slot == "verb" else ("verb", VERBS)), draw)
    having = table[table[slot].notna()] if slot in slots else table
    rows = having[having["condition"] == (chosen := draw.choice(having["condition"].unique()))]
    by = [name for name in slots if name != "verb"] if slot == "frame" else [slot]
    if slot == "2 x 2":
        by = draw.permutation([n for n in slots if rows[n].notna().all() and rows[n].nunique() > 3])
        names = np.array([*"ABCD"])[2 * halves(rows, by[:1], draw) + halves(rows, by[1:2], draw)]
    else:
        names = np.where(halves(rows, by, draw), "A", "B")
    rows = pd.concat([rows.assign(condition=names), table[table["condition"] != chosen]])
    rows = rows[["condition", response, *slots, *rows.columns.intersection(["linear_distance"])]]
    # A t test is right only if the other slots are crossed with this one, and fill evenly.
    is_balanced = slot == slots[-1] or study == "raising-control"
    if slot == "2 x 2":
        return Split(rows, response, slots, INTERACTION)
    return Split(rows, response, slots, t_test=welch(response, by) if is_balanced else None)


def by_frames(table: pd.DataFrame, sizes: dict[str, int], items: list[str], draw: Draw) -> Split:
    """Each side is some frames of one of the wh-study's conditions. The others stay.

    Each verb's mean in each condition is taken out, so that the sides differ only in variance.
    """
    table = some_levels(table, "verb", VERBS, draw)
    rows = table.assign(
        frame=table.groupby(["condition", *FRAME], dropna=False).ngroup(),
        y=table["squared_distance"]
        - table.groupby(["condition", "verb"])["squared_distance"].transform("mean"),
    )[["condition", "frame", "verb", "y"]]
    sides, left = [], rows
    for side, (name, size) in zip("AB", sizes.items(), strict=True):
        own = some_levels(left[left["condition"] == name.strip()], "frame", size, draw)
        sides.append(own.assign(condition=side))
        left = left.drop(own.index)
    others = left[~left["condition"].isin([name.strip() for name in sizes])]
    return Split(pd.concat([*sides, others]), "y", items, t_test=welch("y", ["frame"]))


def by_items(table: pd.DataFrame, draw: Draw) -> Split:
    """Four random verbs of each of 24 frames stand for a 2 x 2 within items."""
    rows = table[table["condition"] == draw.choice(table["condition"].unique())]
    rows = some_levels(
        rows.assign(item=rows.groupby(FRAME, dropna=False).ngroup()), "item", 24, draw
    )
    rows = rows.sample(frac=1, random_state=draw).groupby("item").head(4)
    rows = rows.assign(condition=np.array([*"ABCD"])[rows.groupby("item").cumcount()])

    def test(rows: pd.DataFrame) -> Any:
        first, second = (differences(rows, "squared_distance", "item", s) for s in ("AB", "CD"))
        return stats.ttest_rel(first, second)

    rows = rows[["condition", "item", "squared_distance"]]
    return Split(rows, "squared_distance", ["item"], INTERACTION, test)


def flipped(table: pd.DataFrame, sides: Sequence[str], region: str, by: str, draw: Draw) -> Split:
    """Two conditions swap their labels in the items of a random half of some words.

    `by` is "critical", for the critical words, or "before", for the word before them.
    """
    critical = "critical" if region == "sentence" else region
    own = table[(table["region"] == critical) & (table["condition"] == sides[0])]
    if by == "critical":
        words = own["region_text"]
    else:
        places = zip(own["sentence"], own["region_start"], strict=True)
        words = pd.Series([text.split()[at - 1] for text, at in places], own.index)
    word = words.str.lower().set_axis(own["item"])
    rows = table[table["region"] == region]
    rows = rows.assign(word=rows["item"].map(word))
    is_first = (rows["condition"] == sides[0]) ^ halves(rows, ["word"], draw)
    names = rows["condition"].mask(rows["condition"].isin(sides), np.where(is_first, "A", "B"))

    def test(rows: pd.DataFrame) -> Any:
        return stats.ttest_1samp(differences(rows, "surprisal", "item").groupby(word).mean(), 0)

    return Split(
        rows.assign(condition=names).drop(columns="word"), "surprisal", ["item"], t_test=test
    )


def sleepstudy(first_group: int, is_interaction: bool, draw: Draw) -> Split:
    """Its 18 subjects in two random groups, with all ten days in the table."""
    rows = from_lme4("sleepstudy")
    is_first = rows["Subject"].isin(draw.permutation(rows["Subject"].unique())[:first_group])
    days = np.where(is_first, "G", "H") + rows["Days"].astype(str)
    names = (
        {"G9": "A", "G0": "B", "H9": "C", "H0": "D"} if is_interaction else {"G9": "A", "H9": "B"}
    )
    rows = rows.assign(condition=days.replace(names)).drop(columns="Days")

    def test(rows: pd.DataFrame) -> Any:
        scores = (differences(rows, "Reaction", "Subject", sides) for sides in ("AB", "CD"))
        return stats.ttest_ind(*scores, equal_var=False)

    if is_interaction:
        return Split(rows, "Reaction", ["Subject"], INTERACTION, test)
    return Split(rows, "Reaction", ["Subject"], t_test=welch("Reaction", ["Subject"]))


def _verb_agg(people: int, draw: Draw) -> pd.DataFrame:
    """With 3% of the rows missing, and a heading that does not say that its column is people."""
    rows = some_levels(from_lme4("VerbAgg"), "id", people, draw).sample(
        frac=0.97, random_state=draw
    )
    return rows.assign(worker=rows["id"], yes=rows["r2"] == "Y")[["worker", "item", "mode", "yes"]]


def verb_agg_groups(first_group: int, second_group: int, draw: Draw) -> Split:
    """People in two random groups. No units are named."""
    rows = _verb_agg(first_group + second_group, draw).drop(columns="mode")
    is_first = rows["worker"].isin(draw.permutation(rows["worker"].unique())[:first_group])
    rows = rows.assign(condition=np.where(is_first, "A", "B"))
    return Split(rows, "yes", None, t_test=welch("yes", ["worker"]))


def verb_agg_within(draw: Draw) -> Split:
    """Each of 24 people's "want" and "do" items, 12 of each, get the labels in a random order."""
    rows = _verb_agg(24, draw)
    is_first = (rows["mode"] == "want") ^ halves(rows, ["worker"], draw)
    rows = rows.assign(condition=np.where(is_first, "A", "B"))[["condition", "worker", "yes"]]

    def test(rows: pd.DataFrame) -> Any:
        return stats.ttest_1samp(differences(rows, "yes", "worker"), 0)

    return Split(rows, "yes", ["worker"], t_test=test)
