"""Trains a probe only if no earlier run has trained the same one."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from treeprobe._internal.errors import DamagedFileError
from treeprobe._internal.models.vectors import VectorFile
from treeprobe._internal.probes.probe import Probe
from treeprobe._internal.probes.training_data import Added
from treeprobe._internal.records import replace
from treeprobe._internal.storage.identity import Job, identity_in, running_job
from treeprobe._internal.storage.kept import UNVERSIONED, keep_only, kept_folder, recorded_job


def unless_kept(
    output: Path, vectors: Sequence[VectorFile], added: Added, train: Callable[[], Probe]
) -> Probe:
    """An edit to the stimuli reruns the job, and seldom changes what is barred from training."""
    if not (job := running_job.get()) or not job.code:
        return train()
    key = replace(job, inputs=job.inputs | {"stimuli": sorted(added.barred)}).identity
    kept, earlier = kept_folder(output) / key, kept_folder(output) / UNVERSIONED
    with suppress(FileNotFoundError, DamagedFileError):
        if not kept.is_file() and _is_same_training(earlier, job, vectors, added):
            earlier.rename(kept)
        probe = Probe.load(kept)
        print("Not trained again: its settings and its training sentences are the same.")
        return probe
    train().save(kept)
    keep_only(kept)
    return Probe.load(kept)


def _is_same_training(path: Path, job: Job, vectors: Sequence[VectorFile], added: Added) -> bool:
    """Whether a probe from before there were versions is the one that version 1 would train."""
    recorded, earlier = Probe.load(path).provenance, recorded_job(path)
    # The vectors have been stamped again. With their old sentences, they have their old identity.
    identities = [
        identity_in(own | {"inputs": own["inputs"] | {"sentences": [sentences]}})
        for file, sentences in zip(vectors, earlier["inputs"]["sentences"], strict=False)
        for own in [recorded_job(file.path)]
    ]
    return bool(
        job.code == "version-1"
        and earlier["settings"] == job.record()["settings"]
        and earlier["inputs"]["vectors"] == identities
        and list(recorded["corpus_hashes"].values()) == [file.corpus_hash for file in vectors[:2]]
        and recorded.get("added") == added.provenance().get("added")
    )
