"""What the jobs that measure surprisal are told."""

from typing import Literal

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
    leading_space: Literal[True] | None = None  # None leaves an earlier job's identity as it was


class CollectSurprisalSettings(TableSettings):
    models: list[str]
