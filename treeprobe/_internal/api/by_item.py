"""An `Analysis` item by item: its effects, its accuracy, and its comparison with another."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pandas as pd

from treeprobe._internal.design.columns import CONDITION, PAIR, SENTENCE, SENTENCE_ID, column_name
from treeprobe._internal.design.contrasts import Contrast
from treeprobe._internal.design.formula import parse_formula
from treeprobe._internal.design.suites import ITEM
from treeprobe._internal.errors import TreeprobeError, suggest
from treeprobe._internal.findings.differences import LabelledResult
from treeprobe._internal.findings.fits import MeasureFits
from treeprobe._internal.inference.item_effects import as_claimed, wilson_interval
from treeprobe._internal.inference.measure_analysis import MeasureAnalysis
from treeprobe._internal.inference.responses import is_computed
from treeprobe._internal.inference.units import levels_of
from treeprobe._internal.measures.people import PARTICIPANT, results
from treeprobe._internal.measures.people.comparing import Side, comparisons
from treeprobe._internal.measures.people.ids import respelled
from treeprobe._internal.measures.people.tables import comparison_rows, effect_rows
from treeprobe._internal.mixed.column_values import as_labels
from treeprobe._internal.records import replace
from treeprobe._internal.report.wording import claim_text
from treeprobe._internal.running.warnings import counted, listed, warn

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Comparison:
    """A model beside people, from `Analysis.compare`. A notebook shows its table and its figure.

    Attributes:
        table: A row for each contrast and region, with both effects and verdicts. `r` is the
            correlation of the items' effects, and `lower` and `upper` are its 95% interval. With
            trials, `reliability` is people's, and `ceiling` the `r` of a perfect model.
        item_effects: Each item's effect in the `model` and in `people`.
        notes: Any warnings, such as of items that only one side has.

    Example:
        >>> import pandas as pd
        >>> table = pd.DataFrame({
        ...     "condition": ["long", "short"] * 4,
        ...     "item": [1, 1, 2, 2, 3, 3, 4, 4],
        ...     "bits": [6, 3, 5, 3, 7, 3, 6, 5],
        ... })
        >>> model = treeprobe.judge(table, "long > short", "item", "bits")
        >>> list(model.compare(model).figures())
        ['model-and-people']
    """

    def __init__(self, _found: list[results.Comparison], _label: str, _notes: list[str]) -> None:
        self._found, self._label, self.notes = _found, _label, _notes
        numbers = ["model_effect", "people_effect", "r", "lower", "upper", "rank_r", "reliability"]
        types = dict.fromkeys([*numbers, "ceiling"], float)
        self.table = pd.DataFrame(comparison_rows(_found)).astype(types)
        self.item_effects = pd.DataFrame(effect_rows(_found))

    def figures(self) -> dict[str, "Figure"]:
        """Matplotlib figures by name, with a panel for each row of the table."""
        from treeprobe._internal.measures.people.report.figure import comparison_figures
        from treeprobe._internal.report.style import figure_style

        with figure_style():
            return comparison_figures(self._found, self._label)

    def _shown(self) -> pd.DataFrame:
        table = self.table.drop(columns=["measure", "rank_r"]).dropna(axis=1, how="all")
        return table.drop(columns=[name for name in table if table[name].eq("").all()])

    def __repr__(self) -> str:
        return "\n\n".join([self._shown().to_string(index=False, float_format="%.2f"), *self.notes])

    def _repr_html_(self) -> str:
        from treeprobe._internal.report import page, rendering, style

        with style.figure_style():
            images = list(map(page.address_of, self.figures().values()))
        table = self._shown().to_html(index=False, float_format="%.2f")  # it escapes the text
        return rendering.render(
            "notebook_comparison.html", table=table, notes=self.notes, images=images
        )


def side_of(analysis: MeasureAnalysis, fits: MeasureFits, given: str | None) -> Side:
    table, plan = analysis.table, analysis.plan
    units = [unit.name for each in fits.main if each.derived for unit in each.derived.units]
    units = [name for name in dict.fromkeys([*plan.units, *units]) if name in table]
    item = (
        column_name(given) if given else units[0] if ITEM not in table and len(units) == 1 else ITEM
    )
    if item not in table:
        raise TreeprobeError(
            f"The table has no column '{item}'. Say which one has the items, as in item='frame'. "
            + suggest(item, units or table.columns)
        )
    # People are whoever meets an item's sentence several times over.
    cells = levels_of(table, [CONDITION, item])
    crossed = [
        name
        for name in units
        if name not in (SENTENCE, SENTENCE_ID) and levels_of(table, [CONDITION, item, name]) > cells
    ]
    if is_computed(parse_formula(plan.formula), plan.computed):
        crossed = []
    largest = max(
        crossed, key=lambda name: (name == PARTICIPANT, table[name].nunique()), default=""
    )
    return Side(analysis, fits, fits.main[0].label, item, largest)


def _effects(side: Side) -> Iterator[tuple[LabelledResult, pd.Series]]:
    """By the items' own ids."""
    own = side.analysis.table[side.item].dropna().drop_duplicates()
    ids = dict(zip(as_labels(own), own.tolist(), strict=True))
    for row in side.claims:
        claim = Contrast(row.condition, row.baseline, row.sign, row.site, row.all_weights)
        yield row, side.analysis.item_effects(claim, side.item).rename(ids)


def effects_table(side: Side) -> pd.DataFrame:
    rows = [
        (claim_text(claim), claim.site, item, effect)
        for claim, effects in _effects(side)
        for item, effect in effects.items()
    ]
    return pd.DataFrame(rows, columns=["claim", PAIR, side.item, "effect"])


def accuracy_table(side: Side) -> pd.DataFrame:
    rows = []
    for claim, effects in _effects(side):
        if effects.empty:
            raise TreeprobeError(
                f"No {side.item} has all the conditions of {claim_text(claim)}, so the table has "
                "no minimal pairs for it."
            )
        is_right = as_claimed(effects, claim.sign)
        right, total = int(is_right.sum()), len(is_right)
        text = claim_text(replace(claim, sign=claim.sign or 1))
        failing = is_right.index[~is_right].tolist()
        rows.append(
            (text, claim.site, total, right, right / total, *wilson_interval(right, total), failing)
        )
    names = ["claim", PAIR, "items", "right", "accuracy", "lower", "upper", "failing"]
    return pd.DataFrame(rows, columns=names)


def compared(model: Side, people: Side) -> Comparison:
    if not (found := list(comparisons(model, people))):
        own, theirs = (
            listed([f"{claim_text(c)}{f' at {c.site}' * bool(c.site)}" for c in side.claims])
            for side in (model, people)
        )
        raise TreeprobeError(
            f"The two analyses have no contrast in common. One has {own}. The other has {theirs}. "
            "Give the conditions the same names in both tables."
        )
    ids = [
        list(dict.fromkeys(as_labels(s.analysis.table[s.item].dropna()))) for s in (model, people)
    ]
    spelled, notes = respelled(ids[1], ids[0], "item", "The second table")
    ids[1] = [spelled.get(each, each) for each in ids[1]]
    for name, own_ids, others in (("first", ids[0], set(ids[1])), ("second", ids[1], set(ids[0]))):
        if alone := [each for each in own_ids if each not in others]:
            notes.append(
                f"Not compared, as only the {name} table has them: {counted(len(alone), 'item')} "
                f"({listed(alone)})."
            )
    for note in (notes := [*notes, *_cautions(found)]):
        warn(note)
    return Comparison(found, people.label, notes)


def _cautions(found: list[results.Comparison]) -> Iterator[str]:
    if any(each.outcome == "disagree" and not each.first.sign * each.second.sign for each in found):
        yield (
            "A claim has no direction, so 'disagree' only says that the two effects have opposite "
            "signs. If you expect that, as with ratings, give both claims a direction."
        )
    if any(each.reliability is not None and each.reliability <= 0 for each in found):
        yield (
            "People do not agree with each other on which items have the larger effects, so r says "
            "nothing about the model. More participants for each item would help."
        )
