from pathlib import Path

from treeprobe.core._stored.stamps import write_record
from treeprobe.neural.fetch import describe_model


def main(manifest: Path, name: str, revision: str, folder: str | None, remote_code: bool) -> None:
    local = Path(folder) if folder else None
    write_record(manifest, "model", describe_model(name, revision, local, remote_code))
