"""The names of dependency relations."""

from collections.abc import Mapping, Sequence

from treeprobe._internal.errors import raise_if_any, suggest

ROOT = "root"  # whatever a treebank calls its root's relation
UNLABELLED = ("_", "-", "")


def without_subtype(relation: str) -> str:
    return relation.partition(":")[0]


def is_relation(found: str, wanted: str) -> bool:
    """`obl` covers `obl:tmod`, and not the other way round."""
    return wanted.casefold() in (found.casefold(), without_subtype(found).casefold())


def require_relations(expected: Mapping[str, str], known: Sequence[str], place: str = "") -> None:
    """`expected` is by word pair, and `known` are a label probe's."""
    known = [name for name in known if name != ROOT]
    raise_if_any(
        [
            f"{place}The pair {pair} expects the relation '{name}', which the label probe's "
            f"treebank does not have. {suggest(name, known)}"
            for pair, name in expected.items()
            if not any(is_relation(each, name) for each in known)
        ]
    )


def gold_labels(heads: Sequence[int], relations: Sequence[str]) -> list[str]:
    return [ROOT if head < 0 else name for head, name in zip(heads, relations, strict=True)]
