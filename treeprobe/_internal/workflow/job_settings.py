"""What each job is told, besides its files. A job reruns when its record changes.

A measure's own jobs have theirs in its folder.
"""

from pathlib import Path

from treeprobe._internal.design.measure import Measure
from treeprobe._internal.design.plans import MeasurePlan, Reading, StudyDesign, StudyOutline
from treeprobe._internal.findings.scores import SweepLabel
from treeprobe._internal.records import Record
from treeprobe._internal.storage.encoding import Precision, Storage, StoredEncoding


class DownloadSettings(Record):
    sha256: str


class FetchModelSettings(Record):
    name: str
    revision: str
    folder: Path | None = None
    remote_code: bool


class CheckDesignSettings(Record):
    conditions: list[str]
    design: StudyDesign
    reading: Reading
    measures: list[MeasurePlan] = []  # those that are taken at regions


class StimuliSettings(Record):
    condition: str
    reading: Reading


class ImportSettings(Record):
    encoding: StoredEncoding
    storage: Storage


class EmbedSettings(ImportSettings):
    precision: Precision
    remote_code: bool
    corrections: list[str] = []  # of faults in transformers, which only some models need


class SearchSettings(EmbedSettings):
    depth: int
    width: int
    dev_sets: int


class EvaluateSettings(Record):
    """The lists have an entry for each corpus."""

    splits: list[str]
    languages: list[str] = []


class FitSettings(Record):
    measures: list[MeasurePlan]


class StudyReportSettings(Record):
    study: StudyOutline
    measures: list[Measure]
    plans: list[MeasurePlan] = []
    conditions: list[str] = []  # in the order of their files of sentences


class SummarySettings(Record):
    """The lists have an entry for each study."""

    studies: list[StudyOutline]
    measures: list[list[Measure]]


class SweepReportSettings(Record):
    name: str
    labels: list[SweepLabel]
    credits: dict[str, str]
