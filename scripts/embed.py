from collections.abc import Mapping
from pathlib import Path
from typing import Any

from treeprobe.core._language.sentences import read_sentences
from treeprobe.core._stored.encoding import Encoding
from treeprobe.core._stored.stamps import read_record
from treeprobe.neural.store import model_folder, provide_layer


def main(
    sentences: Path,
    manifest: Path,
    vectors: Path,
    encoding: dict[str, Any],
    identity: str,
    shared_layers: list[int],
    **options: Any,
) -> None:
    corpus = read_sentences(sentences)
    resolved = Encoding(**encoding | {"revision": read_record(manifest, "model")["revision"]})

    def embed(paths: Mapping[int, Path]) -> int:
        from treeprobe.neural.embed import embed_corpus  # a job that only links skips torch

        return embed_corpus(corpus, paths, model_folder(manifest), resolved, **options)

    provide_layer(vectors, resolved, shared_layers, corpus, identity, embed)
