"""What the jobs that measure surprisal are told."""

from treeprobe._internal.design.plans import TableSettings
from treeprobe._internal.records import Record
from treeprobe._internal.storage.encoding import Precision, StoredEncoding


class MeasureSurprisalSettings(Record):
    conditions: list[str]
    encoding: StoredEncoding
    boundaries: bool
    start_token: bool
    precision: Precision
    remote_code: bool


class CollectSurprisalSettings(TableSettings):
    models: list[str]


class SummarySettings(Record):
    credits: list[str]
