"""A study's regression: one model per probe and word pair, with its follow-ups."""

import re
from collections.abc import Mapping, Sequence
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from treeprobe.core._design.formula import Coding, parse_formula
from treeprobe.core._running.progress import progress
from treeprobe.core._running.warnings import warn
from treeprobe.core._stored.parquet import read_table, write_table
from treeprobe.core._stored.stamps import write_record
from treeprobe.stats.contrasts import _means_at, compare_conditions, is_fixed_effect
from treeprobe.stats.controls import null_kind, null_probes
from treeprobe.stats.design import Design, UnfittableError
from treeprobe.stats.fit import Fit
from treeprobe.stats.mixed import fit_mixed
from treeprobe.stats.scrutiny import scrutinise
from treeprobe.stats.tables import select_columns
from treeprobe.stats.verdicts import Claim, ClaimTest, across_probes

PROBE_COLUMNS = ["probe", "model", "layer", "rank", "seed", "pair"]
_GROWS_WITH_DISTANCE = re.compile(r"((log\w*|sqrt|scale|center)\()*squared_distance\)*", re.I)
COEFFICIENTS = pa.schema(
    [(name, pa.string()) for name in ("probe", "model")]
    + [(name, pa.int64()) for name in ("layer", "rank", "seed")]
    + [(name, pa.string()) for name in ("pair", "term")]
    + [(name, pa.float64()) for name in ("estimate", "se", "df", "t", "p", "lower", "upper")]
    + [(name, pa.bool_()) for name in ("converged", "is_singular")]
)


def analyse_study(
    distances: Path,
    fits: Path,
    coefficients: Path,
    conditions: Sequence[str],
    *,
    hypotheses: Sequence[Mapping[str, Any]] = (),
    items: str = "",
    **settings: Any,
) -> None:
    """Write every fit as JSON, and the main models' coefficients as Parquet.

    The first probe gets the controls, and the others are set beside it.
    """
    stored, provenance = read_table(distances, "distances")
    frame, probes = stored.to_pandas(), provenance["probes"]
    frame["condition"] = pd.Categorical(frame["condition"], conditions)
    groups = frame.groupby(["probe", "pair"], sort=False)
    main = frame["probe"].iloc[0]
    nulls = null_probes(probes, main)
    featured = settings.get("compare") or [(name, conditions[0]) for name in conditions[1:]]
    analyses, table = [], []
    with progress("Fitting", groups.ngroups, "probes and pairs") as bar:
        for (probe, pair), rows in groups:
            identity = pa.Table.from_pandas(rows[PROBE_COLUMNS].head(1), preserve_index=False)
            claims = [
                Claim(each["condition"], each["baseline"], each["sign"])
                for each in hypotheses
                if each["pair"] == pair
            ] or [Claim(*names) for names in featured]
            analysis, test = _analyse(rows, conditions, claims=claims, **settings)
            analysis = identity.to_pylist()[0] | analysis
            analysis["is_null"] = probe != main and bool(null_kind(probes[probe]))
            if test.filter and len(probes) > 1 + len(nulls) and not analysis["is_null"]:
                analysis["unfiltered_claims"] = test.unfiltered_verdicts()
            if probe == main:
                references = {kind: groups.get_group((n, pair)) for kind, n in nulls.items()}
                analysis |= scrutinise(test, analysis["claims"], items, references)
            fit = analysis["fit"]
            if probe == main and "failure" in fit:
                warn(f"The model of {pair} could not be fitted. {fit['failure']}")
            table += [analysis | fit | effect for effect in fit.get("fixed_effects", ())]
            analyses.append(analysis)
            bar.update()
    precisions = {name: each.get("vector_precision", "float32") for name, each in probes.items()}
    record = {
        "analyses": analyses,
        "robustness": across_probes(analyses),
        "robustness_unfiltered": across_probes(analyses, "unfiltered_claims"),
        "precision": precisions,
    }
    write_record(fits, "fits", record)
    made = {"formula": settings["formula"], "filter": settings["filter"], "precision": precisions}
    write_table(coefficients, pa.Table.from_pylist(table, COEFFICIENTS), "coefficients", made)


def analyse(
    rows: pd.DataFrame,
    conditions: Sequence[str],
    formula: str,
    filter: bool = True,
    follow_up: str | None = None,
    compare: Sequence[Sequence[str]] = (),
    published: Mapping[str, float] | None = None,
    **options: Any,
) -> dict[str, Any]:
    """Fit one probe and pair. `conditions` starts with the reference."""
    return _analyse(rows, conditions, formula, filter, follow_up, compare, published, **options)[0]


def _analyse(
    rows: pd.DataFrame,
    conditions: Sequence[str],
    formula: str,
    filter: bool = True,
    follow_up: str | None = None,
    compare: Sequence[Sequence[str]] = (),
    published: Mapping[str, float] | None = None,
    coding: Coding = "simple",
    predictors: Sequence[str] = (),
    claims: Sequence[Claim] = (),
) -> tuple[dict[str, Any], ClaimTest]:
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
    parsed = parse_formula(formula)
    response = str(parsed.response)
    if claims and not _GROWS_WITH_DISTANCE.fullmatch(response):
        notes.append(
            f"The claims are about {response}: A > B says that this is larger in A, which need "
            "not mean that the words are farther apart."
        )
    result: dict[str, Any] = {
        "rows": len(rows), "kept": len(kept), "common_distances": common, "notes": notes,
        "contrasts": [], "contrasts_by_distance": [], "lines": [],
        "response": response,
    }  # fmt: skip
    fit, result["fit"] = _try_fit(kept, formula, coding)
    if fit:
        fitted = kept.loc[fit.design.frame.index]
        pairs = compare or [pair[::-1] for pair in combinations(conditions, 2)]
        try:
            result["contrasts"], result["contrasts_by_distance"] = compare_conditions(
                fit, fitted, pairs, common, predictors
            )
            seen = {
                name: fitted["linear_distance"][fitted["condition"] == name] for name in present
            }
            result["lines"] = _fitted_lines(fit, {name: sorted(set(d)) for name, d in seen.items()})
        except UnfittableError as error:
            notes.append(f"The conditions were not compared. {error}")
    result["published_lines"] = _published_lines(rows, formula, published, spans, coding)
    result["follow_ups"] = {
        name: _try_fit(kept[kept["condition"] == name], follow_up, coding)[1]
        for name in conditions
        if follow_up
    }
    test = ClaimTest(rows, parsed, filter, coding, predictors, claims, fit)
    result["claims"] = test.first_verdicts(common)
    return result, test


def _try_fit(rows: pd.DataFrame, formula: str, coding: Coding) -> tuple[Fit | None, dict[str, Any]]:
    try:
        fit = fit_mixed(rows, formula, coding=coding)
    except UnfittableError as error:
        return None, {"formula": formula, "n_obs": len(rows), "failure": str(error)}
    return fit, fit.summary()


def _fitted_lines(fit: Fit, spans: Mapping[str, list[int]]) -> list[dict[str, Any]]:
    """Each condition's marginal mean at each of its linear distances."""
    design, lines = fit.design, []
    if is_fixed_effect(design, "condition") and str(design.formula.response) == "squared_distance":
        points = _points(spans)
        for point, at_point in zip(points, _means_at(design, points), strict=True):
            weights = design.estimable(at_point[:-1])
            if weights is not None and weights.any() and fit.test(weights).is_informative:
                lines.append(point | {"mean": float(weights @ fit.coefficients + at_point[-1])})
    return lines


def _published_lines(
    rows: pd.DataFrame,
    formula: str,
    published: Mapping[str, float] | None,
    spans: Mapping[str, list[int]],
    coding: Coding,
) -> list[dict[str, Any]]:
    """The same from published coefficients, if they are those of this formula."""
    if not published:
        return []
    parsed = parse_formula(formula)
    try:
        design = Design(parsed, select_columns(rows, parsed.columns, "The table"), coding=coding)
    except UnfittableError:
        return []
    if set(design.all_names) != set(published):
        return []
    coefficients = np.array([published[name] for name in design.all_names])
    means = _means_at(design, points := _points(spans)) @ np.append(coefficients, 1)
    return [point | {"mean": float(mean)} for point, mean in zip(points, means, strict=True)]


def _points(spans: Mapping[str, list[int]]) -> list[dict[str, Any]]:
    return [
        {"condition": name, "linear_distance": int(distance)}
        for name, distances in spans.items()
        for distance in distances
    ]
