"""All that is found about a study: the content of fits.json."""

from pathlib import Path
from typing import Any

from pydantic import Field

from treeprobe._internal.design import defaults
from treeprobe._internal.design.columns import label_of
from treeprobe._internal.findings.differences import Evidence, OfProbe
from treeprobe._internal.findings.fitted_models import FitSummary, RefitInR
from treeprobe._internal.findings.probes import ProbeGroup
from treeprobe._internal.findings.verdict_model import VerdictModel
from treeprobe._internal.measures.surprisal.results import SurprisalFindings
from treeprobe._internal.records import Record
from treeprobe._internal.storage.stamps import read_record, write_record


class FittedMean(Record):
    condition: str
    linear_distance: int
    mean: float


class Control(Record):
    """One objection to the claims: a row for each claim, or why it was `skipped`."""

    name: str = ""
    title: str = ""
    skipped: str = ""
    probe: str = ""
    formula: str = ""
    rows: list[Evidence] = []
    refits: list[Evidence] = []
    fit: FitSummary | None = None
    is_null: bool = False
    draws: list[list[float]] = []  # for each claim, its standardised effect under each null draw


class Recovery(Record):
    """A model of whether the probe's tree has the expected path."""

    fit: FitSummary | None = None
    contrasts: list[Evidence] = []  # in log-odds, under that fit
    notes: list[str] = []
    shares: list[Evidence] = []  # differences in the share recovered, by the verdicts' method


class Explanation(Record):
    explanation: str
    formula: str
    parameters: int
    aic: float
    marginal_r2: float
    converged: bool
    nested: bool = False
    chisq: float | None = None
    df: int | None = None
    p: float | None = None
    step: str = ""
    estimate: float | None = None
    lower: float | None = None
    upper: float | None = None
    delta_aic: float = 0


class RandomEffects(Record):
    group: str
    term: str
    levels: list[str]
    values: list[float]


class Diagnostics(Record):
    fitted: list[float]
    residuals: list[float]
    normal_quantiles: list[float]
    residual_quantiles: list[float]
    random_effects: list[RandomEffects] = []


class SiteAnalysis(OfProbe):
    """One word pair under one probe."""

    rows: int = 0
    kept: int = 0
    common_distances: list[int] = []
    notes: list[str] = []
    contrasts: list[Evidence] = []
    contrasts_by_distance: list[Evidence] = []
    lines: list[FittedMean] = []
    response: str = defaults.RESPONSE
    response_label: str = ""
    fit: FitSummary = Field(default_factory=FitSummary)
    published_lines: list[FittedMean] = []
    follow_ups: dict[str, FitSummary] = {}
    claims: list[Evidence] = []
    is_null: bool = False
    unfiltered_claims: list[Evidence] = []
    formula_contrasts: list[Evidence] = []  # under `fit`, which decides nothing

    controls: list[Control] = []  # another kind's first seed has only its nulls

    # For the study's first probe only.
    derived: VerdictModel | None = None
    recovery: Recovery | None = None
    explanations: list[Explanation] = []
    explanation_notes: list[str] = []
    diagnostics: Diagnostics | None = None
    for_r: RefitInR | None = None

    @property
    def label(self) -> str:
        return self.response_label or label_of(self.response)

    @property
    def applied_controls(self) -> list[Control]:
        return [control for control in self.controls if not control.skipped]


class Fits(Record):
    analyses: list[SiteAnalysis]
    robustness: list[Evidence] = []  # every claim under every kind of probe
    robustness_unfiltered: list[Evidence] = []
    kinds: list[ProbeGroup] = []  # the first one first, and no null reference
    probe_warnings: list[str] = []
    precision: dict[str, str] = {}  # of each probe's vectors
    by_region: list[SiteAnalysis] = []  # of surprisal: a region for `pair`, a model for `probe`
    surprisal: SurprisalFindings | None = None
    model_rows: Any = Field(default=None, exclude=True)  # a DataFrame, with a file of its own

    @property
    def main(self) -> list[SiteAnalysis]:
        """The first probe's, which the verdicts rest on."""
        return [each for each in self.analyses if each.probe == self.analyses[0].probe]

    def save(self, path: Path) -> None:
        write_record(path, "fits", self.plain())

    @classmethod
    def load(cls, path: Path) -> "Fits":
        return cls(**read_record(path, "fits"))
