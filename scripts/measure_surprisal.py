from dataclasses import replace

from pydantic import Json

from treeprobe._internal.language.sentences import read_sentences
from treeprobe._internal.measures.surprisal.words import measure_words
from treeprobe._internal.models.kept_vectors import model_folder
from treeprobe._internal.storage.encoding import Device, Encoding, Precision
from treeprobe._internal.storage.hashes import digest_of
from treeprobe._internal.storage.identity import note_content, running_job
from treeprobe._internal.storage.stamps import read_record
from treeprobe._internal.workflow.script_flags import Input, Output


def main(
    sentences: list[Input],
    conditions: Json[list[str]],
    manifest: Input,
    encoding: Json[Encoding],
    boundaries: bool,
    start_token: bool,
    precision: Precision,
    remote_code: bool,
    device: Device,
    threads: int,
    words: Output,
) -> None:
    fetched = replace(encoding, revision=read_record(manifest, "model")["revision"])
    note_content("manifest", fetched.revision)
    code = job.code if (job := running_job.get()) else ""
    name = digest_of([fetched.plain(), boundaries, start_token, precision, code])
    measure_words(
        dict(zip(conditions, map(read_sentences, sentences), strict=True)),
        words.parent / ".kept" / words.stem / name, model_folder(manifest), fetched,
        boundaries=boundaries, start_token=start_token, precision=precision,
        remote_code=remote_code, device=device, threads=threads,
    ).save(words)  # fmt: skip
