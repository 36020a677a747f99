"""What the patching jobs are told."""

from treeprobe._internal.design.plans import TableSettings
from treeprobe._internal.measures.patching.request import Request
from treeprobe._internal.records import Record
from treeprobe._internal.storage.encoding import Precision, StoredEncoding


class PatchSettings(Record):
    conditions: list[str]
    request: Request
    encoding: StoredEncoding
    start_token: bool
    precision: Precision
    remote_code: bool
    probe_name: str


class CollectPatchingSettings(TableSettings):
    request: Request
    model: str
