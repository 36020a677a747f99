"""Reads one split of a treebank: its files, its share of them, its selections and its cap."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from treeprobe._internal.design.materials import Choosing, Selection, Share, TreebankSettings
from treeprobe._internal.errors import DamagedFileError, TreeprobeError
from treeprobe._internal.inputs.treebank import read_treebank
from treeprobe._internal.language.relations import is_relation
from treeprobe._internal.language.sentences import Sentence, wording_hash
from treeprobe._internal.language.words import clean_text
from treeprobe._internal.running.warnings import counted, warn
from treeprobe._internal.storage.hashes import file_digest
from treeprobe._internal.storage.left_out import describe_left_out

Test = Callable[[Sentence], bool]


def read_split(
    files: Sequence[Path], settings: TreebankSettings
) -> tuple[list[Sentence], list[str]]:
    """Its sentences, and the faults of the few that were left out."""
    left_out: list[str] = []
    sentences = []
    for file, pinned in zip(files, settings.sha256, strict=True):
        if file_digest(file) != pinned:
            if file.stem == pinned:  # a download
                raise DamagedFileError(file, "its SHA-256 has changed")
            raise TreeprobeError(f"{file} changed during the run. Run again.")
        sentences += read_treebank(file, settings.punctuation, left_out)
    if left_out:
        warn(describe_left_out(left_out))
    if settings.share:
        sentences = _share_of(sentences, settings.share, files[0])
    return choose(sentences, settings.choosing), left_out


def _share_of(sentences: Sequence[Sentence], share: Share, file: Path) -> list[Sentence]:
    """By wording, so that a sentence that is repeated falls on one side only."""
    wordings = list(map(wording_hash, sentences))
    drawn = sorted(set(wordings))
    if not (held_out := set(drawn[: round(share.dev_share * len(drawn))])):
        raise TreeprobeError(
            f"{file}: {counted(len(drawn), 'sentence')} cannot spare {share.dev_share:.0%} for a "
            "dev set. A probe needs some hundreds of sentences."
        )
    return [
        sentence
        for sentence, wording in zip(sentences, wordings, strict=True)
        if (wording in held_out) == share.is_dev
    ]


def choose(sentences: Sequence[Sentence], choosing: Choosing) -> list[Sentence]:
    kept = list(sentences)
    for selection in choosing.selections:
        for key, meets in _tests(selection):
            before, kept = len(kept), list(filter(meets, kept))
            if not kept:
                reached = f"the {before:,} that meet the other keys" * (before < len(sentences))
                raise TreeprobeError(
                    f"{choosing.place}: the selection keeps none of "
                    f"{counted(len(sentences), 'sentence')}, as '{key}' rules out all"
                    f"{' ' * bool(reached)}{reached}. Loosen it."
                )
    # By hash, so that a cap draws from every file, and a larger one keeps a smaller one's draw.
    drawn = sorted(range(len(kept)), key=lambda index: kept[index].key)[: choosing.cap]
    return [kept[index] for index in sorted(drawn)]


def _tests(selection: Selection) -> Iterator[tuple[str, Test]]:
    def folded(words: Sequence[str]) -> set[str]:
        return {clean_text(word).casefold() for word in words}

    seen: set[str] = set()

    def is_new(sentence: Sentence) -> bool:
        before = len(seen)
        seen.add(wording_hash(sentence))
        return len(seen) > before

    wanted, endings = folded(selection.has_word), folded(selection.last_word)
    tests: dict[str, Test] = {
        "min_words": lambda s: len(s.words) >= (selection.min_words or 0),
        "max_words": lambda s: len(s.words) <= (selection.max_words or 0),
        "has_word": lambda s: any(w.casefold() in wanted for w in s.words[: selection.among_first]),
        "last_word": lambda s: s.words[-1].casefold() in endings,
        "has_relation": lambda s: any(
            is_relation(found, name) for found in s.relations for name in selection.has_relation
        ),
        "unique": is_new,
    }
    return ((key, test) for key, test in tests.items() if getattr(selection, key))
