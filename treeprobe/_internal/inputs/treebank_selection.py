"""Applies a source's selections and cap to its sentences."""

from collections.abc import Callable, Iterator, Sequence

from treeprobe._internal.design.materials import Choosing, Selection
from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.language.relations import is_relation
from treeprobe._internal.language.sentences import Sentence, wording_hash
from treeprobe._internal.language.words import clean_text
from treeprobe._internal.running.warnings import counted

Test = Callable[[Sentence], bool]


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
