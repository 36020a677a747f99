"""A study's analysis: its verdicts, and its own formula under each probe and word pair."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from treeprobe._internal.controls.all_controls import with_controls
from treeprobe._internal.controls.nulls import Nulls, null_distributions, null_kind, nulls_among
from treeprobe._internal.design import columns
from treeprobe._internal.design.columns import CONDITION, PAIR, PROBE
from treeprobe._internal.design.plans import AnalysisPlan
from treeprobe._internal.findings.analyses import Fits, SiteAnalysis
from treeprobe._internal.findings.differences import Evidence
from treeprobe._internal.inference.description import describe_model, model_rows, with_differences
from treeprobe._internal.inference.families import SiteVerdicts, claims_about, decide_family
from treeprobe._internal.inference.own_formula import fit_own_formula, outline_pair
from treeprobe._internal.inference.seeds import seed_groups
from treeprobe._internal.inference.verdicts import unless_opposed, with_joint_intervals
from treeprobe._internal.measures.distance.probe_groups import describe_group, probe_warnings
from treeprobe._internal.measures.distance.table import ProbeOrigin
from treeprobe._internal.running.progress import progress
from treeprobe._internal.running.warnings import warn
from treeprobe._internal.storage.encoding import split_checkpoint

FamilyVerdicts = dict[str, SiteVerdicts]  # by word pair


# On one thread, as in a job: where a likelihood has a ridge, rounding decides where a fit ends.
def analyse_table(
    table: pd.DataFrame,
    plan: AnalysisPlan,
    probes: Mapping[str, ProbeOrigin],
    rotated: NDArray[np.float32] | None = None,
    others_rotated: Mapping[str, NDArray[np.float32]] | None = None,
) -> Fits:
    """The verdicts and their controls, and the study's own formula under every probe.

    `table` needs its probe, pair and condition columns, and those of the plan's formula.
    `rotated` has the first probe's rows' distances under each random rotation of it, and
    `others_rotated` the same for other probes, by name.
    """
    with threadpool_limits(1):
        fits = _Study(table, plan, probes).in_full(rotated, others_rotated or {})
    for message in fits.probe_warnings:
        warn(message)
    return fits.but(precision={name: origin.vector_precision for name, origin in probes.items()})


def verdicts_of(
    table: pd.DataFrame,
    plan: AnalysisPlan,
    probes: Mapping[str, ProbeOrigin],
    with_fits: bool = False,
) -> Fits:
    """No more than the verdicts need; or also their model's coefficients and means."""
    with threadpool_limits(1):
        return _Study(table, plan, probes).verdicts(with_fits)


def own_fits(table: pd.DataFrame, plan: AnalysisPlan, probes: Mapping[str, ProbeOrigin]) -> Fits:
    """The study's own formula alone, under the first probe."""
    with threadpool_limits(1):
        return _Study(table, plan, probes).own_fits()


class _Study:
    def __init__(
        self, table: pd.DataFrame, plan: AnalysisPlan, probes: Mapping[str, ProbeOrigin]
    ) -> None:
        table = table.assign(**{CONDITION: pd.Categorical(table[CONDITION], plan.conditions)})
        self._table, self._plan, self._probes = table.reset_index(drop=True), plan, probes
        self._groups = self._table.groupby([PROBE, PAIR], sort=False)
        self._keys: list[tuple[str, str]] = list(self._groups.size().index)
        if plan.pairs:  # the first condition may lack the first
            probes_first = list(dict.fromkeys(probe for probe, _ in self._keys))
            self._keys.sort(key=lambda key: (probes_first.index(key[0]), plan.pairs.index(key[1])))
        self._main, *self._others = seed_groups(table, probes)
        self._peers = [kind for kind in self._others if not self._is_null(kind[0])]

    def own_fits(self) -> Fits:
        each = (self._groups.get_group(key) for key in self._keys if key[0] == self._main[0])
        return Fits(
            analyses=[
                fit_own_formula(rows, self._plan, ())[0].but(**_labels(rows)) for rows in each
            ]
        )

    def verdicts(self, with_fits: bool) -> Fits:
        family = self._decide(self._main)
        if any(row.direction for each in family.values() for row in each.claims):
            self._oppose(family, [(kind, _claims(self._decide(kind))) for kind in self._peers])
        analyses = []
        for pair, tested in family.items():
            rows = self._groups.get_group((self._main[0], pair))
            analysis = outline_pair(rows, self._plan, bool(tested.claims))
            model = describe_model(tested.tester, self._plan, self._main, with_fits)
            analyses.append(analysis.but(**_labels(rows), claims=tested.claims, derived=model))
        return self._with_kinds(Fits(analyses=analyses))

    def in_full(
        self, first: NDArray[np.float32] | None, others: Mapping[str, NDArray[np.float32]]
    ) -> Fits:
        """Each has a probe's distances under its rotations."""
        rotated = {self._main[0]: first, **others}
        analyses: dict[tuple[str, str], SiteAnalysis] = {}
        across: list[Evidence] = []
        unfiltered: list[Evidence] = []
        decided: list[tuple[list[str], dict[str, list[Evidence]]]] = []
        with progress("Fitting", self._groups.ngroups, "probes and pairs") as bar:
            # The main kind goes last, as the others bear on its verdicts.
            for kind in [*self._others, self._main]:
                family = self._decide(kind)
                if kind is self._main or kind in self._peers:
                    at = 0 if kind is self._main else len(across)
                    across[at:at] = self._labelled(kind, family, "claims")
                    unfiltered[at:at] = self._labelled(kind, family, "unfiltered")
                if kind is self._main:
                    self._oppose(family, decided)
                for probe, pair in (key for key in self._keys if key[0] in kind):
                    if pair in family:
                        own = family[pair], rotated.get(probe)
                        analyses[probe, pair] = self._analyse(probe, pair, *own)
                    bar.update()
                if kind in self._peers:  # without their testers, which hold the rows
                    decided.append((kind, _claims(family)))
        fits = Fits(
            analyses=[analyses[key] for key in self._keys if key in analyses],
            robustness=across,
            robustness_unfiltered=unfiltered if self._peers else [],
            model_rows=model_rows({pair: own.tester for pair, own in family.items()}),
        )
        return self._with_kinds(fits)

    def _with_kinds(self, fits: Fits) -> Fits:
        kinds = [
            describe_group(own, self._table, self._probes) for own in (self._main, *self._peers)
        ]
        warnings = dict.fromkeys(probe_warnings(kinds, self._probes))
        return fits.but(kinds=kinds, probe_warnings=list(warnings))

    def _is_null(self, probe: str) -> bool:
        is_known = probe not in self._main and probe in self._probes
        return is_known and bool(null_kind(self._probes[probe]))

    def _decide(self, kind: Sequence[str]) -> FamilyVerdicts:
        rows: dict[str, list[pd.DataFrame]] = {}
        for probe, pair in self._keys:
            if probe in kind:
                rows.setdefault(pair, []).append(self._groups.get_group((probe, pair)))
        return decide_family(rows, self._plan)

    def _oppose(
        self,
        family: FamilyVerdicts,
        others: Sequence[tuple[list[str], Mapping[str, list[Evidence]]]],
    ) -> None:
        others = [(kind, own) for kind, own in others if not self._is_other_stage(kind[0])]
        for pair, tested in family.items():
            rivals = [(*self._apart(kind[0]), own[pair]) for kind, own in others if pair in own]
            tested.claims = [
                unless_opposed(row, [(choice, name, rows[at]) for choice, name, rows in rivals])
                for at, row in enumerate(tested.claims)
            ]

    def _is_other_stage(self, probe: str) -> bool:
        """An effect may well reverse in training, so such a checkpoint undoes no verdict."""
        own, main = (str(self._labels_of(name).get("model")) for name in (probe, self._main[0]))
        return bool(split_checkpoint(own)[1]) and own.partition("+")[0] != main.partition("+")[0]

    def _labels_of(self, probe: str) -> dict[str, object]:
        return _labels(self._groups.get_group(next(key for key in self._keys if key[0] == probe)))

    def _apart(self, probe: str) -> tuple[str, str]:
        """The choice that sets a probe apart from the first, and what to call the probe."""
        own, main = map(self._labels_of, (probe, self._main[0]))
        model, first = (str(each.get("model")) for each in (own, main))
        layer = f"layer {own['layer']}" if own.get("layer") is not None else ""
        if model != first:
            is_variant = model.partition("+")[0] == first.partition("+")[0]
            return "variant" if is_variant else "model", f"{model} {layer}".strip()
        if own.get("layer") != main.get("layer"):
            return "layer", layer
        return "probe", probe

    def _labelled(self, kind: Sequence[str], family: FamilyVerdicts, which: str) -> list[Evidence]:
        rows = []
        for pair, tested in family.items():
            labels = self._labels_of(kind[0]) | {PAIR: pair}
            labels |= {"seed": None} if len(kind) > 1 else {}
            rows += [row.but(**labels) for row in getattr(tested, which)]
        return with_joint_intervals(rows)

    def _analyse(
        self, probe: str, pair: str, tested: SiteVerdicts, rotated: NDArray[np.float32] | None
    ) -> SiteAnalysis:
        plan, rows = self._plan.about(pair), self._groups.get_group((probe, pair))
        analysis, own_tester = fit_own_formula(rows, plan, claims_about(pair, plan))
        analysis = analysis.but(**_labels(rows), claims=tested.claims, is_null=self._is_null(probe))
        if plan.filter:
            analysis.unfiltered_claims = tested.unfiltered
        is_first = probe == self._main[0]
        analysis = with_differences(analysis, tested, plan, by_distance=is_first)
        if tested.claims and any(probe == kind[0] for kind in self._peers):
            nulls = self._nulls(probe, pair, rotated)
            every = null_distributions(tested.tester, tested.claims, nulls)
            if controls := [control for control in every if not control.skipped]:
                analysis.controls = controls
        if not is_first:
            return analysis
        if analysis.fit.failure:
            model = f"The formula of {pair}" if pair else "The formula"
            warn(f"{model} could not be fitted. {analysis.fit.failure}")
        for caution in dict.fromkeys(text for row in tested.claims for text in row.cautions):
            warn(f"{pair}: " * bool(pair) + caution)
        analysis.derived = describe_model(tested.tester, plan, self._main, with_fits=True)
        nulls = self._nulls(probe, pair, rotated)
        return with_controls(analysis, tested.tester, plan.items, nulls, own_tester)

    def _nulls(self, probe: str, pair: str, rotated: NDArray[np.float32] | None) -> Nulls:
        listed = {n: origin for n, origin in self._probes.items() if (n, pair) in self._keys}
        nulls = nulls_among(listed, probe, lambda name: self._groups.get_group((name, pair)))
        if rotated is not None:
            index = self._table.index[self._table[PROBE] == probe]
            nulls.rotated = pd.DataFrame(rotated, index, copy=False)
        return nulls


def _claims(family: FamilyVerdicts) -> dict[str, list[Evidence]]:
    return {pair: tested.claims for pair, tested in family.items()}


def _labels(rows: pd.DataFrame) -> dict[str, object]:
    """The probe and pair, through Arrow, so that a missing seed is None and not NaN."""
    of_probe = columns.PROBE_COLUMNS if rows[PROBE].iloc[0] else [PROBE]
    names = [name for name in (*of_probe, PAIR) if name in rows]
    return dict(pa.Table.from_pandas(rows[names].head(1), preserve_index=False).to_pylist()[0])
