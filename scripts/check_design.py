from pathlib import Path

from pydantic import Json

from treeprobe.core._design.study import Reading, StudyDesign
from treeprobe.core._design.surprisal import SurprisalPlan
from treeprobe.core._running.scripts import Input, Output
from treeprobe.core._stored.identity import note_content
from treeprobe.core._user_files.conditions import digest_of_files, load_sources
from treeprobe.core.errors import raise_if_any
from treeprobe.corpora.check import _check_conditions, describe
from treeprobe.neural.fetch import _tokenizer_folders


def main(
    study_file: str,
    conditions: Json[list[str]],
    sources: list[Input],
    homes: Json[list[Path]],
    design: Json[StudyDesign],
    reading: Json[Reading],
    origins: Json[list[tuple[str, str]]],
    findings: Output,
    surprisal: Json[SurprisalPlan | None] = None,
) -> None:
    loaded = {
        path: load_sources(path, reading.decimal, homes, reading.factors, reading.layout)
        for path in dict.fromkeys(sources)
    }
    note_content("sources", digest_of_files(loaded.values()))
    tokenizers, unchecked = _tokenizer_folders(origins)
    files = dict(zip(conditions, sources, strict=True))
    found = _check_conditions(
        study_file, files, loaded, design, reading, tokenizers, None, surprisal
    )
    found.add("warning", unchecked)
    raise_if_any(found.messages("error"))
    print(describe(found))
    found.save(findings)
