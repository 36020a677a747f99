"""Statistics on files and dicts. `treeprobe.judge` replaces them all; each names its successor."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from treeprobe._compat.wording import as_result
from treeprobe._internal.controls import all_controls as _scrutiny
from treeprobe._internal.controls import explanations as _explanations
from treeprobe._internal.controls import nulls as _nulls
from treeprobe._internal.controls import recovery as _recovery
from treeprobe._internal.controls import refits as _controls
from treeprobe._internal.design.columns import PAIR, PROBE_COLUMNS
from treeprobe._internal.design.contrasts import Contrast
from treeprobe._internal.design.plans import AnalysisPlan, OwnColumns
from treeprobe._internal.findings.analyses import SiteAnalysis
from treeprobe._internal.findings.differences import ClaimResult, LabelledResult
from treeprobe._internal.findings.fits import Fits
from treeprobe._internal.findings.probes import ProbeOrigin
from treeprobe._internal.inference import formula_contrasts as _comparisons
from treeprobe._internal.inference import verdicts as _verdicts
from treeprobe._internal.inference.coefficients import write_coefficients
from treeprobe._internal.inference.own_formula import fit_own_formula, listed_contrasts
from treeprobe._internal.inference.tester import ClaimTester
from treeprobe._internal.measures.distance.analysis import DistanceAnalysis
from treeprobe._internal.measures.distance.joining import join_conditions
from treeprobe._internal.measures.distance.table import Distances
from treeprobe._internal.mixed.fit import Fit, correct
from treeprobe._internal.records import plain_rows, replace

Row = dict[str, Any]


NULL_TITLES = {kind: _nulls.TITLES[kind] for kind in ("layer0", "untrained")}


class Claim(NamedTuple):
    """Replaced by `Contrast`."""

    condition: str
    baseline: str
    sign: int = 0


def collect_distances(
    tables: Sequence[Path],
    output: Path,
    predictors: Mapping[str, Mapping[str, str]],
    node_counts: Mapping[str, Mapping[str, int]],
    numbers: Collection[str] = (),
    may_be_missing: Mapping[str, Collection[str]] | None = None,
) -> None:
    """`join_conditions`."""
    own = {"predictors": predictors, "node_counts": node_counts, "numbers": numbers}
    columns = OwnColumns.model_validate(own | {"may_be_missing": may_be_missing or {}})
    join_conditions(map(Distances.load, tables), columns).save(output)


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
    """`DistanceAnalysis`."""
    given = {"conditions": conditions, "hypotheses": hypotheses, "items": items}
    plan, measured = (
        AnalysisPlan.model_validate(given | settings, extra="ignore"),
        Distances.load(distances),
    )
    found = DistanceAnalysis.of_table(measured.table.to_pandas(), plan, measured.probes).analyse()
    Fits({"distance": found}).save(fits)
    write_coefficients(coefficients, found, plan)


def analyse(
    rows: pd.DataFrame,
    conditions: Sequence[str],
    formula: str,
    filter: bool = True,
    follow_up: str | None = None,
    compare: Sequence[Sequence[str]] = (),
    published: Mapping[str, float] | None = None,
    **options: Any,
) -> Row:
    """`judge` with a `formula`: the verdicts are that formula's."""
    claims = [Contrast(*claim) for claim in options.pop("claims", ())]
    given = {"conditions": conditions, "formula": formula, "filter": filter, "follow_up": follow_up}
    plan = AnalysisPlan.model_validate(
        given | {"compare": compare, "published": published} | options, extra="ignore"
    )
    analysis, tester = fit_own_formula(rows, plan, claims)
    compared = listed_contrasts(plan) if analysis.formula_contrasts else []
    by_distance = [
        tester.main.of(c, at).difference for c in compared for at in tester.main.distances(c)
    ]
    return replace(
        analysis,
        claims=[ClaimResult(**row.given()) for row in tester.first_decisions()],
        contrasts=_verdicts.decide(analysis.formula_contrasts),
        contrasts_by_distance=by_distance,
    ).plain()


class Comparer(_comparisons.Comparer):
    """Its base class takes a `Contrast`."""

    def cell(self, condition: str, distances: Sequence[int]) -> pd.DataFrame:
        return self.rows.iloc[self.positions(condition, distances)]

    def shared_distances(self, condition: str, baseline: str) -> list[int]:
        return self.shared(Contrast(condition, baseline))

    def usual_distances(self, condition: str, baseline: str, common: Sequence[int]) -> list[int]:
        return self.usual(Contrast(condition, baseline), common)

    def compare(self, condition: str, baseline: str, distances: list[int]) -> Row:
        found = self.difference(Contrast(condition, baseline), distances)
        return found.model_dump(exclude_unset=True, exclude={"sign"})


def compare_conditions(
    fit: Fit,
    rows: pd.DataFrame,
    pairs: Sequence[Sequence[str]],
    common: Sequence[int],
    predictors: Collection[str] = (),
) -> tuple[list[Row], list[Row]]:
    """The `contrasts` and `contrasts_by_distance` of `analyse`."""
    comparer = Comparer(fit, rows, predictors)
    pairs = pairs if comparer.columns else ()
    overall = [comparer.compare(a, b, comparer.usual_distances(a, b, common)) for a, b in pairs]
    each = [comparer.compare(a, b, [d]) for a, b in pairs for d in comparer.shared_distances(a, b)]
    return correct(overall), each


def decide(rows: list[Row]) -> list[Row]:
    """The function of this name on records."""
    for row, decided in zip(rows, _verdicts.decide(list(map(as_result, rows))), strict=True):
        row.update(decided.plain())
    return rows


def across_probes(analyses: Sequence[Mapping[str, Any]], claims: str = "claims") -> list[Row]:
    """Every claim under every probe but the nulls, corrected as one family per word pair."""
    families: dict[str, list[LabelledResult]] = {}
    for each in (each for each in analyses if not each.get("is_null")):
        labels = {key: each[key] for key in (*PROBE_COLUMNS, PAIR) if key in each}
        own = [
            {k: row[k] for k in row.keys() - {"survives", "controls"}}
            for row in each.get(claims, [])
        ]
        families.setdefault(each.get(PAIR, ""), []).extend(as_result(labels | row) for row in own)
    decided = (
        [replace(row, **new.given()) for row, new in zip(own, _verdicts.decide(own), strict=True)]
        for own in families.values()
    )
    return plain_rows(row for own in decided for row in _verdicts.with_joint_intervals(own))


class ClaimTest(ClaimTester):
    """Its base class."""

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "claims":
            value = [each if isinstance(each, Contrast) else Contrast(*each) for each in value]
        super().__setattr__(name, value)

    def first_verdicts(self, common: Sequence[int]) -> list[Row]:
        self.common = common
        return plain_rows(self.first_decisions())

    def unfiltered_verdicts(self) -> list[Row]:
        return plain_rows(self.unfiltered())

    def judge(self, fit: Fit | None, rows: pd.DataFrame) -> list[Row]:
        return plain_rows(self.verdicts(fit, rows))


class Controls:
    """The class of this name that gives `Control`s."""

    def __init__(self, test: ClaimTester, verdicts: Sequence[Row]) -> None:
        self._typed = _controls.Controls(test, list(map(as_result, verdicts)))

    def other_filter(self) -> Row:
        return self._typed.other_filter().plain()

    def random_items(self, items: str) -> Row:
        return self._typed.random_items(items).plain()

    def leave_one_out(self, items: str) -> Row:
        return self._typed.leave_one_out(items).plain()

    def piece_counts(self) -> Row:
        return self._typed.piece_counts().plain()

    def placebo(self) -> Row:
        return self._typed.placebo().plain()

    def null_probe(self, kind: str, rows: pd.DataFrame | None) -> Row:
        return self._typed.null_probe(kind, rows).plain()


def null_kind(probe: Mapping[str, Any]) -> str:
    """The function of this name on `ProbeOrigin`."""
    return _nulls.null_kind(ProbeOrigin(**probe))


def null_probes(probes: Mapping[str, Any], main: str) -> dict[str, str]:
    """The function of this name on `ProbeOrigin`."""
    return _nulls.null_probes({name: ProbeOrigin(**own) for name, own in probes.items()}, main)


def scrutinise(
    test: ClaimTester, verdicts: Sequence[Row], items: str, nulls: Mapping[str, pd.DataFrame]
) -> Row:
    """The function of this name on `SiteAnalysis`."""
    run = _nulls.Nulls(nulls.get("layer0"), [nulls["untrained"]] if "untrained" in nulls else [])
    analysis = SiteAnalysis(claims=list(map(as_result, verdicts)))
    return _scrutiny.with_controls(analysis, test, items, run, test).plain()


def recovery_model(test: ClaimTester) -> Row:
    """The function of this name that gives a `Recovery`."""
    return _recovery.recovery_model(test).plain()


def competing_explanations(test: ClaimTester) -> list[Row]:
    """The function of this name that gives `Explanation`s."""
    return plain_rows(_explanations.competing_explanations(test))
