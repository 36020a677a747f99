"""Lets one job per layer share forward passes, and keep vectors across reruns.

Snakemake deletes an output before it remakes it. Each vector file is therefore a hard link
to a copy in a hidden folder beside it, which costs no space and outlives the deletion. The
first job of a corpus fills that folder for the layers that share its pass; the others link.
"""

import os
import shutil
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from treeprobe._internal.errors import DamagedFileError, TreeprobeError
from treeprobe._internal.language.sentences import Sentence, corpus_hash
from treeprobe._internal.models.vectors import open_if_whole, restamp
from treeprobe._internal.records import replace
from treeprobe._internal.running.locks import locked
from treeprobe._internal.storage.encoding import Encoding
from treeprobe._internal.storage.hashes import folder_digest
from treeprobe._internal.storage.identity import note_content
from treeprobe._internal.storage.stamps import read_record


def provide_layer(
    output: Path,
    encoding: Encoding,
    shared_layers: Sequence[int],
    sentences: Sequence[Sentence],
    identity: str,
    embed: Callable[[Mapping[int, Path]], int],
) -> None:
    """Make `output`. `identity` must change with everything but the sentences and layer."""
    layer = encoding.layer
    store = output.parent / ".kept" / identity
    store.mkdir(parents=True, exist_ok=True)
    for outdated in set(store.parent.iterdir()) - {store}:
        shutil.rmtree(outdated, ignore_errors=True)
    paths = {each: store / f"layer-{each}.safetensors" for each in shared_layers}
    # By the output's name: a layer that a search found must not share a stamp with its namesake.
    paths[layer] = store / output.name
    wanted = corpus_hash(sentences), encoding.revision  # an unpinned revision can move

    with locked(store / f"{min(paths)}.lock"):
        computed = 0
        if not _holds(paths[layer], *wanted, layer):
            computed = embed({n: path for n, path in paths.items() if not _holds(path, *wanted, n)})
        print(f"{output}: {computed:,} of {len(sentences):,} sentences went through the model.")
        output.unlink(missing_ok=True)
        restamp(paths[layer])
        try:
            os.link(paths[layer], output)
        except OSError:  # no hard links on this file system: keep one copy, and lose the reuse
            paths[layer].rename(output)


def _holds(path: Path, corpus: str, revision: str, layer: int) -> bool:
    file = open_if_whole(path)
    found = file and (file.corpus_hash, file.encoding.revision, file.encoding.layer)
    return found == (corpus, revision, layer)


def model_folder(manifest: Path) -> Path:
    """The folder that a manifest names, if its weights are still whole and the same."""
    record: dict[str, Any] = read_record(manifest, "model")
    folder = Path(record["folder"])
    for name, size in record["sizes"].items():
        if not (folder / name).is_file() or (folder / name).stat().st_size != size:
            raise DamagedFileError(manifest, f"{folder / name} is gone or cut short")
    if record["revision"].startswith("sha256:") and folder_digest(folder) != record["revision"]:
        raise TreeprobeError(f"{folder}: the model changed during the run. Run again.")
    return folder


def as_fetched(encoding: Encoding, manifest: Path) -> Encoding:
    """With the commit that was fetched, by which the running job then counts the manifest."""
    revision = read_record(manifest, "model")["revision"]
    note_content("manifest", revision)
    return replace(encoding, revision=revision)
