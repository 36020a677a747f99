from pathlib import Path

from pydantic import Json

from treeprobe._internal.checks.study import check_conditions, describe
from treeprobe._internal.errors import raise_if_any
from treeprobe._internal.inputs.conditions import digest_of_files, load_sources
from treeprobe._internal.models.fetch import tokenizer_folders
from treeprobe._internal.storage.identity import note_content
from treeprobe._internal.workflow.job_settings import CheckDesignSettings
from treeprobe._internal.workflow.script_flags import Input, Output


def main(
    settings: CheckDesignSettings,
    sources: list[Input],
    findings: Output,
    study_file: str,
    homes: Json[list[Path]],
    origins: Json[list[tuple[str, str]]],
) -> None:
    reading = settings.reading
    loaded = {
        path: load_sources(path, reading.decimal, homes, reading.factors, reading.layout)
        for path in dict.fromkeys(sources)
    }
    note_content("sources", digest_of_files(loaded.values()))
    tokenizers, unchecked = tokenizer_folders(origins)
    files = dict(zip(settings.conditions, sources, strict=True))
    found = check_conditions(
        study_file, files, loaded, settings.design, reading, tokenizers, None, settings.measures
    )
    found.add("warning", unchecked)
    raise_if_any(found.messages("error"))
    print(describe(found))
    found.save(findings)
