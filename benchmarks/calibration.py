"""How often a verdict is wrong, on real rows with no true effect.

It reads the distance tables that a run of the shipped studies leaves in `--results`.
"""

import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from measuring import CORES, Options, show

import treeprobe

SLOTS = {
    "wh-complements": ["subject", "matrix", "agent", "middle", "adverb", "verb"],
    "wh-same-verb": ["subject", "agent", "verb"],
    "agreement": ["subject", "first", "second", "third", "verb"],
    "raising-control": ["subject", "matrix", "predicate"],
}
FRAMES = ("wh-complements", "wh-same-verb")  # whose frames each come with every verb
ITEMS = 24


@cache
def table_of(results: Path, study: str) -> pd.DataFrame:
    if not (path := results / "studies" / study / "distances.parquet").is_file():
        sys.exit(f"There is no {path}. Run: ./run --config 'studies=[{','.join(SLOTS)}]'")
    table = pd.read_parquet(path)
    return table[(table["pair"] == table["pair"].iloc[-1]) & (table["probe"] == table["probe"][0])]


def halves(rows: pd.DataFrame, by: list[str], draw: np.random.Generator) -> np.ndarray:
    """For each row, whether its level is in a random half of the levels."""
    codes = rows.groupby(by, dropna=False).ngroup().to_numpy()
    return (draw.permutation(codes.max() + 1) % 2 == 0)[codes]


def split(
    table: pd.DataFrame, slots: list[str], kind: str, draw: np.random.Generator
) -> tuple[pd.DataFrame, str, list[str]]:
    """One condition's rows as made-up conditions, a claim about them, and their units."""
    if kind in slots:
        table = table[table[kind].notna()]
    rows = table[table["condition"] == draw.choice(table["condition"].unique())]
    frame, interaction = [slot for slot in slots if slot != "verb"], "(A - B) > (C - D)"
    if kind == "2 x 2":  # of two slots
        first, second = draw.permutation([s for s in slots if rows[s].notna().all()])[:2]
        names = np.array([*"ABCD"])[2 * halves(rows, [first], draw) + halves(rows, [second], draw)]
        return rows.assign(condition=names), interaction, slots
    if kind == "24 items":  # four random verbs of each of 24 frames
        rows = rows.assign(item=rows.groupby(frame, dropna=False).ngroup())
        rows = rows[rows["item"].isin(draw.permutation(rows["item"].unique())[:ITEMS])]
        rows = rows.sample(frac=1, random_state=draw).groupby("item").head(4)
        names = np.array([*"ABCD"])[rows.groupby("item").cumcount()]
        return rows.assign(condition=names), interaction, ["item"]
    names = np.where(halves(rows, frame if kind == "frame" else [kind], draw), "A", "B")
    return rows.assign(condition=names), "A > B", slots


def one_split(task: tuple[Path, str, str, int]) -> tuple[float, float, float]:
    """Whether a distance and a 0/1 outcome are decided, and whether a planted effect is found.

    What is untestable is NaN, so that it cannot flatter the rates.
    """
    results, study, kind, seed = task
    draw = np.random.default_rng([seed, *kind.encode()])
    rows, claim, units = split(table_of(results, study), SLOTS[study], kind, draw)
    units = [name for name in units if rows[name].nunique() > 1]
    rows = rows[["condition", "linear_distance", "squared_distance", "in_mst", *units]]

    def is_decided(result: treeprobe.Analysis) -> float:
        row = result.verdicts.iloc[0]
        return np.nan if row["reason"] == "untestable" else row["verdict"] != "undecided"

    null = treeprobe.judge(rows, claim, units)
    binary, found = treeprobe.judge(rows, claim, units, "in_mst"), np.nan
    if np.isfinite(size := null.power["detectable"][0]):
        planted = rows["squared_distance"] + size * (rows["condition"] == "A")
        verdicts = treeprobe.judge(rows.assign(squared_distance=planted), claim, units).verdicts
        found = verdicts["verdict"][0] == "supported"
    return is_decided(null), is_decided(binary), found


def kinds() -> Iterator[tuple[str, str]]:
    for study, slots in SLOTS.items():
        more = ["frame"] * (study in FRAMES) + ["2 x 2"] + ["24 items"] * (study == FRAMES[0])
        yield from ((study, kind) for kind in [*slots, *more])


def splits(options: Options) -> None:
    """Splits one condition's rows at random by a slot's levels, and asks for a verdict."""

    def rates(outcomes: np.ndarray) -> str:
        counts = np.isfinite(outcomes).sum(axis=0)
        shares = np.nansum(outcomes, axis=0) / counts.clip(1)
        return "  ".join(f"{s:6.1%} of {n:<5}" for s, n in zip(shares, counts, strict=True))

    count, every = 40 if options.quick else 200, []
    show("", f"{'distance':<17}{'0/1':<17}planted effect")
    with ProcessPoolExecutor(CORES) as pool:
        for study, kind in kinds():
            tasks = [(options.results, study, kind, seed) for seed in range(count)]
            every.append(np.array(list(pool.map(one_split, tasks, chunksize=10)), float))
            show(f"{study}, by {kind}", rates(every[-1]) + " ", "10%, 10%, 80%")
    show("pooled", rates(np.concatenate(every)) + " ", "7%, 7%, 80%")


def one_surprisal_split(task: tuple[Path, str, int]) -> float:
    results, kind, seed = task
    table = pd.read_parquet(results / "studies/agreement/surprisal.parquet")
    table = table[table["region"] == "verb"].drop_duplicates(["condition", "region_context"])
    draw = np.random.default_rng([seed, *kind.encode()])
    rows, claim, units = split(table, SLOTS["agreement"], kind, draw)
    units = [name for name in units if rows[name].nunique() > 1]
    found = treeprobe.judge(rows[["condition", "surprisal", *units]], claim, units, "surprisal")
    row = found.verdicts.iloc[0]
    return np.nan if row["reason"] == "untestable" else row["verdict"] != "undecided"


def surprisal_splits(options: Options) -> None:
    """The same on the agreement study's surprisal at the verb."""
    every = []
    with ProcessPoolExecutor(CORES) as pool:
        for kind in (*SLOTS["agreement"], "2 x 2"):
            tasks = [(options.results, kind, seed) for seed in range(40 if options.quick else 200)]
            every += (found := list(pool.map(one_surprisal_split, tasks, chunksize=10)))
            show(f"by {kind}", f"{np.nanmean(found):.1%} of {np.isfinite(found).sum()}", "10%")
    show("pooled", f"{np.nanmean(every):.1%} of {np.isfinite(every).sum()}", "7%")
