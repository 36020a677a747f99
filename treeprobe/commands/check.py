"""treeprobe check: what a study, stimulus file or treebank holds, and what is wrong with it."""

import json
import re
from dataclasses import asdict
from pathlib import Path

from treeprobe._project.briefs import design_of, plan_of, reading_of
from treeprobe._project.config import load_config, local_config
from treeprobe._project.study import Study, find_study
from treeprobe.core._user_files.numbers import Decimal
from treeprobe.core.errors import TreeprobeError
from treeprobe.corpora.check import (
    Findings,
    check_stimulus_file,
    check_study,
    check_treebank,
    describe,
)
from treeprobe.neural.fetch import _tokenizer_folders

_TREEBANK_NAME = re.compile(r"\.(conll\w*|gz)$", re.IGNORECASE)
_TREEBANK_START = re.compile(rb"(\xef\xbb\xbf)?(\s*#.*\n)*\s*1(-\d+)?(\t[^\t\n]+){7,9}\r?\n")


def main(path: Path, as_json: bool, decimal: Decimal) -> int:
    try:
        findings = _check(path, decimal)
    except TreeprobeError as error:
        findings = Findings()
        findings.add("error", error.problems)
    print(json.dumps(asdict(findings), indent=1) if as_json else describe(findings))
    if errors := findings.messages("error"):
        raise TreeprobeError(*errors)
    return 0


def _check(path: Path, decimal: Decimal) -> Findings:
    if not path.is_file():
        if not (found := find_study(str(path))):
            cause = "the folder has no study.yaml" if path.is_dir() else "there is no such file"
            raise TreeprobeError(f"{path}: {cause}.")
        path = found
    if path.name == "study.yaml":
        return _check_study(path)
    with path.open("rb") as file:
        if _TREEBANK_NAME.search(path.name) or _TREEBANK_START.match(file.read(10_000)):
            return check_treebank(path)
    return check_stimulus_file(path, decimal)


def _check_study(path: Path) -> Findings:
    study = Study(path, load_config(local_config()))
    plan_of(study)  # for its errors
    files = {name: source.path for name, source in study.sources.items()}
    folders, unchecked = _tokenizer_folders(study.origins)
    findings = check_study(
        path, files, design_of(study), folders, homes=study._homes, **reading_of(study).plain()
    )
    findings.add("warning", unchecked)
    return findings
