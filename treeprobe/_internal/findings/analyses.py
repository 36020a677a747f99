"""All that is found about one site."""

from pydantic import Field

from treeprobe._internal.design import defaults
from treeprobe._internal.design.columns import label_of
from treeprobe._internal.findings.differences import (
    ClaimResult,
    ControlResult,
    Decision,
    Difference,
    NullResult,
    SiteLabel,
)
from treeprobe._internal.findings.fitted_models import FitSummary, RefitInR
from treeprobe._internal.findings.verdict_model import VerdictModel
from treeprobe._internal.records import Record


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
    rows: list[ControlResult] = []
    refits: list[ControlResult] = []
    fit: FitSummary | None = None
    is_null: bool = False
    words: str = ""  # the placebo's commonest


class NullDistribution(Record):
    """A control that sets each claim's effect among the effects of many draws from a null."""

    name: str
    title: str
    probe: str = ""
    rows: list[NullResult]
    is_null: bool
    draws: list[list[float]]  # for each claim, its standardised effect under each draw


class Recovery(Record):
    """A model of whether the probe's tree has the expected path."""

    fit: FitSummary | None = None
    contrasts: list[Decision] = []  # in log-odds, under that fit
    notes: list[str] = []
    shares: list[Difference] = []  # differences in the share recovered, by the verdicts' method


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


class SiteAnalysis(SiteLabel):
    """One site under one source, such as a word pair under a probe."""

    rows: int = 0
    kept: int = 0
    common_distances: list[int] = []
    notes: list[str] = []
    contrasts: list[Decision] = []
    contrasts_by_distance: list[Difference] = []
    lines: list[FittedMean] = []
    response: str = defaults.RESPONSE
    response_label: str = ""
    fit: FitSummary = Field(default_factory=FitSummary)
    published_lines: list[FittedMean] = []
    follow_ups: dict[str, FitSummary] = {}
    claims: list[ClaimResult] = []
    is_null: bool = False
    unfiltered_claims: list[ClaimResult] = []
    formula_contrasts: list[Difference] = []  # under `fit`, which decides nothing

    controls: list[Control | NullDistribution] = []  # a further source has only its nulls

    # For the study's first source only.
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
    def applied_controls(self) -> list[Control | NullDistribution]:
        return [c for c in self.controls if isinstance(c, NullDistribution) or not c.skipped]

    @property
    def null_distributions(self) -> list[NullDistribution]:
        return [each for each in self.controls if isinstance(each, NullDistribution)]
