"""Converts the original code's probes and HDF5 word vectors."""

import pickle
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from treeprobe._internal.design.objectives import Task
from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.inputs.hdf5 import open_hdf5, require_matching
from treeprobe._internal.language.sentences import Sentence
from treeprobe._internal.models.vectors import create_vectors
from treeprobe._internal.probes.probe import Probe
from treeprobe._internal.storage.encoding import Encoding, Storage
from treeprobe._internal.storage.hashes import sha256_of


def import_vectors(
    source: Path, sentences: Sequence[Sentence], encoding: Encoding, storage: Storage, output: Path
) -> None:
    with open_hdf5(source) as file:
        require_matching(file, sentences)
        layers, _, width = file["0"].shape
        if encoding.layer >= layers:
            raise TreeprobeError(
                f"{source} has no layer {encoding.layer}: its layers are 0 to {layers - 1}."
            )
        pieces = np.ones(sum(len(sentence.words) for sentence in sentences), dtype=np.int32)
        with create_vectors(output, sentences, pieces, width, encoding, storage) as writer:
            for index in range(len(sentences)):
                writer.write(index, file[str(index)][encoding.layer])


def import_probe(source: Path, task: Task, encoding: Encoding, width: int) -> Probe:
    """Read a `.params` file as tensors only, so that it cannot run code."""
    import torch  # here, so that importing vectors needs no PyTorch

    try:
        state = torch.load(source, map_location="cpu", weights_only=True)
    except (pickle.UnpicklingError, RuntimeError, EOFError, KeyError, IndexError) as error:
        raise TreeprobeError(
            f"{source}: not a PyTorch file of plain tensors, so it was not loaded."
        ) from error
    projection = state.get("proj") if isinstance(state, dict) else None
    if not isinstance(projection, torch.Tensor) or projection.ndim != 2:
        raise TreeprobeError(f"{source}: expected one matrix, under the key 'proj'.")
    if len(projection) != width:
        raise TreeprobeError(
            f"{source}: the probe takes {len(projection)} dimensions, and {encoding.model} has "
            f"{width}. Name its model with --model."
        )
    provenance = {"imported_from": {"file": source.name, "sha256": sha256_of(source)}}
    return Probe(projection.detach().float().numpy(), task, encoding, provenance)
