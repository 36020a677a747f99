"""The rows that a reader can browse in a study's report, packed as columns for its script."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from treeprobe._internal.design import columns
from treeprobe._internal.design.columns import CONDITION, IN_MST, PAIR, PROBE, SENTENCE, SENTENCE_ID
from treeprobe._internal.design.formula import parse_formula
from treeprobe._internal.measures.distance.report.sections import DistanceResults
from treeprobe._internal.report.style import COLOURS
from treeprobe._internal.report.wording import capitalised

MOST_SENTENCES = 20_000
MOST_BYTES = 7_000_000  # which leaves the figures room in a page of 10 MB
DIGITS = 5  # significant ones
_NUMBER = "sentence #"  # no column of the user's has a space in its name
_KEYS = [CONDITION, PAIR, _NUMBER]


@dataclass
class Explorer:
    data: str  # JSON that is safe inside <script>
    shown: int  # sentences, or the rows of a table that has none
    total: int
    noun: str
    has_trees: bool


def explorer_of(results: DistanceResults) -> Explorer:
    main = results.fits.main[0]
    response = columns.column_name(parse_formula(main.fit.formula).response.columns[0])
    table = results.table
    if not pd.api.types.is_numeric_dtype(table[response]):
        table = table.assign(**{response: pd.to_numeric(table[response], errors="coerce")})
    table = _with_trees(_numbered(table, results), results)
    sentences = table.loc[table[PROBE] == main.source, [CONDITION, _NUMBER]].drop_duplicates()
    shown = min(len(sentences), MOST_SENTENCES)
    while True:
        chosen = _sample(sentences, shown)
        data = _as_json(_packed(table.merge(chosen), results, response))
        if (size := len(data.encode())) <= MOST_BYTES or shown == 1:
            noun = "sentences" if SENTENCE in table else "rows"
            return Explorer(data, len(chosen), len(sentences), noun, "tree" in table)
        shown = max(1, int(0.95 * shown * MOST_BYTES / size))


def _numbered(table: pd.DataFrame, results: DistanceResults) -> pd.DataFrame:
    """A number that a sentence has under every probe and word pair."""
    if results.with_trees:
        return table.assign(**{_NUMBER: table[SENTENCE_ID]})
    texts = [SENTENCE] * (SENTENCE in table)
    groups: dict[str, Any] = {"observed": True, "dropna": False, "sort": False}
    repeat = table.groupby([PROBE, PAIR, CONDITION, *texts], **groups).cumcount()
    numbers = table.groupby([*(table[name] for name in texts), repeat], **groups).ngroup()
    return table.assign(**{_NUMBER: numbers})


def _with_trees(table: pd.DataFrame, results: DistanceResults) -> pd.DataFrame:
    if not results.with_trees:
        return table
    keys = [CONDITION, SENTENCE_ID, PAIR]
    firsts = [each.table for each in results.with_trees]
    words = pd.concat(each.select([*keys, "words"]).to_pandas() for each in firsts)
    words["words"] = words["words"].map(" ".join)  # no word has a space in it
    trees = pd.concat(
        each.select([PROBE, *keys, "tree"]).to_pandas() for each in [*firsts, *results.other_trees]
    ).drop_duplicates([PROBE, *keys])
    trees["tree"] = [" ".join(map(str, heads.tolist())) for heads in trees["tree"]]
    return table.merge(words, "left", keys).merge(trees, "left", [PROBE, *keys])


def _sample(sentences: pd.DataFrame, size: int) -> pd.DataFrame:
    """Seeded. The conditions take turns, so that a small one stays whole."""
    if size == len(sentences):
        return sentences
    drawn = sentences.sample(frac=1, random_state=0)
    turns = drawn.groupby(CONDITION, observed=True).cumcount().to_numpy()
    return drawn.iloc[np.argsort(turns, kind="stable")[:size]]


def _packed(table: pd.DataFrame, results: DistanceResults, response: str) -> dict[str, Any]:
    main = results.fits.main[0]
    rows = table[table[PROBE] == main.source]
    units = {
        unit.name: unit.label or unit.name
        for each in results.fits.main
        for unit in (each.derived.units if each.derived else ())
        if unit.name in rows and unit.name != SENTENCE
    }
    if columns.LINEAR_DISTANCE in rows:
        units[columns.LINEAR_DISTANCE] = "linear distance"
    trees: dict[str, int] = {}
    probes = [
        _measures(rows[_KEYS].merge(own, "left", _KEYS), name, response, trees)
        for name, own in table.groupby(PROBE, sort=False)
    ]
    text = next((name for name in ("words", SENTENCE) if name in rows), None)
    has_targets = "words" in rows
    return {
        "label": capitalised(columns.label_of(response)),
        "colours": COLOURS,
        "condition": _coded(rows[CONDITION], list(results.study.conditions)),
        "pair": _coded(rows[PAIR], rows[PAIR].unique().tolist()),
        "items": [{"name": label, **_coded(rows[name])} for name, label in units.items()],
        "text": _coded(rows[text].astype(str)) if text else None,
        "targets": [rows[f"{n}_position"].tolist() for n in ("first", "second") * has_targets],
        "probes": probes,
        "trees": list(trees),
    }


def _measures(
    rows: pd.DataFrame, probe: str, response: str, trees: dict[str, int]
) -> dict[str, Any]:
    """`trees` gains those that are new: sentences from templates share most of theirs."""
    values = rows[response].astype(float).tolist()
    found: dict[str, Any] = {
        "name": probe,
        "values": [float(f"{v:.{DIGITS}g}") if np.isfinite(v) else None for v in values],
    }
    if IN_MST in rows:
        found["found"] = "".join("01"[each is True] for each in rows[IN_MST].tolist())
    if "tree" in rows and rows["tree"].notna().all():
        found["tree"] = [trees.setdefault(tree, len(trees)) for tree in rows["tree"]]
    return found


def _coded(values: pd.Series, order: Sequence[object] = ()) -> dict[str, Any]:
    """Each row's place among the levels, or -1 for none."""
    levels = pd.Index(order or pd.Series(values.dropna().unique().tolist()).sort_values(key=_key))
    names = [f"{each:.15g}" if isinstance(each, float) else str(each) for each in levels]
    return {"levels": names, "codes": levels.get_indexer(values).tolist()}


def _key(levels: pd.Series) -> pd.Series:
    return levels if pd.api.types.is_numeric_dtype(levels) else levels.astype(str).str.casefold()


def _as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).replace("<", r"\u003c")
