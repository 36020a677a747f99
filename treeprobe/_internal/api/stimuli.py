"""Takes sentences and word pairs in the forms that a Python caller has them."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from treeprobe._internal.design.columns import SENTENCE, column_name
from treeprobe._internal.design.pairs import Pair
from treeprobe._internal.errors import TreeprobeError, raise_if_any, suggest
from treeprobe._internal.inputs.markup import parse_context, parse_sentence
from treeprobe._internal.inputs.stimuli import drop_final_punctuation
from treeprobe._internal.language.relations import require_relations
from treeprobe._internal.language.sentences import Sentence
from treeprobe._internal.language.targets import HOW_TO_SEGMENT
from treeprobe._internal.probes.probe import Probe

Texts: TypeAlias = str | Iterable[str] | pd.Series | pd.DataFrame
Pairs = Pair | Iterable[Sequence[Any]] | Mapping[str, Sequence[Any]]


def column_called(name: str, table: pd.DataFrame) -> object | None:
    """The table's own heading for a column, whatever its case and spaces."""
    found = [heading for heading in table.columns if column_name(str(heading)) == column_name(name)]
    if len(found) > 1:
        raise TreeprobeError(f"The table has {len(found)} columns called '{name}'. Rename one.")
    return next(iter(found), None)


def required_column(name: str, table: pd.DataFrame) -> pd.Series:
    if (heading := column_called(name, table)) is None:
        headings = map(str, table.columns)
        raise TreeprobeError(f"The table has no column '{name}'. {suggest(name, headings)}")
    return table[heading]


def row_names(index: pd.Index) -> list[str]:
    """By the index, which is what a notebook shows."""
    if index.is_unique:
        return [f"Row {label!r}" for label in index.tolist()]
    return [f"Row {label!r} (at position {at})" for at, label in enumerate(index.tolist())]


def texts_of(given: Texts) -> list[tuple[str, object]]:
    """Each row's name and its cell."""
    if isinstance(given, pd.DataFrame | Mapping):
        given = required_column(SENTENCE, pd.DataFrame(given))
    if isinstance(given, pd.Series):
        return list(zip(row_names(given.index), given.tolist(), strict=True))
    if isinstance(given, str | Path) and str(given).endswith((".csv", ".tsv", ".xlsx", ".txt")):
        raise TreeprobeError(
            f"'{given}' looks like a file. Read it first, as with pandas.read_csv."
        )
    if not isinstance(given, Iterable):
        raise TreeprobeError(f"Expected sentences or a DataFrame, found {type(given).__name__}.")
    texts = given.strip().splitlines() or [""] if isinstance(given, str) else given
    return [(f"Row {at} (counting from 0)", text) for at, text in enumerate(texts)]


def read_texts(
    texts: Iterable[tuple[str, object]],
    spaces: bool = True,
    final_punctuation: bool = True,
    marks: bool = True,
    remove_notation: bool = False,
) -> list[Sentence]:
    """One sentence for each row, or else an error that names all the faulty ones."""
    sentences, problems = [], []
    for place, text in texts:
        try:
            if not isinstance(text, str):
                is_missing = pd.api.types.is_scalar(text) and pd.isna(text)
                raise ValueError(
                    "the sentence is missing."
                    if is_missing
                    else f"expected text, found {text!r:.50}."
                )
            sentences.append(parse_sentence(text, place, spaces, marks, remove_notation))
            if not final_punctuation:
                drop_final_punctuation(sentences[-1])
        except ValueError as error:
            problems.append(f"{place}: {error}")
    raise_if_any(problems)
    return sentences


def add_contexts(
    sentences: Sequence[Sentence], given: Texts, column: str | None, remove_notation: bool
) -> None:
    """From a column of the sentences' table. A row may leave it empty."""
    if column is None:
        return
    if not isinstance(given, pd.DataFrame) or not isinstance(column, str):
        raise TreeprobeError(
            "'context' names a column, so give the sentences as a DataFrame that has it, as in "
            "pandas.DataFrame({'before': [...], 'sentence': [...]}) with context='before'."
        )
    if column_name(column) == SENTENCE:
        raise TreeprobeError("'context' names the column that is read before the sentence.")
    cells, problems = required_column(column, given), []
    for sentence, cell, is_empty in zip(sentences, cells, cells.isna(), strict=True):
        try:
            sentence.context = "" if is_empty else parse_context(str(cell), remove_notation)
        except ValueError as error:
            problems.append(f"{sentence.place}: {error}")
    raise_if_any(problems)


def read_pairs(given: Pairs | None, sentences: Sequence[Sentence]) -> dict[str, Pair]:
    """By name. With none given, the sentences' two marks are the pair."""
    if given is None:
        marks = list(dict.fromkeys(name for sentence in sentences for name in sentence.targets))
        if len(marks) < 2 and any(each.spacing == "unsegmented" for each in sentences):
            raise TreeprobeError(f"The sentences have no word breaks. {HOW_TO_SEGMENT}")
        if len(marks) != 2:
            raise TreeprobeError(
                f"The sentences have the marks {marks}. Mark two words in each, as in "
                "'[wh: What] did she [verb: eat]?', or choose with pairs=[('wh', 'verb')]."
            )
        given = [marks]
    if isinstance(given, Mapping):
        pairs = {str(name): _pair(entry) for name, entry in given.items()}
    else:
        entries: list[Any] = [given] if isinstance(given, str) else list(given)
        entries = [given] if entries and isinstance(entries[0], str) else entries
        pairs = {"-".join(pair.words): pair for pair in map(_pair, entries)}
        if len(pairs) < len(entries):
            raise TreeprobeError("Two pairs have the same words. Name them: pairs={'name': (...)}.")
    if not pairs:
        raise TreeprobeError("There is no pair to measure. Give one: pairs=[('wh', 'verb')].")
    return pairs


def read_relations(
    given: str | Mapping[Any, str] | None, pairs: Mapping[str, Pair], probe: Probe | None
) -> dict[str, str]:
    """By pair. `probe` is the label probe."""
    if not isinstance(given, str | Mapping | None):
        raise TreeprobeError("Give one relation, or one by pair: relations={'wh-verb': 'obj'}.")
    if not given:
        return {}
    stated = dict.fromkeys(pairs, given) if isinstance(given, str) else given
    expected = {
        "-".join(key[:2]).lower() if isinstance(key, tuple) else str(key): str(relation)
        for key, relation in stated.items()
    }
    for name in expected:
        if name not in pairs:
            raise TreeprobeError(f"'relations': there is no pair '{name}'. {suggest(name, pairs)}")
        if pairs[name].expected != 1:
            raise TreeprobeError(f"'relations': {name} is not one edge, and so has no label.")
    if not probe:
        raise TreeprobeError(
            "'relations' needs a label probe, and none ships for this model and layer. Train one "
            "with Prober.train(..., tasks=['distance', 'labels']), or give a file as label_probe=."
        )
    require_relations(expected, probe.provenance["relations"])
    return expected


def _pair(entry: object) -> Pair:
    match entry:
        case (str(first), str(second)) if first.lower() != second.lower():
            return Pair(first.lower(), second.lower())
        case (first, second, int() | np.integer() as expected) if expected > 0:
            return _pair((first, second))._replace(expected=int(expected))
    raise TreeprobeError(
        f"{entry!r} is no pair. Give two different marks, and if more than one edge should part "
        "them, how many: ('wh', 'verb') or ('wh', 'verb', 2)."
    )
