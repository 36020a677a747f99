"""The marked words of sentences: those that are missing, and those that a model cannot spell."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence

from treeprobe._internal.language.sentences import Sentence
from treeprobe._internal.running.warnings import counted, listed

HOW_TO_SEGMENT = (
    "Put a space between the words and mark the targets, as in '[subject: 猫] が [verb: 寝る]。', "
    "and set 'spaces' to false. The model then reads the sentence without those spaces."
)


def missing_targets(sentences: Sequence[Sentence], targets: Sequence[str]) -> list[str]:
    problems = (
        f"{sentence.place}: {_why_missing(sentence, name)}"
        for sentence in sentences
        for name in targets
        if name not in sentence.targets
    )
    return list(dict.fromkeys(problems))


def _why_missing(sentence: Sentence, name: str) -> str:
    span = sentence.regions.get(name, (0, 0))
    if sentence.spacing == "unsegmented":
        return f"no word is marked '{name}', and the text has no word breaks. {HOW_TO_SEGMENT}"
    if sentence.punctuation[slice(*span)].count(False) > 1:
        return (
            f"'{name}' is several words, '{' '.join(sentence.words[slice(*span)])}'. Say whose "
            f"vector is its own, under 'targets': {name}: {{vector: last}}; or first, or mean."
        )
    if not sentence.regions:
        return f"no word is marked '{name}'. Write [{name}: word]."
    return (
        f"no word is marked '{name}'. Say where it is under 'targets', or list the condition as "
        "'absent' from the pair."
    )


def count_targets(sentences: Iterable[Sentence], names: Collection[str]) -> Counter[str]:
    """How often each word bears one of the marks."""
    return Counter(s.words[s.targets[name]] for s in sentences for name in s.targets.keys() & names)


def describe_unknown(counts: Mapping[str, int], model: str) -> str:
    """`counts` has the target words that have an unknown piece."""
    words = listed([f"'{word}' {count:,}" for word, count in Counter(counts).most_common()])
    return (
        f"Unknown pieces in {counted(sum(counts.values()), 'target word')}: {words}. {model} reads "
        "an unknown token such as [UNK] there, so the distance is not that word's. Replace the "
        "words, or use a model that knows their script."
    )
