"""A study's regression: one model per probe and word pair, with its follow-ups."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from treeprobe.core.files import write_record
from treeprobe.core.formula import parse_formula
from treeprobe.core.parquet import read_table, write_table
from treeprobe.core.progress import progress
from treeprobe.stats.contrasts import compare_conditions, is_fixed_effect, marginal_weights
from treeprobe.stats.design import Design, UnfittableError
from treeprobe.stats.fit import Fit
from treeprobe.stats.mixed import fit_mixed
from treeprobe.stats.tables import select_columns

PROBE_COLUMNS = ["probe", "model", "layer", "rank", "seed", "pair"]
COEFFICIENTS = pa.schema(
    [(name, pa.string()) for name in ("probe", "model")]
    + [(name, pa.int64()) for name in ("layer", "rank", "seed")]
    + [(name, pa.string()) for name in ("pair", "term")]
    + [(name, pa.float64()) for name in ("estimate", "se", "df", "t", "p", "lower", "upper")]
    + [(name, pa.bool_()) for name in ("converged", "is_singular")]
)


def analyse_study(
    distances: Path, fits: Path, coefficients: Path, conditions: Sequence[str], **settings: Any
) -> None:
    """Write every fit as JSON, and the main models' coefficients as Parquet."""
    frame = read_table(distances, "distances")[0].to_pandas()
    frame["condition"] = pd.Categorical(frame["condition"], conditions)
    groups = frame.groupby(["probe", "pair"], sort=False)
    analyses, table = [], []
    with progress("Fitting", groups.ngroups, "models") as bar:
        for _, rows in groups:
            identity = pa.Table.from_pandas(rows[PROBE_COLUMNS].head(1), preserve_index=False)
            analysis = identity.to_pylist()[0] | analyse(rows, conditions, **settings)
            fit = analysis["fit"]
            table += [analysis | fit | effect for effect in fit.get("fixed_effects", ())]
            analyses.append(analysis)
            bar.update()
    write_record(fits, "fits", {"analyses": analyses})
    provenance = {"formula": settings["formula"], "filter": settings["filter"]}
    write_table(coefficients, pa.Table.from_pylist(table, COEFFICIENTS), "coefficients", provenance)


def analyse(
    rows: pd.DataFrame,
    conditions: Sequence[str],
    formula: str,
    filter: bool = True,
    follow_up: str | None = None,
    compare: Sequence[Sequence[str]] = (),
    published: Mapping[str, float] | None = None,
) -> dict[str, Any]:
    """Fit one probe and pair. `conditions` starts with the reference."""
    kept = rows[rows["in_mst"]] if filter else rows
    present = [name for name in conditions if (kept["condition"] == name).any()]
    spans = {
        name: sorted(rows.loc[rows["condition"] == name, "linear_distance"].unique().tolist())
        for name in conditions
    }
    common = sorted(set.intersection(*map(set, spans.values())))
    notes = [
        f"{name} has no sentence that passes the spanning-tree filter, so the model omits it."
        for name in conditions
        if name not in present
    ]
    if present and present[0] != conditions[0]:
        notes.append(f"{present[0]} replaces {conditions[0]} as the reference.")
    result: dict[str, Any] = {
        "rows": len(rows), "kept": len(kept), "common_distances": common, "notes": notes,
        "contrasts": [], "contrasts_by_distance": [], "lines": [],
    }  # fmt: skip
    fit, result["fit"] = _try_fit(kept, formula)
    if fit:
        fitted = kept.loc[fit.design.frame.index]
        try:
            result["contrasts"], result["contrasts_by_distance"] = compare_conditions(
                fit, fitted, compare or [pair[::-1] for pair in combinations(conditions, 2)], common
            )
            seen = {
                name: fitted["linear_distance"][fitted["condition"] == name] for name in present
            }
            result["lines"] = _fitted_lines(fit, {name: sorted(set(d)) for name, d in seen.items()})
        except UnfittableError as error:
            notes.append(f"The conditions were not compared. {error}")
    result["published_lines"] = _published_lines(rows, formula, published, spans)
    result["follow_ups"] = {
        name: _try_fit(kept[kept["condition"] == name], follow_up)[1]
        for name in conditions
        if follow_up
    }
    return result


def _try_fit(rows: pd.DataFrame, formula: str) -> tuple[Fit | None, dict[str, Any]]:
    try:
        fit = fit_mixed(rows, formula)
    except UnfittableError as error:
        return None, {"formula": formula, "n_obs": len(rows), "failure": str(error)}
    return fit, fit.summary()


def _fitted_lines(fit: Fit, spans: Mapping[str, list[int]]) -> list[dict[str, Any]]:
    """Each condition's marginal mean at each of its linear distances."""
    design, lines = fit.design, []
    if is_fixed_effect(design, "condition") and str(design.formula.response) == "squared_distance":
        for point in _points(spans):
            weights = design.estimable(marginal_weights(design, point))
            if weights is not None and weights.any() and fit.test(weights).is_informative:
                lines.append(point | {"mean": float(weights @ fit.coefficients)})
    return lines


def _published_lines(
    rows: pd.DataFrame,
    formula: str,
    published: Mapping[str, float] | None,
    spans: Mapping[str, list[int]],
) -> list[dict[str, Any]]:
    """The same from published coefficients, if they are those of this formula."""
    if not published:
        return []
    parsed = parse_formula(formula)
    try:
        design = Design(parsed, select_columns(rows, parsed.columns, "The table"))
    except UnfittableError:
        return []
    if set(design.all_names) != set(published):
        return []
    coefficients = np.array([published[name] for name in design.all_names])
    return [p | {"mean": float(marginal_weights(design, p) @ coefficients)} for p in _points(spans)]


def _points(spans: Mapping[str, list[int]]) -> list[dict[str, Any]]:
    return [
        {"condition": name, "linear_distance": int(distance)}
        for name, distances in spans.items()
        for distance in distances
    ]
