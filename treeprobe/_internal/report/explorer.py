"""The items that a reader can browse in a report, packed as columns for the page's script.

Each column has an entry for every sentence. A measure adds its own, in `MeasureReport.explored`.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from treeprobe._internal.design.columns import CONDITION, SENTENCE, SENTENCE_ID, SENTENCE_KEYS
from treeprobe._internal.design.plans import StudyOutline
from treeprobe._internal.mixed.column_values import as_labels
from treeprobe._internal.report.answers import Answers
from treeprobe._internal.report.explorer_columns import CONTEXT, PARTS, SPANS, coded, rounded
from treeprobe._internal.report.item_points import GRID, ItemPoint, sentence_key
from treeprobe._internal.report.measure_report import MeasureReport
from treeprobe._internal.report.statements import Statement
from treeprobe._internal.report.style import COLOURS
from treeprobe._internal.report.wording import capitalised

MOST_SENTENCES = 20_000
MOST_BYTES = 7_000_000  # which leaves the figures room in a page of 10 MB

Points = Mapping[str, tuple[str, Sequence[ItemPoint]]]  # by figure, with its measure


@dataclass
class Explorer:
    data: str  # JSON that is safe inside <script>
    shown: int  # sentences, or the rows of a table that has none
    total: int
    noun: str


def explorer_of(
    sentences: pd.DataFrame,
    study: StudyOutline,
    parts: Sequence[MeasureReport],
    answers: Answers,
    points: Points,
) -> Explorer:
    units: dict[str, str] = {}
    for part in parts:
        sentences, units = part.with_units(sentences), part.units | units
    units = {
        name: plural
        for name, plural in units.items()
        if name in sentences and sentences[name].nunique() > 1
    }
    shown = min(len(sentences), MOST_SENTENCES)
    while True:
        packer = _Packer(_sample(sentences, list(units), shown), units, study, parts)
        text = json.dumps(packer.packed(answers, points), ensure_ascii=False, separators=(",", ":"))
        if (size := len(text.encode())) <= MOST_BYTES or shown == 1:
            noun = "sentences" if SENTENCE in sentences else "rows"
            return Explorer(text.replace("<", r"\u003c"), shown, len(sentences), noun)
        shown = max(1, int(0.95 * shown * MOST_BYTES / size))


def _sample(sentences: pd.DataFrame, units: Sequence[str], size: int) -> pd.DataFrame:
    """Seeded. An item gets one sentence in each of its conditions, before any gets a second."""
    if size == len(sentences):
        return sentences.reset_index(drop=True)
    drawn = sentences.reset_index(drop=True).sample(frac=1, random_state=0)
    unit = max(units, key=lambda name: drawn[name].nunique(), default=None)
    items = drawn[unit].factorize()[0] if unit else np.zeros(len(drawn))
    turns = drawn.groupby([drawn[CONDITION], items], observed=True).cumcount()
    return drawn.iloc[np.lexsort([items, turns])[:size]].sort_index().reset_index(drop=True)


class _Packer:
    def __init__(
        self,
        sentences: pd.DataFrame,
        units: Mapping[str, str],
        study: StudyOutline,
        parts: Sequence[MeasureReport],
    ) -> None:
        self._sentences, self._study, self._parts = sentences, study, parts
        self._units = {
            name: {"name": name, "plural": plural, **coded(sentences[name])}
            for name, plural in units.items()
        }
        self._places = {name: self._places_of_levels(name) for name in units}

    def _places_of_levels(self, unit: str) -> dict[str, int]:
        """Under each spelling that a measure's table has for them, as 07 may be 7 there."""
        levels, codes = self._units[unit]["levels"], self._units[unit]["codes"]
        places = {level: at for at, level in enumerate(levels)}
        known = self._sentences[SENTENCE_KEYS].assign(**{"its place": codes})
        for rows in (part.explored_rows for part in self._parts):
            if {*SENTENCE_KEYS, unit} <= set(rows):
                own = rows[[*SENTENCE_KEYS, unit]].drop_duplicates(SENTENCE_KEYS).merge(known)
                own = own[own["its place"] >= 0].drop_duplicates(unit)
                places = dict(zip(as_labels(own[unit]), own["its place"], strict=True)) | places
        return {level: int(at) for level, at in places.items()}

    def packed(self, answers: Answers, points: Points) -> dict[str, Any]:
        rows, chosen = self._sentences, self._study.figures
        conditions = chosen.in_order(self._study.conditions)
        text = next((name for name in (PARTS, SENTENCE) if name in rows), None)
        claims = [self._claim(each) for each in answers.statements]
        return {
            "colours": COLOURS,
            "condition": coded(rows[CONDITION], conditions),
            "labels": list(map(chosen.label, conditions)),
            "text": coded(rows[text]) if text else None,
            "hasWords": PARTS in rows,
            "context": coded(rows[CONTEXT]) if CONTEXT in rows else None,
            "spans": coded(rows[SPANS]) if SPANS in rows else None,
            "units": list(self._units.values()),
            "measures": [self._measure(part) for part in self._parts],
            "claims": [*claims, *self._sites_without_claims()],
            "grid": GRID,
            "points": {
                name: own for name in points if (own := self._points(*points[name], answers))
            },
        }

    def _measure(self, part: MeasureReport) -> dict[str, Any]:
        return {
            "name": part.name,
            "label": capitalised(part.explored_label),
            "source": part.measure.source,
            "digits": part.measure.digits,
            **part.explored(self._sentences),
        }

    def _claim(self, statement: Statement) -> dict[str, Any]:
        wording, site, row = statement.wording, statement.site, statement.row
        effects: dict[str, dict[str, list[float | None]]] = {}
        for found in wording.fits.effects_of(site.site, row):
            for unit in found.by_unit.keys() & self._units:
                values = np.full(len(self._units[unit]["levels"]), np.nan)
                for level, effect in found.by_unit[unit].items():
                    if level in self._places[unit]:
                        values[self._places[unit][level]] = effect
                effects.setdefault(found.source, {})[unit] = rounded(values)
        return {
            "title": statement.title,
            "measure": statement.measure,
            "site": site.site,
            "sign": row.sign,
            "effect": wording.effect(site, row),
            "regions": wording.regions(site, row),
            "effects": {source: dict(sorted(own.items())) for source, own in effects.items()},
        }

    def _sites_without_claims(self) -> Iterator[dict[str, Any]]:
        for part in self._parts:
            for each in (each for each in part.sections if not each.claims):
                title = capitalised(each.label) + f": {each.site}" * bool(each.site)
                yield {
                    "title": title, "measure": part.name, "site": each.site, "sign": 0,
                    "effect": "", "regions": {}, "effects": {},
                }  # fmt: skip

    def _points(
        self, measure: str, points: Sequence[ItemPoint], answers: Answers
    ) -> dict[str, list[int]]:
        """By unit, four numbers for each point: its level's place, its coordinates, and its claim.

        A point that is no item here, such as a participant, is left out.
        """

        @cache
        def claim_for(site: str, conditions: frozenset[str]) -> int:
            def fit(own: Statement) -> tuple[bool, bool, bool, bool]:
                names = own.row.all_weights.keys()
                return (
                    own.measure == measure,
                    own.site.site == site,
                    names == conditions,
                    names >= conditions,
                )

            return max(answers.statements, key=fit).number if answers.statements else 1

        if SENTENCE_ID not in self._places and any(each.unit == SENTENCE_ID for each in points):
            keys = map(sentence_key, *(self._sentences[name] for name in SENTENCE_KEYS))
            self._places[SENTENCE_ID] = {key: at for at, key in enumerate(keys)}
        packed: dict[str, list[int]] = {}
        for unit, level, x, y, site, conditions in points:
            if (place := self._places.get(unit, {}).get(level)) is not None:
                numbers = place, x, y, claim_for(site, conditions)
                packed.setdefault(unit * (unit != SENTENCE_ID), []).extend(numbers)
        return packed
