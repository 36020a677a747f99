"""The caller's other columns: kept out of the way of a measure, and put back beside it."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import permutations
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from treeprobe._internal.api.stimuli import Texts, column_called
from treeprobe._internal.design import columns
from treeprobe._internal.design.columns import CONDITION, SENTENCE, SENTENCE_ID, TREE_COLUMNS
from treeprobe._internal.design.materials import TargetKeys
from treeprobe._internal.errors import TreeprobeError, raise_if_any
from treeprobe._internal.inputs.targets import place_targets, unknown_columns
from treeprobe._internal.language.sentences import Sentence
from treeprobe._internal.running.warnings import warn
from treeprobe._internal.settings import validate


def as_table(stimuli: Texts) -> Texts:
    """With any index of conditions as a column."""
    stimuli = pd.DataFrame(stimuli) if isinstance(stimuli, Mapping) else stimuli
    if isinstance(stimuli, pd.DataFrame) and CONDITION in stimuli.index.names:
        return stimuli.reset_index(CONDITION, drop=CONDITION in stimuli)
    return stimuli


def own_columns(stimuli: Texts, filled_in: Collection[str] = ()) -> pd.DataFrame | None:
    """The caller's index and columns, but for the sentences. None may be among those `filled_in`,
    or by default among those of a distance table."""
    if isinstance(stimuli, pd.Series):
        return pd.DataFrame(index=stimuli.index)
    if not isinstance(stimuli, pd.DataFrame):
        return None
    headings = {column_called(name, stimuli): name for name in (SENTENCE, CONDITION)}
    own = stimuli.rename(columns=headings).drop(columns=SENTENCE, errors="ignore")
    names = {columns.column_name(str(heading)) for heading in own} - {CONDITION, *TREE_COLUMNS}
    taken = filled_in and [*filled_in, SENTENCE_ID]
    raise_if_any(columns.reserved_names(sorted(names), taken))
    return own


def find_targets(
    sentences: Sequence[Sentence], targets: Mapping[str, Any], own: pd.DataFrame | None
) -> None:
    keys = {n.lower(): validate(TargetKeys, each, f"targets['{n}']") for n, each in targets.items()}
    if not keys:
        return
    table = pd.DataFrame(index=range(len(sentences))) if own is None else own
    table = table.rename(columns=lambda heading: columns.column_name(str(heading)))
    raise_if_any([fault.removeprefix("key ") for fault in unknown_columns(keys, table.columns)])
    problems = []
    for sentence, (_, row) in zip(sentences, table.astype(object).iterrows(), strict=True):
        sentence.covariates = {name: str(cell) for name, cell in row.dropna().items()}
        try:
            place_targets(sentence, keys, sentence.covariates.get(CONDITION, ""))
        except ValueError as error:
            problems.append(f"{sentence.place}: {error}")
        sentence.covariates = {}
    raise_if_any(problems)


def keep_regions_apart(sentences: Sequence[Sentence], targets: Iterable[str]) -> None:
    """A table of words gives each word one region, and a part of a region must not pass for it."""
    given, displaced = [name.lower() for name in targets], dict[str, str]()
    for sentence in sentences if given else ():
        spans = {n: sentence.span_of(n) or (0, 0) for n in [*sentence.regions, *sentence.targets]}
        for name, other in permutations(spans, 2):
            (start, stop), (its_start, its_stop) = spans[name], spans[other]
            if name in given and max(start, its_start) < min(stop, its_stop):
                if other in given:
                    raise TreeprobeError(
                        f"{sentence.place}: the targets '{name}' and '{other}' share a word, and "
                        "the table gives each word one region. Call this once for each of them."
                    )
                displaced.setdefault(other, name)
    for mark, target in displaced.items():
        warn(
            f"The table has no region '{mark}', as it shares a word with the target '{target}'. "
            f"To get '{mark}', call this again without that target."
        )
        for sentence in sentences:
            sentence.regions.pop(mark, None)
            sentence.targets.pop(mark, None)


def with_own(
    measured: pa.Table, own: pd.DataFrame | None, rows: NDArray[np.integer]
) -> pd.DataFrame:
    """`rows` has, for each that was measured, the position of its sentence."""
    numbers = rows
    if own is not None and CONDITION in own:  # as in a study, each condition counts its own
        numbers = own.groupby(own[CONDITION].to_numpy(), dropna=False).cumcount().to_numpy()[rows]
    at = measured.column_names.index(SENTENCE_ID)
    table = measured.set_column(at, SENTENCE_ID, pa.array(numbers + 1)).to_pandas(use_threads=False)
    if own is None:
        return table
    own = own.iloc[rows]
    table.index = own.index
    if CONDITION in own and CONDITION in table:
        table[CONDITION] = own.pop(CONDITION).array
    return pd.concat([table, own], axis=1)
