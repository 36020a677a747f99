"""The columns that every measure's table starts from: its sentences and their covariates."""

from collections.abc import Mapping, Sequence

import pandas as pd

from treeprobe._internal.design.columns import BUILT_IN, CONDITION, SENTENCE, SENTENCE_ID
from treeprobe._internal.design.plans import OwnColumns
from treeprobe._internal.inputs.numbers import MISSING_TEXT
from treeprobe._internal.language.sentences import Sentence
from treeprobe._internal.mixed.table_files import typed_column


def with_own_columns(frame: pd.DataFrame, own: OwnColumns) -> pd.DataFrame:
    """Adds the conditions' predictors, and turns the covariates that are numbers into numbers."""
    for name in dict.fromkeys(name for values in own.predictors.values() for name in values):
        by_condition = {condition: values.get(name) for condition, values in own.predictors.items()}
        frame[name] = frame[CONDITION].map(by_condition).astype(str)
    for name in frame.columns.difference(BUILT_IN):
        tabled = [condition for condition, names in own.may_be_missing.items() if name in names]
        is_missing = frame[CONDITION].isin(tabled) & frame[name].isin(MISSING_TEXT)
        frame[name] = typed_column(frame[name].mask(is_missing), name in own.numbers)
    return frame


def sentence_rows(conditions: Mapping[str, Sequence[Sentence]], own: OwnColumns) -> pd.DataFrame:
    """One for each sentence, in order: its condition, number, text, and the study's own columns."""
    rows = pd.DataFrame(
        [
            (name, number, each.text)
            for name, sentences in conditions.items()
            for number, each in enumerate(sentences, start=1)
        ],
        columns=[CONDITION, SENTENCE_ID, SENTENCE],
    )
    covariates = [each.covariates for sentences in conditions.values() for each in sentences]
    return with_own_columns(rows.join(pd.DataFrame(covariates, dtype=str)), own)
