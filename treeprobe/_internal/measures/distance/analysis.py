"""Distance's verdicts, with their controls and the study's own formula under each probe."""

from collections import deque
from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from treeprobe._internal.controls.all_controls import with_controls
from treeprobe._internal.controls.nulls import Nulls, null_distributions, null_kind, nulls_among
from treeprobe._internal.design.columns import CONDITION, PAIR, PROBE, PROBE_COLUMNS
from treeprobe._internal.design.measure import Files
from treeprobe._internal.design.plans import AnalysisPlan, MeasurePlan
from treeprobe._internal.findings.analyses import SiteAnalysis
from treeprobe._internal.findings.differences import (
    ClaimResult,
    Difference,
    LabelledResult,
    SiteLabel,
)
from treeprobe._internal.findings.probes import ProbeOrigin
from treeprobe._internal.inference.description import describe_model, with_differences
from treeprobe._internal.inference.measure_analysis import MeasureAnalysis, Sources
from treeprobe._internal.inference.own_formula import fit_own_formula, outline_site
from treeprobe._internal.inference.refit_rows import model_rows
from treeprobe._internal.inference.seeds import seed_groups
from treeprobe._internal.inference.source_tests import SiteVerdicts, SourceTests, claims_about
from treeprobe._internal.inference.verdicts import with_joint_intervals
from treeprobe._internal.measures.distance import MEASURE
from treeprobe._internal.measures.distance.probe_groups import describe_group, probe_warnings
from treeprobe._internal.measures.distance.results import DistanceFits
from treeprobe._internal.measures.distance.table import Distances, read_rotated_by_probe
from treeprobe._internal.records import replace
from treeprobe._internal.running.progress import progress
from treeprobe._internal.running.warnings import warn
from treeprobe._internal.storage.encoding import split_checkpoint

Rotated = Mapping[str, NDArray[np.float32]]  # by probe: each row's distance under each rotation


class DistanceAnalysis(MeasureAnalysis):
    """`judge` uses it too. The table needs its probe, pair, condition and formula's columns."""

    def __init__(
        self,
        plan: MeasurePlan,
        table: pd.DataFrame,
        probes: Mapping[str, ProbeOrigin],
        rotated: Rotated | None = None,
    ) -> None:
        conditions = pd.Categorical(table[CONDITION], plan.analysis.conditions)
        super().__init__(plan, table.assign(**{CONDITION: conditions}).reset_index(drop=True))
        self._probes, self._rotated = probes, rotated or {}
        self._groups = self.table.groupby([PROBE, PAIR], sort=False)
        self._keys: list[tuple[str, str]] = list(self._groups.size().index)
        if order := self.plan.sites:  # the first condition may lack the first pair
            probes_first = list(dict.fromkeys(probe for probe, _ in self._keys))
            self._keys.sort(key=lambda key: (probes_first.index(key[0]), order.index(key[1])))
        self.usual_sites = list(dict.fromkeys(pair for _, pair in self._keys))
        self.plan = replace(self.plan, sites=self.usual_sites)
        self._main, *others = self.source_groups
        self._peers = [seeds for seeds in others if not self._is_null(seeds[0])]

    @classmethod
    def of_table(
        cls,
        table: pd.DataFrame,
        plan: AnalysisPlan,
        probes: Mapping[str, ProbeOrigin],
        rotated: Rotated | None = None,
    ) -> Self:
        """For a table that is no study's."""
        return cls(
            MeasurePlan(measure=MEASURE, analysis=plan, usual_sites=[]), table, probes, rotated
        )

    @classmethod
    def load(cls, plan: MeasurePlan, files: Files) -> Self:
        measured = Distances.load(files["distances"][0])
        rotated = read_rotated_by_probe([*files.get("tables", ()), *files.get("others", ())])
        return cls(plan, measured.table.to_pandas(), measured.probes, rotated)

    @cached_property
    def source_groups(self) -> list[list[str]]:
        return seed_groups(self.table, self._probes)

    def rows(self, site: str, source: str) -> pd.DataFrame:
        return self._groups.get_group((source, site))

    def tests_under(self, sources: Sources) -> SourceTests:
        """In a bare table, a probe may lack a pair."""
        rows: dict[str, list[pd.DataFrame]] = {}
        for probe, pair in (key for key in self._keys if key[0] in sources):
            rows.setdefault(pair, []).append(self.rows(pair, probe))
        return SourceTests(rows, self.plan)

    def choice_behind(self, sources: Sources) -> tuple[str, str] | None:
        own, main = self._label(sources[0]), self._label(self._main[0])
        model, first = str(own.model), str(main.model)
        is_variant = model.partition("+")[0] == first.partition("+")[0]
        # An effect may well reverse in training, so another checkpoint undoes no verdict.
        if sources not in self._peers or (split_checkpoint(model)[1] and not is_variant):
            return None
        layer = f"layer {own.layer}" if own.layer is not None else ""
        if model != first:
            return "variant" if is_variant else "model", f"{model} {layer}".strip()
        return ("layer", layer) if own.layer != main.layer else ("probe", sources[0])

    # These three run on one thread, as in a job, since rounding can decide where a fit ends.
    def own_fits(self) -> DistanceFits:
        """The study's own formula alone, under the first probe."""
        with threadpool_limits(1):
            analyses = [
                self._labelled(
                    fit_own_formula(self.rows(pair, probe), self.plan, ())[0], probe, pair
                )
                for probe, pair in self._keys
                if probe == self._main[0]
            ]
        return DistanceFits(analyses=analyses)

    def verdicts(self, with_fits: bool = False) -> DistanceFits:
        """No more than the verdicts need; or also their model's coefficients and means."""
        analyses, probe = [], self._main[0]
        with threadpool_limits(1):
            alone = self.main_tests.decided().values()
            is_decided = any(row.direction for each in alone for row in each.claims)
            [(_, verdicts)] = deque(self.decided((), self._peers if is_decided else ()), maxlen=1)
            for pair, tested in verdicts.items():
                analysis = outline_site(self.rows(pair, probe), self.plan, bool(tested.claims))
                analysis.claims = tested.claims
                analysis.derived = describe_model(tested.tester, self.plan, self._main, with_fits)
                analyses.append(self._labelled(analysis, probe, pair))
        return self._with_probe_groups(DistanceFits(analyses=analyses))

    def analyse(
        self, other_tests: Sequence[Difference] = (), first: MeasureAnalysis | None = None
    ) -> DistanceFits:
        analyses: dict[tuple[str, str], SiteAnalysis] = {}
        filtered, unfiltered = {}, {}
        with threadpool_limits(1), progress("Fitting", len(self._keys), "probes and pairs") as bar:
            for seeds, verdicts in self.decided(other_tests):
                own = verdicts.items()
                filtered[seeds[0]] = self._side_by_side(seeds, {p: t.alone for p, t in own})
                unfiltered[seeds[0]] = self._side_by_side(seeds, {p: t.unfiltered for p, t in own})
                for probe, pair in (key for key in self._keys if key[0] in seeds):
                    analyses[probe, pair] = self._analyse(probe, pair, verdicts[pair])
                    bar.update()
            rows = model_rows({pair: tested.tester for pair, tested in verdicts.items()})
        compared = [seeds[0] for seeds in (self._main, *self._peers)]
        fits = DistanceFits(
            analyses=[analyses[key] for key in self._keys],
            robustness=[row for name in compared for row in filtered[name]],
            robustness_unfiltered=[r for name in compared if self._peers for r in unfiltered[name]],
            precision={name: origin.vector_precision for name, origin in self._probes.items()},
            model_rows=rows,
        )
        for message in (fits := self._with_probe_groups(fits)).probe_warnings:
            warn(message)
        return fits

    def _with_probe_groups(self, fits: DistanceFits) -> DistanceFits:
        groups = [
            describe_group(own, self.table, self._probes) for own in (self._main, *self._peers)
        ]
        warnings = dict.fromkeys(probe_warnings(groups, self._probes))
        return replace(fits, probe_groups=groups, probe_warnings=list(warnings))

    def _is_null(self, probe: str) -> bool:
        is_known = probe not in self._main and probe in self._probes
        return is_known and bool(null_kind(self._probes[probe]))

    def _label(self, probe: str, pair: str | None = None) -> SiteLabel:
        """Through Arrow, so that a missing seed is None and not NaN."""
        pair = next(key[1] for key in self._keys if key[0] == probe) if pair is None else pair
        rows = self.rows(pair, probe)
        names = [name for name in (*(PROBE_COLUMNS if probe else [PROBE]), PAIR) if name in rows]
        first = pa.Table.from_pandas(rows[names].head(1), preserve_index=False)
        return SiteLabel(**first.to_pylist()[0])

    def _labelled(self, analysis: SiteAnalysis, probe: str, pair: str) -> SiteAnalysis:
        return replace(analysis, **self._label(probe, pair).given())

    def _side_by_side(
        self, seeds: Sources, claims: Mapping[str, Sequence[ClaimResult]]
    ) -> list[LabelledResult]:
        label = self._label(seeds[0])
        label = replace(label, seed=None) if seeds[1:] else label
        return with_joint_intervals(
            [
                LabelledResult(**row.given(), **replace(label, site=pair).given())
                for pair, rows in claims.items()
                for row in rows
            ]
        )

    def _analyse(self, probe: str, pair: str, tested: SiteVerdicts) -> SiteAnalysis:
        plan, is_first = self.plan.about(pair), probe == self._main[0]
        analysis, own_tester = fit_own_formula(
            self.rows(pair, probe), plan, claims_about(pair, plan)
        )
        analysis = self._labelled(analysis, probe, pair)
        analysis.claims, analysis.is_null = tested.claims, self._is_null(probe)
        if plan.filter:
            analysis.unfiltered_claims = tested.unfiltered
        analysis = with_differences(analysis, tested, plan, by_distance=is_first)
        if tested.claims and any(probe == seeds[0] for seeds in self._peers):
            every = null_distributions(tested.tester, tested.claims, self._nulls(probe, pair))
            if applied := replace(analysis, controls=list(every)).applied_controls:
                analysis.controls = applied
        if not is_first:
            return analysis
        if analysis.fit.failure:
            model = f"The formula of {pair}" if pair else "The formula"
            warn(f"{model} could not be fitted. {analysis.fit.failure}")
        for caution in dict.fromkeys(text for row in tested.claims for text in row.cautions):
            warn(f"{pair}: " * bool(pair) + caution)
        analysis.derived = describe_model(tested.tester, plan, self._main, with_fits=True)
        nulls = self._nulls(probe, pair)
        return with_controls(analysis, tested.tester, plan.items, nulls, own_tester)

    def _nulls(self, probe: str, pair: str) -> Nulls:
        listed = {n: origin for n, origin in self._probes.items() if (n, pair) in self._keys}
        nulls = nulls_among(listed, probe, partial(self.rows, pair))
        if probe in self._rotated:
            index = self.table.index[self.table[PROBE] == probe]
            nulls.rotated = pd.DataFrame(self._rotated[probe], index, copy=False)
        return nulls
