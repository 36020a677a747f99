from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from treeprobe.core.files import read_record, write_record
from treeprobe.corpora.check import check_study, describe


def main(
    findings: Path,
    study_file: str,
    conditions: list[str],
    sources: list[Path],
    manifests: Sequence[Path] = (),
    **settings: Any,
) -> None:
    folders = [Path(read_record(manifest, "model")["folder"]) for manifest in manifests]
    files = dict(zip(conditions, sources, strict=True))
    found = check_study(study_file, files, tokenizers=folders, **settings)
    # The jobs behind this one raise its errors. Failing here would rerun them all later.
    print(describe(found, with_problems=False))
    write_record(findings, "design", asdict(found))
