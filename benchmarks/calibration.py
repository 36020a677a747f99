"""How often a verdict or a control's tick is wrong, on real rows with no true effect.

It reads the tables that a run of the shipped studies and suites leaves in `--results`.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path

import null_splits as nulls
import numpy as np
import pandas as pd
import patch_nulls
from measuring import CORES, Options, show
from null_splits import SLOTS, Draw, Split, table_of
from scipy import stats
from threadpoolctl import threadpool_limits

import treeprobe
from treeprobe._internal.controls.nulls import Nulls, null_distributions
from treeprobe._internal.controls.placebo import placebo_control
from treeprobe._internal.design.contrasts import Contrast
from treeprobe._internal.design.plans import AnalysisPlan
from treeprobe._internal.inference.source_tests import tester_for
from treeprobe._internal.inference.tester import ClaimTester
from treeprobe._internal.measures.distance.table import read_rotated_by_probe

LEVEL = 0.05
PLANTED = 2.8  # standard errors of the t test, which it then finds about 80% of the time
PLANTED_SHARE = 0.35  # of a 0/1 response's zeros in A, which become ones
BLIMP = "wh_vs_that_with_gap_long_distance", "distractor_agreement_relative_clause"
Kinds = dict[str, Callable[[Draw], Split]]


def _distance_kinds(results: Path) -> Kinds:
    wh, kinds = table_of(results, "wh-complements"), {}
    for items in (["frame"], ["frame", "verb"]):
        for label, sizes in (
            ("24 frames against 24", {"DoubCP": 24, "DoubCP ": 24}),
            ("12 noisy frames against 48 quiet", {"DoubCP": 12, "SingTP": 48}),
        ):
            kinds[f"{label}, over {' and '.join(items)}"] = partial(
                nulls.by_frames, wh, sizes, items
            )
    kinds["a 2 x 2 in 24 items"] = partial(nulls.by_items, wh)
    by_slot = {
        "wh-complements": ["subject", "matrix", "verb", "frame"],
        "wh-same-verb": ["verb", "frame"],
        "agreement": ["second", "verb"],
        "raising-control": ["matrix", "predicate", "2 x 2"],
    }
    for study, slots in by_slot.items():
        split = partial(nulls.by_slot, table_of(results, study), study)
        kinds |= {f"{study}, by {s}": partial(split, s, "squared_distance") for s in slots}
    split = partial(nulls.by_slot, table_of(results, "wh-same-verb"), "wh-same-verb")
    return kinds | {
        f"the edge, 0/1, by {s}": partial(split, s, "in_mst") for s in ("verb", "frame")
    }


def _surprisal_kinds(results: Path) -> Kinds:
    suites = {
        **dict.fromkeys(BLIMP, (["good", "bad"], "sentence")),
        "number_prep": (["match_sing", "mismatch_sing"], "matrix_v"),
        "mvrr": (["reduced_ambig", "unreduced_ambig"], "disambiguator"),
    }
    kinds: Kinds = {}
    for name, (sides, region) in suites.items():
        flip = partial(nulls.flipped, table_of(results, name, "surprisal"), sides, region)
        # That paradigm's critical words are always "that" and one of two wh-words.
        for by in ["before"] + ["critical"] * (name != BLIMP[0]):
            kinds[f"{name[:20]}, by {by} word"] = partial(flip, by)
    table = table_of(results, "agreement", "surprisal").query("region == 'verb'")
    table = table.drop_duplicates(["condition", "region_context"])
    split = partial(nulls.by_slot, table, "agreement")
    return kinds | {
        f"agreement, by {s}": partial(split, s, "surprisal") for s in ("subject", "verb")
    }


def _people_kinds(_: Path) -> Kinds:
    return {
        "sleepstudy, day 9, 9 against 9": partial(nulls.sleepstudy, 9, False),
        "sleepstudy, day 9, 5 against 13": partial(nulls.sleepstudy, 5, False),
        "sleepstudy, day 9 less day 0": partial(nulls.sleepstudy, 9, True),
        "VerbAgg, 20 against 20": partial(nulls.verb_agg_groups, 20, 20),
        "VerbAgg, 10 against 40": partial(nulls.verb_agg_groups, 10, 40),
        "VerbAgg, within 24 people": nulls.verb_agg_within,
    }


@cache
def _kinds(group: str, results: Path) -> Kinds:
    makers = {"distance": _distance_kinds, "surprisal": _surprisal_kinds, "people": _people_kinds}
    return makers[group](results)


def _judged(split: Split, rows: pd.DataFrame) -> treeprobe.Analysis:
    return treeprobe.judge(rows, split.claim, split.items, split.response)


def one_split(results: Path, group: str, kind: str, seed: int) -> tuple[float, ...]:
    """Whether the null is decided, by us and by the t test; whether each finds a planted effect;
    and whether we find one of the size that we say we can detect.

    What is untestable is NaN, so that it cannot flatter the rates.
    """
    draw = np.random.default_rng([seed, *kind.encode()])
    split = _kinds(group, results)[kind](draw)
    null, rows, response = _judged(split, split.rows), split.rows, split.response
    row, power = null.verdicts.iloc[0], null.power.iloc[0]
    if row["reason"] == "untestable":
        return (np.nan,) * 5

    def is_found(size: float) -> bool:
        """Adding a constant to one condition moves the estimate by as much, and nothing else."""
        return bool(row["estimate"] + size > stats.t.isf(LEVEL / 2, power["df"]) * power["se"])

    is_binary, false = rows[response].dtype == bool, row["verdict"] != "undecided"
    stated = np.nan if is_binary else is_found(power["detectable"])
    if not split.t_test or not np.isfinite((test := split.t_test(rows)).pvalue):
        return false, np.nan, np.nan, np.nan, stated
    is_first = rows["condition"] == "A"
    if is_binary:
        more = is_first & (draw.random(len(rows)) < PLANTED_SHARE)
        planted = rows.assign(**{response: rows[response] | more})
        ours = _judged(split, planted).verdicts["verdict"][0] == "supported"
    else:
        lower, upper = test.confidence_interval()
        size = PLANTED * (upper - lower) / 2 / stats.t.isf(LEVEL / 2, test.df)
        planted, ours = rows.assign(**{response: rows[response] + size * is_first}), is_found(size)
    theirs = split.t_test(planted)
    return false, test.pvalue < LEVEL, ours, theirs.pvalue < LEVEL and theirs.statistic > 0, stated


def _rates(outcomes: np.ndarray) -> str:
    counts = np.isfinite(outcomes).sum(axis=0)
    shares = np.nansum(outcomes, axis=0) / counts.clip(1)
    cells = (f"{share:7.1%}" if n else f"{'–':>7}" for share, n in zip(shares, counts, strict=True))
    return f"{counts[0]:5} {' '.join(cells)} "


def _outcomes(options: Options, works: dict[str, Callable[[int], object]]) -> Iterator[np.ndarray]:
    with ProcessPoolExecutor(CORES, initializer=threadpool_limits, initargs=(1,)) as pool:
        for kind, work in works.items():
            seeds = range(40 if options.quick else 200)
            found = np.array(list(pool.map(work, seeds, chunksize=5)), float)
            show(kind, _rates(found))
            yield found


def _splits(group: str, options: Options) -> None:
    kinds = _kinds(group, options.results)
    _show(options, {kind: partial(one_split, options.results, group, kind) for kind in kinds})


def _show(options: Options, works: dict[str, Callable[[int], object]]) -> None:
    show("", "tests   false  t test   power  t test  stated ", "10%; within 10 points; 80%")
    show("pooled", _rates(np.concatenate(list(_outcomes(options, works)))), "6%")


def splits(options: Options) -> None:
    _splits("distance", options)


def surprisal_splits(options: Options) -> None:
    _splits("surprisal", options)


def people_splits(options: Options) -> None:
    _splits("people", options)


def patch_splits(options: Options) -> None:
    results = options.results
    works = {
        kind: partial(patch_nulls.one_split, results, kind) for kind in patch_nulls.kinds(results)
    }
    stand_in = partial(patch_nulls.stand_in, results, "patch-agreement")
    _show(options, works | {"agreement, a random subspace as the probe's": stand_in})


@cache
def _with_rotations(results: Path, study: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    whole = pd.read_parquet(results / "studies" / study / "distances.parquet")
    rows, folder = table_of(results, study), results / "studies" / study / "conditions"
    probe = rows["probe"].iloc[0]
    files = [folder / name / f"{probe}.parquet" for name in whole["condition"].unique()]
    rotated = read_rotated_by_probe(files)[probe]
    return rows, pd.DataFrame(rotated, whole.index[whole["probe"] == probe]).loc[rows.index]


def _tester(rows: pd.DataFrame, study: str, sides: list[str]) -> ClaimTester:
    names = list(rows["condition"].unique())
    plan = AnalysisPlan(
        conditions=names, formula="squared_distance ~ condition", filter=False, units=SLOTS[study]
    )
    rows = rows.assign(condition=pd.Categorical(rows["condition"], names))
    return tester_for([rows], plan, [Contrast(sides[0], sides[1], 1)])


def one_tick(results: Path, study: str, control: str, seed: int) -> tuple[float]:
    """Whether a control is passed, in either direction, by an effect that should not pass it."""
    draw = np.random.default_rng([seed, *control.encode()])
    rows, rotated = _with_rotations(results, study)
    chosen, sides = draw.permutation(rows["condition"].unique())[:2], ["A", "B"]
    if control == "a rotated probe":  # it stands in for the real one, on a real contrast
        stand_in = draw.integers(rotated.shape[1])
        rows, sides = rows.assign(squared_distance=rotated[stand_in].astype(float)), list(chosen)
        rotated = rotated.drop(columns=stand_in)
    else:
        is_first = nulls.halves(rows, [draw.choice(SLOTS[study])], draw)
        names = rows["condition"].mask(rows["condition"] == chosen[0], np.where(is_first, "A", "B"))
        if not {*sides} <= set(names):
            return (np.nan,)
        rows = rows.assign(condition=names)
    if control == "placebo":  # both pairs move by far more than the verdict needs
        for name in ("squared_distance", "placebo_squared_distance"):
            rows[name] += 10 * (rows["condition"] == "A")
    tester = _tester(rows, study, sides)
    verdicts = tester.decided(tester.main)
    if control == "placebo":
        p = placebo_control(tester, verdicts).rows[0].excess_p
    else:
        p = next(null_distributions(tester, verdicts, Nulls(rotated=rotated))).rows[0].p
    return (np.nan if p is None else p < LEVEL,)


def ticks(options: Options) -> None:
    show("", "tests   false ", "10%")
    works = {
        f"{study}: {control}": partial(one_tick, options.results, study, control)
        for study in ("wh-same-verb", "raising-control")
        for control in ("placebo", "rotations", "a rotated probe")
    }
    show("pooled", _rates(np.concatenate(list(_outcomes(options, works)))), "6%")
