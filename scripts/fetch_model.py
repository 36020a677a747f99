from pathlib import Path

from treeprobe.core._running.scripts import Output
from treeprobe.core._stored.stamps import write_record
from treeprobe.neural.fetch import describe_model


def main(
    name: str, revision: str, remote_code: bool, manifest: Output, folder: Path | None = None
) -> None:
    write_record(manifest, "model", describe_model(name, revision, folder, remote_code))
