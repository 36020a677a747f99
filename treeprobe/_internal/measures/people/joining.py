"""Joins people's responses to the stimuli, and accounts for whatever does not match."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import pandas as pd

from treeprobe._internal.design.columns import CONDITION, REGION
from treeprobe._internal.design.suites import ITEM
from treeprobe._internal.errors import TreeprobeError, suggest
from treeprobe._internal.inputs.sheets import spelled_rows
from treeprobe._internal.language.sentences import Sentence
from treeprobe._internal.measures.people import PARTICIPANT, RESPONSE, SOURCE
from treeprobe._internal.measures.people.ids import respelled
from treeprobe._internal.measures.people.keys import CollectPeopleSettings
from treeprobe._internal.measures.people.published_effects import as_conditions
from treeprobe._internal.measures.people.responses import Responses
from treeprobe._internal.measures.people.results import PeopleOrigin
from treeprobe._internal.running.warnings import counted, listed

CELL = [ITEM, CONDITION]
MOST_ITEMS = 10  # that a message names


def join_people(
    path: Path, conditions: Mapping[str, Sequence[Sentence]], settings: CollectPeopleSettings
) -> tuple[pd.DataFrame, PeopleOrigin]:
    """A row for each response to one of the stimuli."""
    stimuli = _stimuli(path, conditions, settings)
    read = Responses(path, settings.reading, settings.factors)
    origin = PeopleOrigin(
        notes=read.notes, warnings=read.warnings, effects=[*settings.effects.values()]
    )
    rows = read.rows
    named = {CONDITION: list(settings.effects or conditions), ITEM: list(stimuli[ITEM].unique())}
    for name, known in named.items():
        matches, warnings = respelled(rows[name].unique(), known, name, path.name)
        rows[name] = rows[name].replace(matches)
        origin.warnings += warnings
    if settings.effects:
        rows = _from_effects(path, rows, settings, origin)
    is_matched = pd.MultiIndex.from_frame(rows[CELL]).isin(pd.MultiIndex.from_frame(stimuli[CELL]))
    if not is_matched.any():
        raise TreeprobeError(_nothing_matches(path, rows, stimuli))
    table = rows[is_matched].merge(stimuli, on=CELL)
    origin.warnings += _unmatched(path, rows[~is_matched], table, stimuli)
    if PARTICIPANT in table:
        table[PARTICIPANT] = table[PARTICIPANT].factorize()[0] + 1
        origin.warnings += _repeated_trials(path, rows[is_matched])
    elif repeats := int(table.duplicated([*CELL, REGION]).sum()):
        origin.warnings.append(
            f"{path.name}: {counted(repeats, 'row')} repeat an item and condition, so these seem "
            "to be trials, but no column says whose. The verdicts then do not generalise over "
            "people. Name that column as 'participant', under 'people' in study.yaml."
        )
    return table.assign(**{SOURCE: "people"}), origin


def _stimuli(
    path: Path, conditions: Mapping[str, Sequence[Sentence]], settings: CollectPeopleSettings
) -> pd.DataFrame:
    """Each item and condition once, with the other sampled units that belong to it."""
    rows = pd.DataFrame(
        [each.covariates | {CONDITION: name} for name, own in conditions.items() for each in own],
        dtype=str,
    )
    if (item := ITEM if ITEM in rows else settings.reading.item) not in rows:
        raise TreeprobeError(
            f"{path} is joined to the stimuli by item, and they have no column '{ITEM}'. Add one, "
            "or name theirs as 'item' under 'layout' in study.yaml."
        )
    rows = rows.rename(columns={item: ITEM}).dropna(subset=ITEM)
    taken = (ITEM, PARTICIPANT, REGION, RESPONSE, SOURCE)
    units = [name for name in settings.units if name in rows and name not in taken]
    units = [name for name in units if rows.groupby(CELL)[name].nunique().max() == 1]
    return rows[[*CELL, *units]].drop_duplicates(CELL)


def _from_effects(
    path: Path, rows: pd.DataFrame, settings: CollectPeopleSettings, origin: PeopleOrigin
) -> pd.DataFrame:
    present = rows[CONDITION].unique().tolist()
    for name in (name for name in settings.effects if name not in present):
        raise TreeprobeError(
            f"{path}: no row has the effect '{name}', which study.yaml lists. "
            + suggest(name, present)
        )
    is_listed = rows[CONDITION].isin(settings.effects)
    if not is_listed.all():
        origin.warnings.append(
            f"{path.name}: study.yaml does not list these effects, so their rows are left out: "
            f"{_tally(rows[~is_listed][CONDITION])}."
        )
    rows = rows[is_listed]
    if len(twice := rows.index[rows.duplicated([*CELL, REGION])]):
        raise TreeprobeError(
            f"{path}, {spelled_rows(twice.tolist())}: an earlier row has the same item and effect. "
            "If the rows are of several regions, name that column as 'region', under 'people'."
        )
    found = as_conditions(rows, [ITEM, REGION], CONDITION, RESPONSE, settings.effects)
    kept = pd.MultiIndex.from_frame(found[[*CELL, REGION]])
    firsts = rows[CONDITION].map({name: min(own) for name, own in settings.effects.items()})
    is_lost = ~pd.MultiIndex.from_arrays([rows[ITEM], firsts, rows[REGION]]).isin(kept)
    if is_lost.any():
        origin.warnings.append(
            f"{path.name}: effects that share a condition are used only together, and these items "
            f"lack one of them: {_tally(rows[is_lost][ITEM])}."
        )
    return found


def _repeated_trials(path: Path, rows: pd.DataFrame) -> Iterator[str]:
    if len(again := rows.index[rows.duplicated([PARTICIPANT, *CELL, REGION])]):
        yield (
            f"{path.name}, {spelled_rows(again.tolist())}: an earlier row has the same "
            "participant, item, condition and region. Each counts as a trial of its own. If the "
            "rows are a trial's words, name their column as 'region', under 'people' in "
            "study.yaml. If they were pasted twice, remove them."
        )


def _nothing_matches(path: Path, rows: pd.DataFrame, stimuli: pd.DataFrame) -> str:
    def some(table: pd.DataFrame) -> str:
        items, conditions = (listed(table[name].unique().tolist()) for name in CELL)
        return f"the items ({items}) and the conditions ({conditions})"

    return (
        f"{path}: no row matches a sentence. It has {some(rows)}. The stimuli have "
        f"{some(stimuli)}. Under 'people' in study.yaml, 'item' and 'condition' name its columns, "
        "and 'conditions' gives the study's name for each of its own."
    )


def _unmatched(
    path: Path, lost: pd.DataFrame, table: pd.DataFrame, stimuli: pd.DataFrame
) -> Iterator[str]:
    is_known = lost[CONDITION].isin(stimuli[CONDITION])
    if len(others := lost[~is_known]):
        yield (
            f"{path.name}: {counted(len(others), 'row')} left out, as the study has no such "
            f"condition: {_tally(others[CONDITION])}. That is right for fillers. For any other, "
            "give the study's name under 'conditions'."
        )
    if len(others := lost[is_known]):
        yield (
            f"{path.name}: {counted(len(others), 'row')} left out, as the stimuli have no such "
            f"item in that condition: {_tally(others[ITEM] + ' in ' + others[CONDITION])}."
        )
    unseen = stimuli.merge(table[CELL].drop_duplicates(), how="left_anti", on=CELL)
    if len(unseen):
        cells = [
            f"{name}: item{'s' * (len(own) > 1)} {', '.join(own[:MOST_ITEMS])}"
            + f" and {len(own) - MOST_ITEMS:,} more" * (len(own) > MOST_ITEMS)
            for name, own in unseen.groupby(CONDITION, sort=False)[ITEM]
        ]
        yield (
            f"{path.name} has no response to {len(unseen):,} of the {len(stimuli):,} stimuli "
            f"({listed(cells)}). Those count only in the verdicts on the model."
        )


def _tally(labels: "pd.Series[str]") -> str:
    counts = labels.value_counts(sort=False).items()
    return listed([f"{name} ({counted(count, 'row')})" for name, count in counts])
