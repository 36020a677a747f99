from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from pydantic import Json

from treeprobe._internal.language.sentences import read_sentences
from treeprobe._internal.models.kept_vectors import model_folder, provide_layer
from treeprobe._internal.storage.encoding import (
    EMBEDDING_VERSION,
    Device,
    Encoding,
    Precision,
    Storage,
)
from treeprobe._internal.storage.hashes import digest_of
from treeprobe._internal.storage.identity import note_content
from treeprobe._internal.storage.stamps import read_record
from treeprobe._internal.workflow.script_flags import Input, Output


def main(
    sentences: Input,
    manifest: Input,
    encoding: Json[Encoding],
    storage: Storage,
    precision: Precision,
    remote_code: bool,
    shared_layers: list[int],
    device: Device,
    threads: int,
    label: str,
    vectors: Output,
    corrections: list[str] = [],  # noqa: B006 (it is only read)
) -> None:
    corpus = read_sentences(sentences)
    kept_as = digest_of(
        [replace(encoding, layer=0).plain(), storage, precision, EMBEDDING_VERSION, *corrections]
    )
    fetched = replace(encoding, revision=read_record(manifest, "model")["revision"])
    note_content("manifest", fetched.revision)

    def embed(paths: Mapping[int, Path]) -> int:
        from treeprobe._internal.models.embed import (
            embed_corpus,
        )  # a job that only links skips torch

        return embed_corpus(
            corpus, paths, model_folder(manifest), fetched, storage=storage, precision=precision,
            device=device, threads=threads, remote_code=remote_code, label=label,
        )  # fmt: skip

    provide_layer(vectors, fetched, shared_layers, corpus, kept_as, embed)
