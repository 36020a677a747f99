"""The marks that a study's sentences must have."""

from collections.abc import Sequence

from treeprobe.core._language.sentences import Sentence


def missing_targets(sentences: Sequence[Sentence], targets: Sequence[str]) -> list[str]:
    problems = (
        f"{sentence.place}: no word is marked '{name}'. Write [{name}: word]."
        for sentence in sentences
        for name in targets
        if name not in sentence.targets
    )
    return list(dict.fromkeys(problems))
