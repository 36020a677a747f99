"""The workflow's patching job. It passes through the model only what no earlier run has."""

from contextlib import ExitStack, suppress
from pathlib import Path

import numpy as np

from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.measures.patching import PATCHING_VERSION
from treeprobe._internal.measures.patching.design import PatchDesign
from treeprobe._internal.measures.patching.effects import PatchedModel, fill_in, no_values, wanted
from treeprobe._internal.measures.patching.items import ItemSwap, Stimulus
from treeprobe._internal.measures.patching.request import DIRECTION, PAIR, PROBE, REST, SHAPED
from treeprobe._internal.measures.patching.results import PatchOrigin
from treeprobe._internal.measures.patching.settings import PatchSettings
from treeprobe._internal.measures.patching.stored import UNPATCHED, StoredEffects
from treeprobe._internal.probes.probe import Probe
from treeprobe._internal.running.progress import progress
from treeprobe._internal.storage.encoding import Device
from treeprobe._internal.storage.hashes import digest_of, sha256_of
from treeprobe._internal.storage.kept import keep_only, kept_folder


def patch_study(
    design: PatchDesign,
    settings: PatchSettings,
    folder: Path,
    probe_file: Path | None,
    output: Path,
    device: Device,
    threads: int,
) -> None:
    """`folder` is the model's."""
    request, probe_hash = design.request, sha256_of(probe_file) if probe_file else ""
    made = [settings.encoding.plain(), settings.start_token, settings.precision, PATCHING_VERSION]
    outcome = [str(request.outcome), probe_hash * _reads_probe(design)]
    kept = kept_folder(output) / digest_of([made, outcome])
    origin = PatchOrigin(
        revision=settings.encoding.revision,
        precision=settings.precision,
        start_token=settings.start_token and request.is_decoder,
        probe=settings.probe_name,
        probe_layer=request.probe_layer,
    )
    keys = list(map(_row_key, design.swaps)), _column_keys(design, probe_hash)
    found = StoredEffects(no_values(design), *keys, origin)
    with suppress(FileNotFoundError, TreeprobeError):
        found.take_from(StoredEffects.load(kept))
    found.values[~wanted(design)] = np.nan
    if (is_lacking := wanted(design) & np.isnan(found.values)).any():
        with ExitStack() as held:
            model = _loaded(design, settings, folder, probe_file, device, held)
            with progress("Patching", int(is_lacking[:, :UNPATCHED].sum()), "patches") as bar:
                fill_in(found.values, design, model, threads, bar.update)
        origin.made_with = model.patcher.library_versions
    items = [each.item for each in design.swaps]
    new = {items[row] for row in np.flatnonzero(is_lacking.any(axis=1))}
    print(f"{len(new):,} of {len(set(items)):,} items went through the model.")
    keep_only(kept)
    found.save(kept)
    found.save(output)


def _reads_probe(design: PatchDesign) -> bool:
    return design.request.outcome.kind == PAIR


def _row_key(swap: ItemSwap) -> str:
    def described(each: Stimulus) -> list[object]:
        own = each.sentence
        return [own.key.hex(), own.targets, own.regions, own.averaged, each.continuation]

    return digest_of([swap.swap, described(swap.base), described(swap.source)])


def _column_keys(design: PatchDesign, probe_hash: str) -> list[str]:
    """Each says what its effects depend on, besides their own item."""
    learning = sorted([sorted(k), sorted(map(_row_key, own))] for k, own in design.learning.items())
    depends_on = {
        **dict.fromkeys((PROBE, REST), digest_of([probe_hash, design.request.rank])),
        DIRECTION: digest_of(learning),
        SHAPED: digest_of([each.key.hex() for each in design.sentences]),
    }
    keys = [digest_of([*cell, depends_on.get(cell.part)]) for cell in design.request.cells]
    return [*keys, "unpatched", "total"]


def _loaded(
    design: PatchDesign,
    settings: PatchSettings,
    folder: Path,
    probe_file: Path | None,
    device: Device,
    held: ExitStack,
) -> PatchedModel:
    # Only now, as torch takes seconds.
    from treeprobe._internal.models.loaded import claimed_embedder
    from treeprobe._internal.models.surprisal import claimed_reader

    probe = Probe.load(probe_file) if probe_file else None
    loading = folder, settings.encoding, device, settings.remote_code, settings.precision
    if probe and _reads_probe(design):
        embedder = held.enter_context(claimed_embedder(*loading, probe.encoding.layer))
        return PatchedModel.for_distances(embedder, probe)
    reader = held.enter_context(claimed_reader(*loading))
    return PatchedModel.for_predictions(reader, settings.start_token, probe)
