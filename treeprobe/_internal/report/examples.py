"""One sentence of each condition for the first screen, with the words that claims are about."""

import json
from collections.abc import Collection, Iterator
from itertools import groupby
from typing import NamedTuple

import pandas as pd

from treeprobe._internal.design.columns import CONDITION, SENTENCE
from treeprobe._internal.report.explorer_columns import CONTEXT, PARTS, SPANS


class Stretch(NamedTuple):
    text: str
    mark: str = ""  # if a claim is about these words


class Example(NamedTuple):
    context: str
    stretches: list[Stretch]


def examples_of(sentences: pd.DataFrame, marks: Collection[str]) -> dict[str, Example]:
    """By condition. A bare table's sentences have no marks."""
    if SENTENCE not in sentences:
        return {}
    firsts = sentences.dropna(subset=SENTENCE).drop_duplicates(CONDITION).to_dict("records")
    return {
        row[CONDITION]: Example(row[CONTEXT], list(_stretches(row[PARTS], row[SPANS], marks)))
        if PARTS in row
        else Example("", [Stretch(str(row[SENTENCE]))])
        for row in firsts
    }


def _stretches(parts: str, spans: str, marks: Collection[str]) -> Iterator[Stretch]:
    """A word that lies in several spans belongs to the shortest."""
    claimed = {name: range(*span) for name, span in json.loads(spans).items() if name in marks}
    by_word = {at: n for n in sorted(claimed, key=lambda n: -len(claimed[n])) for at in claimed[n]}
    for mark, own in groupby(enumerate(parts.split("\t")), lambda each: by_word.get(each[0], "")):
        yield Stretch("".join(part for _, part in own), mark)
