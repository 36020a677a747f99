from pathlib import Path

from treeprobe._internal.models.fetch import describe_model
from treeprobe._internal.storage.stamps import write_record
from treeprobe._internal.workflow.script_flags import Output


def main(
    name: str, revision: str, remote_code: bool, manifest: Output, folder: Path | None = None
) -> None:
    write_record(manifest, "model", describe_model(name, revision, folder, remote_code))
