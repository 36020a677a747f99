from collections.abc import Mapping
from pathlib import Path

from treeprobe._internal.findings.scores import LayerSearch
from treeprobe._internal.language.sentences import read_sentences
from treeprobe._internal.models.kept_vectors import as_fetched, model_folder, provide_layer
from treeprobe._internal.records import replace
from treeprobe._internal.storage.encoding import Device
from treeprobe._internal.storage.hashes import digest_of
from treeprobe._internal.storage.versions import EMBEDDING_VERSION
from treeprobe._internal.workflow.job_settings import EmbedSettings
from treeprobe._internal.workflow.script_flags import Input, Output


def main(
    settings: EmbedSettings,
    sentences: Input,
    manifest: Input,
    vectors: Output,
    device: Device,
    threads: int,
    label: str,
    shared_layers: list[int] = [],
    search: Input | None = None,
) -> None:
    corpus, storage, precision = read_sentences(sentences), settings.storage, settings.precision
    any_layer = replace(settings.encoding, layer=0).plain()
    kept_as = digest_of([any_layer, storage, precision, EMBEDDING_VERSION, *settings.corrections])
    fetched = as_fetched(settings.encoding, manifest)
    if search:
        fetched = replace(fetched, layer=LayerSearch.load(search).best)

    def embed(paths: Mapping[int, Path]) -> int:
        # Only now, so that a job that only links skips torch.
        from treeprobe._internal.models.embed import embed_corpus

        return embed_corpus(
            corpus, paths, model_folder(manifest), fetched, storage=storage, precision=precision,
            device=device, threads=threads, remote_code=settings.remote_code, label=label,
        )  # fmt: skip

    provide_layer(vectors, fetched, shared_layers, corpus, kept_as, embed)
