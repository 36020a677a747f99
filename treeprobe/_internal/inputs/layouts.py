"""Reads a table by its layout, and says what that leaves out."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from treeprobe._internal.design.columns import BUILT_IN, CONDITION, TREE_COLUMNS
from treeprobe._internal.design.factors import cell_name
from treeprobe._internal.design.materials import Layout
from treeprobe._internal.design.suites import ITEM
from treeprobe._internal.errors import TreeprobeError, suggest
from treeprobe._internal.inputs.passages import Passage, as_prose, region_names
from treeprobe._internal.inputs.sheets import Sheet, spelled_rows
from treeprobe._internal.language.words import clean_text, look_of
from treeprobe._internal.running.warnings import counted

FULL_STOP = re.compile(r"""([.?!。？！؟।…])[\s"'»«”)\]」』]*$""")

_LEFT_EMPTY = re.compile("[-_∅]+|N/?A|n/a")
_SUBITEM = re.compile(r"(?<=\d)([-_. ]\d+|\D+)$")
_ROUND_LABEL = "()-_. "


def laid_out(sheet: Sheet, layout: Layout, path: object) -> Sheet:
    """Filled down, without the rows to leave out, and with a note that counts those."""
    filled = {name: _filled_down(sheet.columns[name]) for name in layout.fill_down}
    sheet = replace(sheet, columns=sheet.columns | filled)
    notes, unwanted = list(sheet.notes), set[int]()
    for name, values in layout.leave_out.items():
        cells = dict(zip(sheet.row_numbers, map(look_of, sheet.columns[name]), strict=True))
        for value in map(clean_text, values):
            which = f"'{name}' is {repr(value) if value else 'empty'}"
            if not (numbers := [n for n, cell in cells.items() if cell == look_of(value)]):
                raise TreeprobeError(
                    f"{path}: there is no row to leave out where {which}. "
                    + suggest(value, filter(None, sheet.columns[name]))
                )
            notes.append(
                f"The layout leaves out {counted(len(numbers), 'row')} where {which} "
                f"({spelled_rows(numbers)})."
            )
            unwanted.update(numbers)
    return replace(sheet.without(unwanted), notes=notes)


def _filled_down(cells: list[str]) -> list[str]:
    above = ""
    return [above := cell or above for cell in cells]


def _other_columns(sheet: Sheet, layout: Layout, kept: Collection[str]) -> dict[str, list[str]]:
    """The covariates, by the names that they go by. Those `kept` may be text too."""
    renamed = {name: f"my_{name}" for name in BUILT_IN + TREE_COLUMNS}
    renamed |= {ITEM: f"my_{ITEM}", layout.item: ITEM} if layout.item else {}
    others = {
        renamed.get(name, name): own
        for name, own in sheet.columns.items()
        if name not in layout.text_columns or name in kept
    }
    return others | ({ITEM: items_of(others[ITEM])} if layout.subitems else {})


def items_of(subitems: Sequence[str]) -> list[str]:
    """Item 1 for 1a, 1-b and 1.3."""
    return [_SUBITEM.sub("", label.strip(_ROUND_LABEL)) for label in subitems]


def letters_of(subitems: Sequence[str]) -> list[str]:
    """The other part of each label: a, b and 3."""
    found = (_SUBITEM.search(label.strip(_ROUND_LABEL)) for label in subitems)
    return [each[0].strip(_ROUND_LABEL) if each else "" for each in found]


def passages_in(
    sheet: Sheet, layout: Layout, conditions: Sequence[str], factors: Collection[str]
) -> Iterator[list[Passage]]:
    """Each row's sentences. `conditions` has the rows' own, if they have any."""
    others = _other_columns(sheet, layout, factors)
    # Crossed with the rows' conditions, the columns are a factor, and so need a name.
    factor = "sentence_column" if "version" in others else "version"
    for index, number in enumerate(sheet.row_numbers):
        covariates = {name: values[index] for name, values in others.items() if values[index]}
        if layout.conditions and ITEM not in others:
            covariates[ITEM] = str(index + 1)
        of_row, passages = conditions[index] if conditions else "", []
        for version, columns in (layout.conditions or {"": layout.text_columns}).items():
            cells = [sheet.columns[name][index] if name else "" for name in columns]
            cells = ["" if _LEFT_EMPTY.fullmatch(cell) else cell for cell in cells]
            names = region_names(layout.regions or columns) if columns[1:] else [""]
            condition = cell_name(filter(None, [of_row, version]))
            place = f"row {number}" + f", condition {condition}" * bool(version)
            own = covariates | {factor: version} if of_row and version else covariates
            passages.append(Passage(condition, place, own, as_prose(names, cells)))
        yield passages


def holds_sentences(cells: Sequence[str]) -> bool:
    """Whether most cells start as a sentence may, and have its full stop or several words."""
    return 2 * sum(map(_is_like_sentence, cells)) > len(cells)


def _is_like_sentence(cell: str) -> bool:
    has_letters = sum(map(str.isalpha, cell)) > 3
    return has_letters and (
        cell.count(" ") > 3 or bool(FULL_STOP.search(cell) and not cell.islower())
    )


def _holds_text(cells: Sequence[str]) -> bool:
    """Sentences, or their last words."""
    ends = sum(bool(FULL_STOP.search(cell)) and sum(map(str.isalpha, cell)) > 1 for cell in cells)
    return holds_sentences(cells) or 2 * ends > len(cells)


def text_columns(sheet: Sheet, layout: Layout) -> list[str]:
    """Those that hold sentences, besides the layout's own."""
    return [name for name, own in _other_columns(sheet, layout, ()).items() if _holds_text(own)]


def layout_warnings(sheet: Sheet, layout: Layout, conditions: Sequence[str]) -> list[str]:
    """Where the study has less than the table offers, which the user may not have meant."""
    warnings = []
    others = _other_columns(sheet, layout, ())
    if (
        layout.conditions
        and not layout.condition
        and len(set(sheet.columns.get(CONDITION, ()))) > 1
    ):
        warnings.append(
            "The column 'condition' does not split the conditions, so its rows are pooled. To "
            "cross it with the columns of sentences, add 'condition: condition' under 'layout'."
        )
    if ITEM in others and len(set(conditions)) > 1 and not layout.conditions:
        cells = {cell for cell in zip(others[ITEM], conditions, strict=True) if cell[0]}
        if cells and len(cells) == len(dict(cells)):
            warnings.append(
                "No item has sentences in two conditions, so the sentences are not paired. If they "
                "should be, give the versions of a sentence the same item. If 1a and 1b mean one "
                "item, add 'subitems: true' under 'layout' in study.yaml. If an empty cell means "
                "the item above it, name that column as 'fill_down' there."
            )
    return warnings
