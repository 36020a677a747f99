"""Gives a study's words their surprisal, passing through the model only what is new."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.language.sentences import Sentence
from treeprobe._internal.measures.surprisal.tables import WordSurprisals
from treeprobe._internal.running.progress import progress
from treeprobe._internal.storage.encoding import Device, Encoding, Precision


def measure_words(
    conditions: Mapping[str, Sequence[Sentence]],
    kept: Path,
    folder: Path,
    encoding: Encoding,
    *,
    boundaries: bool,
    start_token: bool,
    precision: Precision,
    remote_code: bool,
    device: Device,
    threads: int,
) -> WordSurprisals:
    """`kept` is a file for the next run. Its name must change with all but the sentences."""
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
                bits = reader.read(list(new.values()), boundaries, start_token, threads, bar.update)
        origin, known = (
            reader.origin(boundaries, start_token),
            known | dict(zip(new, bits, strict=True)),
        )
    print(f"{len(new):,} of {len(every):,} sentences went through the model.")
    origin = origin.describing(list(every.values()), [known[key] for key in every])
    found = WordSurprisals.of(conditions, known, origin)
    for outdated in set(kept.parent.glob("*")) - {kept}:
        outdated.unlink()
    found.save(kept)
    return found
