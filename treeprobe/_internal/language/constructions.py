"""Finds the fronted wh-words of a gold tree, and how deep their heads are embedded."""

from collections.abc import Iterator

from treeprobe._internal.language.relations import without_subtype
from treeprobe._internal.language.sentences import Sentence

# In Universal and in Stanford Dependencies.
SUBJECTS = frozenset(["nsubj", "nsubjpass", "csubj", "expl"])
COMPLEMENTS = frozenset(["ccomp", "xcomp"])
DETERMINERS = frozenset(["det", "nmod:poss", "poss"])
DEEPEST = 2  # and all below it


def fronted_wh_edges(sentence: Sentence) -> Iterator[tuple[int, int, int]]:
    """Each as the word, its head, and the number of complement clauses that it has left.

    A wh-word is fronted if a subject stands between it and its head, on its right. In "which
    book", the noun stands for the phrase.
    """
    heads, relations = sentence.heads, list(map(without_subtype, sentence.relations))
    for word in sentence.wh_words:
        if sentence.relations[word] in DETERMINERS and heads[word] >= 0:
            word = heads[word]
        head = heads[word]
        if head > word and SUBJECTS.intersection(relations[word + 1 : head]):
            depth, node = 0, head
            while heads[node] > word:
                depth, node = depth + (relations[node] in COMPLEMENTS), heads[node]
            yield word, head, min(depth, DEEPEST)
