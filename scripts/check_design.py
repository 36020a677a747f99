from dataclasses import asdict
from pathlib import Path
from typing import Any

from treeprobe.core._stored.stamps import write_record
from treeprobe.core.errors import raise_if_any
from treeprobe.corpora.check import check_study, describe
from treeprobe.neural.fetch import _tokenizer_folders


def main(
    findings: Path,
    study_file: str,
    conditions: list[str],
    sources: list[Path],
    origins: list[list[str]],
    **settings: Any,
) -> None:
    files = dict(zip(conditions, sources, strict=True))
    folders, unchecked = _tokenizer_folders(origins)
    found = check_study(study_file, files, tokenizers=folders, **settings)
    found.add("warning", unchecked)
    raise_if_any(found.messages("error"))
    print(describe(found))
    write_record(findings, "design", asdict(found))
