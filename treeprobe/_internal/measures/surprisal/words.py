"""Gives a study's words their surprisal, passing through the model only what is new."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.language.sentences import Sentence
from treeprobe._internal.measures.surprisal import SURPRISAL_VERSION
from treeprobe._internal.measures.surprisal.settings import MeasureSurprisalSettings
from treeprobe._internal.measures.surprisal.tables import WordSurprisals
from treeprobe._internal.running.progress import progress
from treeprobe._internal.storage.encoding import Device
from treeprobe._internal.storage.hashes import digest_of
from treeprobe._internal.storage.kept import keep_only


def measure_words(
    conditions: Mapping[str, Sequence[Sentence]],
    settings: MeasureSurprisalSettings,
    folder: Path,
    kept_in: Path,
    device: Device,
    threads: int,
) -> WordSurprisals:
    """`folder` is the model's. In `kept_in` lies a file for the next run."""
    encoding, boundaries, start_token = settings.encoding, settings.boundaries, settings.start_token
    remote_code, precision = settings.remote_code, settings.precision
    has_space = bool(settings.leading_space)
    made_by = [encoding.plain(), boundaries, start_token, precision, SURPRISAL_VERSION]
    kept = kept_in / digest_of(made_by + ["leading space"] * has_space)
    origin, known = None, {}
    with suppress(FileNotFoundError, TreeprobeError):
        earlier = WordSurprisals.load(kept)
        origin, known = earlier.origin, earlier.by_key()
    every = {each.key: each for own in conditions.values() for each in own}
    new = {key: each for key, each in every.items() if key not in known}
    if new or not origin:
        from treeprobe._internal.models.surprisal import (
            claimed_reader,
        )  # only now, as torch takes seconds

        with claimed_reader(folder, encoding, device, remote_code, precision) as reader:
            words = sum(len(each.words) for each in new.values())
            with progress(f"Surprisal in {encoding.model}", words, "words") as bar:
                bits = reader.read(
                    list(new.values()), boundaries, start_token, threads, bar.update, has_space
                )
        origin, known = (
            reader.origin(boundaries, start_token, has_space),
            known | dict(zip(new, bits, strict=True)),
        )
    print(f"{len(new):,} of {len(every):,} sentences went through the model.")
    origin = origin.describing(list(every.values()), [known[key] for key in every])
    found = WordSurprisals.of(conditions, known, origin)
    keep_only(kept)
    found.save(kept)
    return found
