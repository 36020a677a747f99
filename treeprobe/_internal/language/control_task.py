"""Hewitt and Liang's control task: trees that can be learnt only by memorising word types.

They attach each type to the first word, to the last, or to itself. A distance cannot say the
third, so such a type attaches to the word before it.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import replace

from treeprobe._internal.language.sentences import Sentence


def with_control_trees(sentences: Sequence[Sentence], seed: int) -> list[Sentence]:
    behaviours = {
        word: int.from_bytes(hashlib.sha256(f"{seed} {word}".encode()).digest()[:4]) % 3
        for word in {word for sentence in sentences for word in sentence.words}
    }
    changed = []
    for sentence in sentences:
        # No word hangs from punctuation, which the scores leave out.
        words = [at for at, is_mark in enumerate(sentence.punctuation) if not is_mark] or [0]
        first, last = words[0], words[-1]
        heads, previous = [], first
        for at, word in enumerate(sentence.words):
            heads.append((first, last, previous)[behaviours[word]])
            previous = previous if sentence.punctuation[at] else at
        heads[last], heads[first] = first, -1
        changed.append(replace(sentence, heads=heads, relations=["dep"] * len(heads), wh_words=[]))
    return changed
