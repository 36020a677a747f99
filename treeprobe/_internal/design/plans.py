"""A study as each stage is told of it. The planner fills these from study.yaml."""

import re
from typing import Annotated, Any

from pydantic import Field

from treeprobe._internal.design import defaults
from treeprobe._internal.design.columns import BUILT_IN, USUALLY_COMPUTED
from treeprobe._internal.design.contrasts import Contrast
from treeprobe._internal.design.figures import FigureSettings
from treeprobe._internal.design.formula import Coding
from treeprobe._internal.design.language_fit import Learnt
from treeprobe._internal.design.materials import Decimal, Layout, TargetKeys
from treeprobe._internal.design.measure import Measure
from treeprobe._internal.design.pairs import Pair
from treeprobe._internal.records import Record, replace
from treeprobe._internal.settings import Settings
from treeprobe._internal.storage.encoding import Storage

Number = Annotated[float, Field(allow_inf_nan=False)]


class QuickSample(Record):
    per_cell: int
    cells: list[str]


class Reading(Record):
    """How its files become sentences."""

    spaces: bool = True
    final_punctuation: bool = True
    remove_notation: bool = False
    decimal: Decimal = "auto"
    quick: QuickSample | None = None
    factors: list[str] = []  # the columns that make up a table's conditions
    layout: Layout | None = None
    targets: dict[str, TargetKeys] = {}
    context: dict[str, str] = {}  # by condition, the column that the model reads first


class ModelUse(Record):
    layers: list[int]
    width: int
    storage: Storage


class StudyDesign(Record):
    """What the design check looks at, besides the sentences."""

    pairs: dict[str, Pair] = {}
    formulas: list[str] = []
    predictors: dict[str, dict[str, str]] = {}  # by condition
    items: str = ""
    placebo: tuple[str, ...] = ()
    trees: list[str] = []  # the conditions that have one
    models: dict[str, ModelUse] = {}
    probes_to_train: int = 0
    units: list[str] = []  # all the `items`
    labelled: list[str] = []  # the keys of `unit_labels`
    is_factorial: bool = False
    decoders: list[str] = []  # among the models
    language: str | None = None
    learnt: list[Learnt] = []  # the languages of its models and probes
    outcomes: list[str] = []  # the columns of what is read, which are meant to differ by condition
    absent: dict[str, list[str]] = {}  # by word pair, the conditions that lack it
    columns: tuple[str, ...] = BUILT_IN  # those of the first measure, which a formula may use


class OwnColumns(Record):
    """The columns that the study adds to its tables, and how to type them."""

    predictors: dict[str, dict[str, str]] = {}  # by condition
    node_counts: dict[str, dict[str, int]] = {}  # by condition and word pair
    numbers: list[str] = []  # those that a formula computes with
    may_be_missing: dict[str, list[str]] = {}  # by condition, those in which NA is no word


class TableSettings(Record):
    """What a job needs to start a measure's table from the conditions' sentences."""

    conditions: list[str]
    columns: OwnColumns


class SmallestEffect(Record):
    size: float
    in_sds: bool = False

    def __str__(self) -> str:
        return f"{self.size:g}{' SD' * self.in_sds}"

    @classmethod
    def read(cls, given: object) -> "SmallestEffect":
        """Raises ValueError."""
        match = re.fullmatch(r"\s*(\d*\.?\d+(?:e-?\d+)?)\s*(sd)?\s*", str(given), re.IGNORECASE)
        if not match or not 0 < float(match[1]) < float("inf"):
            raise ValueError(
                "expected a positive number in the response's units, such as 0.05, or in standard "
                f"deviations, such as 0.2 sd; found '{given}'."
            )
        return cls(size=float(match[1]), in_sds=bool(match[2]))


class AnalysisPlan(Record):
    conditions: list[str]  # the reference first
    formula: str = defaults.FORMULA
    label: str = ""  # of the formula's response
    follow_up: str | None = ""
    filter: bool = True
    compare: list[tuple[str, str]] = []
    coding: Coding = defaults.CODING
    items: str = ""  # what the controls leave out in turn
    hypotheses: list[Contrast] = []
    predictors: list[str] = []
    published: dict[str, float] | None = {}  # estimates, by term

    # What the verdicts' model is derived from.
    units: list[str] = []  # those that the user named
    slots: list[str] = []
    complete: list[str] = []  # the slots that are not part of a frame
    unit_labels: dict[str, str] = {}
    model: str = ""  # a formula in its place
    smallest_effect: SmallestEffect | None = None
    is_continuous: bool = False  # so that rows that are all 0 are not taken for a 0/1 response

    sites: list[str] = []  # those that are analysed even if no claim names them
    absent: dict[str, list[str]] = {}  # by site, the conditions that lack it
    computed: tuple[str, ...] = USUALLY_COMPUTED  # the columns that a model gave, and not people

    def about(self, site: str) -> "AnalysisPlan":
        """Without the conditions that lack the site."""
        absent = set(self.absent.get(site, ()))
        return replace(
            self,
            conditions=[name for name in self.conditions if name not in absent],
            compare=[each for each in self.compare if absent.isdisjoint(each)],
        )


class MeasurePlan(Record):
    """What a study asks about one of its measures."""

    measure: Measure
    analysis: AnalysisPlan
    usual_sites: list[str]  # for a claim that names none: the first that its conditions have
    sources: list[str] = []  # the first gives the verdicts
    decoder: str = ""  # the first source, if it is a model that reads from left to right
    options: dict[str, Any] = {}  # for the measure's own analysis


class PublishedEffect(Settings):
    estimate: Number
    se: Number | None = None
    df: Number | None = None
    t: Number | None = None
    p: Number | None = None


class Published(Settings):
    source: str
    coefficients: dict[str, PublishedEffect] = {}
    variances: dict[str, Number] = {}
    correlations: dict[str, list[Number]] = {}
    r2: tuple[Number, Number] | None = None
    cells: dict[str, dict[int, tuple[int, Annotated[int, Field(gt=0)]]]] = {}


class ConditionOutline(Record):
    description: str = ""
    predictors: dict[str, str] = {}
    tree: str = ""


class StudyOutline(Record):
    """What the report says of it. A pair's `expected` is 0 where it differs by condition."""

    name: str
    title: str = ""
    description: str = ""
    conditions: dict[str, ConditionOutline]  # the reference first
    pairs: dict[str, Pair] = {}  # none are known of a bare table
    filter: bool = True
    compare: list[tuple[str, str]] = []
    placebo: tuple[str, str] | None = None
    quick: bool = False
    site: str = ""  # what a bare table's sites are, if they are no word pairs
    language: str | None = None
    probe_languages: list[str] = []  # those that the first probe has learnt, if they are known
    final_punctuation: bool = True
    published: Published | None = None
    notes: list[str] = []
    credit: str = ""  # for a suite from the catalog
    relations: dict[str, str] = {}  # the expected one, by word pair
    factors: dict[str, dict[str, str]] = {}  # each one's level, by condition
    checkpoints: list[str] = []  # the models that are stages of a training, in its order
    smallest_effect: SmallestEffect | None = None
    figures: FigureSettings = FigureSettings()
    panels: dict[str, str] = {}  # by condition, its panel in the figure by region
    has_summary: bool = False  # a page on all the run's studies
