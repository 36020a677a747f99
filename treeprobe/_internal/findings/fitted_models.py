"""A fitted model, as numbers."""

from treeprobe._internal.records import Record


class FixedEffect(Record):
    term: str = ""
    estimate: float | None = None
    se: float | None = None
    df: float | None = None
    t: float | None = None
    z: float | None = None  # a binomial model's, in place of t and df
    p: float | None = None
    lower: float | None = None
    upper: float | None = None


class TermTest(Record):
    """A type III test: by F, or in a binomial model by Wald's chi-square."""

    term: str
    sum_sq: float | None = None
    mean_sq: float | None = None
    num_df: int | None = None
    den_df: float | None = None
    F: float | None = None
    wald_chisq: float | None = None
    df: int | None = None
    p: float


class Variance(Record):
    group: str
    term: str | None
    variance: float
    sd: float


class Correlation(Record):
    group: str
    term1: str
    term2: str
    covariance: float
    correlation: float | None


class FitSummary(Record):
    """One with a `failure` has only its formula and its number of rows."""

    formula: str = ""
    method: str = ""
    minus_2_loglik: float | None = None
    aic: float | None = None
    coding: dict[str, str] = {"scheme": "simple"}
    n_obs: int = 0
    n_groups: dict[str, int] = {}
    levels: dict[str, list[str]] = {}
    dropped_columns: list[str] = []
    fixed_effects: list[FixedEffect] = []
    anova_type3: list[TermTest] = []
    variance_components: list[Variance] = []
    correlations: list[Correlation] = []
    is_singular: bool = False
    converged: bool = False
    r2: dict[str, float] = {}
    messages: list[str] = []
    reml_criterion: float | None = None
    failure_level: str = ""
    success_level: str = ""
    failure: str = ""


class ClaimInR(Record):
    """Which of refit.R's functions repeats a claim's test, and with what."""

    name: str
    number: int = 0  # its own columns of the model's rows end in it
    method: str = ""
    formula: str = ""  # without the cells and the units, unless the method is "model"
    units: list[str] = []  # the items and what they share; or, for "model", the nested units
    text: list[str] = []  # the columns that hold labels
    padding: list[tuple[float, float, float]] = []  # by group, for a 0/1 response
    description: str = ""
    # Only earlier releases set these two.
    weights: str = ""
    conditions: list[str] = []


class RefitInR(Record):
    """What a script needs to refit the model from the exported table."""

    formula: str
    columns: list[str]
    levels: dict[str, list[str]]
    text: list[str] = []
    has_random_effects: bool = True
    splits_factors: bool = False
    # For the model behind the verdicts:
    claims: list[ClaimInR] = []
    # Only earlier releases set these two.
    without_cells: str = ""
    unit: str = ""
