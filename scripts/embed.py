from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from pydantic import Json

from treeprobe.core._language.sentences import read_sentences
from treeprobe.core._running.scripts import Input, Output
from treeprobe.core._stored.encoding import EMBEDDING_VERSION, Device, Encoding, Precision, Storage
from treeprobe.core._stored.hashes import digest_of
from treeprobe.core._stored.identity import note_content
from treeprobe.core._stored.stamps import read_record
from treeprobe.neural.store import model_folder, provide_layer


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
        [replace(encoding, layer=0)._plain(), storage, precision, EMBEDDING_VERSION, *corrections]
    )
    fetched = replace(encoding, revision=read_record(manifest, "model")["revision"])
    note_content("manifest", fetched.revision)

    def embed(paths: Mapping[int, Path]) -> int:
        from treeprobe.neural.embed import embed_corpus  # a job that only links skips torch

        return embed_corpus(
            corpus, paths, model_folder(manifest), fetched, storage=storage, precision=precision,
            device=device, threads=threads, remote_code=remote_code, label=label,
        )  # fmt: skip

    provide_layer(vectors, fetched, shared_layers, corpus, kept_as, embed)
