"""What each job is told, besides its files. A job reruns when its record changes.

A measure's own jobs have theirs in its folder.
"""

from pathlib import Path
from typing import Any

from treeprobe._internal.design.materials import Choosing
from treeprobe._internal.design.measure import Measure
from treeprobe._internal.design.objectives import Training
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


class TreebankSettings(Record):
    sha256: list[str]
    punctuation: list[str]
    choosing: Choosing = Choosing()


class ImportSettings(Record):
    encoding: StoredEncoding
    storage: Storage


class EmbedSettings(ImportSettings):
    precision: Precision
    remote_code: bool
    corrections: list[str] = []  # of faults in transformers, which only some models need


class TrainSettings(Record):
    task: str
    rank: int
    seed: int
    recipe: Training
    treebank: dict[str, Any]  # what the probe records of it


class EvaluateSettings(Record):
    splits: list[str]


class FitSettings(Record):
    measures: list[MeasurePlan]


class StudyReportSettings(Record):
    study: StudyOutline
    measures: list[Measure]


class SweepReportSettings(Record):
    name: str
    labels: list[SweepLabel]
    credits: dict[str, str]
