"""What a study's report is made from, and what its templates get for each site."""

from dataclasses import dataclass

import pandas as pd

from treeprobe._internal.design.plans import StudyOutline
from treeprobe._internal.findings.analyses import SiteAnalysis
from treeprobe._internal.findings.design_check import DesignCheck
from treeprobe._internal.findings.fits import Fits
from treeprobe._internal.records import Record


class Cell(Record):
    """How many of a condition's sentences, at one linear distance, have the expected path."""

    condition: str
    linear_distance: int
    recovered: int
    total: int
    published_recovered: int | None = None
    published_total: int | None = None


@dataclass
class StudyResults:
    study: StudyOutline
    design: DesignCheck
    fits: Fits
    model_rows: pd.DataFrame | None = None  # those behind the verdicts, under every measure
    sentences: pd.DataFrame | None = None  # for the explorer; a bare table has only its own rows


class Section(SiteAnalysis):
    suffix: str = ""  # of its files' names
    site_prefix: str = ""  # before its site, in the model's rows
    has_model_rows: bool = False  # for refit.R
    filter: bool = True
    findings: list[tuple[str, float | None]] = []  # each with any published difference
    cells: list[Cell] = []
    has_distances: bool = True  # linear ones
    probe_count: int = 1  # of groups, each with its seeds
    across: list[dict[str, int]] = []  # for each claim, how many of those give each verdict
    images: dict[str, str] = {}

    @property
    def is_pooled(self) -> bool:
        """Whether the verdicts rest on several seeds."""
        return self.derived is not None and len(self.derived.probes) > 1
