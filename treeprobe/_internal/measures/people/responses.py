"""Reads a file of people's responses. Of its columns, only those that are analysed come out."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from treeprobe._internal.design.columns import CONDITION, REGION, WHOLE_SENTENCE, column_name
from treeprobe._internal.design.expressions import columns_of, parse_filter
from treeprobe._internal.design.factors import JOIN
from treeprobe._internal.design.suites import ITEM
from treeprobe._internal.errors import TreeprobeError, suggest
from treeprobe._internal.inputs.sheets import spelled_rows
from treeprobe._internal.measures.people import PARTICIPANT, RESPONSE
from treeprobe._internal.measures.people.ids import respelled
from treeprobe._internal.measures.people.keys import EVERY_ROW, Reading
from treeprobe._internal.mixed.column_values import is_text
from treeprobe._internal.mixed.table_files import Cells, OptionNames
from treeprobe._internal.running.warnings import counted, joined, listed

KEYS = OptionNames("'keep'", "'missing: [{}]' under 'people' in study.yaml")
USUAL_CODES = [sign * code for sign in (-1, 1) for code in (9, 99, 999, 9999)]


class Responses:
    """`rows` has the item, condition, region, response and any participant of each row that is
    kept. In a table of effects, an effect's name stands for the condition."""

    def __init__(self, path: Path, keys: Reading, factors: Sequence[str]) -> None:
        self._path, self._keys = path, keys
        named = [keys.response, keys.item, *keys.participant, *keys.condition, keys.region]
        self._cells = cells = Cells(
            path, list(filter(None, [*named, *keys.effects])), keys.decimal, keys.keep, keys.sheet,
            keys.missing, KEYS,
        )  # fmt: skip
        self.notes, self.warnings = list(cells.notes), list[str]()
        self.rows = pd.DataFrame(
            {
                ITEM: cells.labels(keys.item),
                CONDITION: self._conditions(factors),
                REGION: self._regions(),
                RESPONSE: self._choices() if keys.success else self._numbers(),
            }
        )
        usual = [PARTICIPANT] * (cells.has(PARTICIPANT) and not keys.effects)
        if participant := keys.participant or usual:
            # Numbered as they come, so that no id is in any result.
            self.rows[PARTICIPANT] = self._joined(participant).factorize()[0] + 1
            self._leave_out(self.rows[PARTICIPANT] == 0, "no participant")
        self._hide_ids_in_filters()
        self._leave_out(self.rows[RESPONSE].isna(), "no response")
        self._note_range()
        for step in sorted(set(keys.transform)):
            self._log() if step == "log" else self._standardise()
        for name in (ITEM, CONDITION, REGION):
            self._leave_out(self.rows[name].isna(), f"no {name}")

    def _joined(self, names: Sequence[str]) -> "pd.Series[str]":
        first, *others = map(self._cells.labels, names)
        return first.str.cat(others, sep=JOIN) if others else first

    def _conditions(self, factors: Sequence[str]) -> "pd.Series[str] | str":
        keys, has = self._keys, self._cells.has
        if keys.effects:
            return self._joined(list(keys.effects)) if EVERY_ROW not in keys.effects else EVERY_ROW
        usual = [CONDITION] if has(CONDITION) else list(factors) * all(map(has, factors))
        if not (names := keys.condition or usual):
            raise TreeprobeError(
                f"{self._path}: no column is headed '{CONDITION}'. Under 'people' in study.yaml, "
                "name the column that has each row's condition, as in 'condition: label'."
            )
        return self._renamed(self._joined(names), keys.conditions, "condition")

    def _regions(self) -> "pd.Series[str] | str":
        keys = self._keys
        if not (name := keys.region or REGION * self._cells.has(REGION)):
            if keys.regions:
                raise TreeprobeError(
                    f"{self._path}: no column is headed '{REGION}', for the 'regions'. Under "
                    "'people' in study.yaml, name the one that has them as 'region'."
                )
            return WHOLE_SENTENCE
        regions = self._renamed(self._cells.labels(name), keys.regions, "region")
        return regions.map({each: column_name(each) for each in regions.dropna().unique()})

    def _renamed(
        self, labels: "pd.Series[str]", names: dict[str, str], what: str
    ) -> "pd.Series[str]":
        present = labels.dropna().unique().tolist()
        spellings, _ = respelled(present, names, what, self._path)
        renamed = {old: names.get(spellings.get(old, old), old) for old in present}
        for name in (n for n in names if n not in present and n not in spellings.values()):
            raise TreeprobeError(
                f"{self._path}: no row has the {what} '{name}', which study.yaml lists under "
                f"'{what}s'. {suggest(name, present)}"
            )
        return labels.map(renamed)

    def _numbers(self) -> "pd.Series[float]":
        name = self._keys.response
        values = self._cells.checked([name], [name], [name])[name]
        if is_text(values):
            words = listed([repr(each) for each in values.dropna().unique()[:3]])
            raise TreeprobeError(
                f"{self._path}: the column {name} has words, such as {words}. If they are choices, "
                "name the one that counts as 1 under 'people' in study.yaml, as in 'success: yes'. "
                "If only some rows have numbers, choose those with 'keep'."
            )
        return values.astype(float)

    def _choices(self) -> "pd.Series[float]":
        labels, success = self._cells.labels(self._keys.response), self._keys.success
        answers = labels.dropna().unique().tolist()
        spellings, _ = respelled(answers, [success], "choice", self._path)
        if success not in answers and not spellings:
            raise TreeprobeError(
                f"{self._path}: nobody's {self._keys.response} is '{success}', which study.yaml "
                f"gives as 'success'. {suggest(success, answers)}"
            )
        is_success = labels.isin([success, *spellings])
        if len(others := labels[~is_success].dropna().unique().tolist()) > 1:
            self.warnings.append(
                f"{self._path}: every answer other than '{success}' counts as 0: {listed(others)}. "
                "If some of them mean no answer, list those as 'missing'."
            )
        return is_success.astype(float).mask(labels.isna())

    def _note_range(self) -> None:
        """A code for a missing value shows at one end."""
        if self._keys.success or self._keys.effects or self.rows.empty:
            return
        values = self.rows[RESPONSE]
        self.notes.append(f"The responses run from {values.min():g} to {values.max():g}.")
        if len(rows := self.rows.index[values.isin(USUAL_CODES) & _is_far_out(values)]):
            self.warnings.append(
                f"{self._path}, {spelled_rows(rows.tolist())}: the response {values[rows[0]]:g} "
                "is far from all the others, and counts as a real one. If it stands for a missing "
                f"value, add {KEYS.missing.format(f'{values[rows[0]]:g}')}."
            )

    def _log(self) -> None:
        if len(rows := self.rows.index[self.rows[RESPONSE] <= 0]):
            raise TreeprobeError(
                f"{self._path}, {spelled_rows(rows.tolist())}: a response of 0 or less has no log. "
                f"Leave such rows out under 'people', as in 'keep: {self._keys.response} > 0'."
            )
        self.rows[RESPONSE] = np.log(self.rows[RESPONSE])

    def _standardise(self) -> None:
        """Over all of a participant's rows, as is usual, and so over any fillers too."""
        if PARTICIPANT not in self.rows:
            raise TreeprobeError(
                f"{self._path}: 'transform: z' works within each participant. Under 'people' in "
                "study.yaml, name their column as 'participant'."
            )
        own = self.rows[RESPONSE].groupby(self.rows[PARTICIPANT])
        is_flat = own.transform("nunique") == 1
        self.rows[RESPONSE] = (self.rows[RESPONSE] - own.transform("mean")) / own.transform("std")
        self._leave_out(is_flat, "a participant who always gave the same response")

    def _leave_out(self, is_lacking: "pd.Series[bool]", cause: str) -> None:
        if len(rows := self.rows.index[is_lacking]):
            which = f"{counted(len(rows), 'row')} ({spelled_rows(rows.tolist())})"
            self.notes.append(f"Left out, with {cause}: {which}.")
            self.rows = self.rows[~is_lacking].copy()

    def _hide_ids_in_filters(self) -> None:
        """Only a filter on the response is shown. Any other may name people, in any column."""
        for text in self._keys.keep:
            names = list(map(column_name, columns_of(parse_filter(text))))
            if set(names) != {self._keys.response}:
                hidden = f"A filter on {joined(names)}"
                self.notes = [n.replace(f"The filter '{text}'", hidden) for n in self.notes]


def _is_far_out(values: "pd.Series[float]") -> "pd.Series[bool]":
    """Farther from the ordinary values than those are from each other, or the only negative."""
    ordinary = values[~values.isin(USUAL_CODES)]
    low, high = ordinary.min(), ordinary.max()
    return ~values.between(2 * low - high, 2 * high - low) | ((values < 0) & (low >= 0))
