"""Reads the hypotheses that `judge` is given, and makes the regions that they name its sites."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pandas as pd

from treeprobe._internal.design.columns import (
    PAIR,
    REGION,
    SENTENCE,
    SENTENCE_ID,
    SURPRISAL,
    WHOLE_SENTENCE,
    column_name,
)
from treeprobe._internal.design.contrasts import Contrast, Stated, read_hypotheses
from treeprobe._internal.design.factors import Factors
from treeprobe._internal.design.repeats import ForEach, repeated
from treeprobe._internal.errors import TreeprobeError, suggest
from treeprobe._internal.language.words import clean_text
from treeprobe._internal.mixed.column_values import as_labels
from treeprobe._internal.settings import Settings, validate

Hypothesis = str | Mapping[str, Any]
_OF_A_WORD = {SENTENCE_ID, SENTENCE, "position"}
_WORD_COLUMNS = {"position": "min", "word": " ".join, "pieces": "sum", SURPRISAL: "sum"}


class Given(Settings):
    claim: str
    name: str | None = None
    pair: str | None = None
    region: str | None = None
    family: str | None = None
    for_each: ForEach = {}

    def sites(self, key: str) -> list[str] | None:
        """Those that it names: none for all of them, and None if it does not have the key."""
        own = getattr(self, key)
        return self.for_each.get(key) if own is None else [own]


def read_given(given: Iterable[Hypothesis]) -> list[Given]:
    found = []
    for each in given:
        keys = {"claim": each} if isinstance(each, str) else each
        is_plain = isinstance(keys, Mapping) and isinstance(keys.get("claim"), str)
        if not is_plain or not keys.keys() <= Given.model_fields.keys():
            raise TreeprobeError(
                f"{each!r} is no hypothesis. Write it as in 'A > B', or as a dict with only the "
                "keys 'claim', 'name', 'pair', 'region', 'for_each' and 'family'."
            )
        if isinstance(keys.get(REGION), list | tuple):
            raise TreeprobeError(
                f"The hypothesis '{keys['claim']}' takes one 'region'. To test it at each of "
                "several, write 'for_each': {'region': [...]}."
            )
        found.append(validate(Given, keys, f"The hypothesis '{keys['claim']}'"))
    return found


def names_regions(hypotheses: Sequence[Given]) -> bool:
    return any(each.sites(REGION) is not None for each in hypotheses)


def with_regions_as_sites(
    rows: pd.DataFrame, hypotheses: Sequence[Given], response: str
) -> pd.DataFrame:
    """The rows of the regions that are named. A model's words are summed over each region."""
    if REGION not in rows:
        raise TreeprobeError(
            f"A hypothesis is about a region, and the table has no column '{REGION}'."
        )
    if rows[PAIR].nunique() > 1:
        raise TreeprobeError("The table has word pairs, so its hypotheses take no 'region'.")
    has_words = column_name(response) == SURPRISAL and set(rows) >= _OF_A_WORD
    if has_words and any(WHOLE_SENTENCE in (each.sites(REGION) or ()) for each in hypotheses):
        parts = rows[rows[REGION] != WHOLE_SENTENCE]
        rows = pd.concat([parts, rows.assign(**{REGION: WHOLE_SENTENCE})])
    rows = rows[rows[REGION].notna()]
    rows = rows.assign(**{PAIR: as_labels(rows[REGION])}).drop(columns=REGION)
    known = rows[PAIR].unique().tolist()
    named = [name for each in hypotheses for name in each.sites(REGION) or known]
    for name in (name for name in named if name not in known):
        raise TreeprobeError(f"The table has no region '{name}'. {suggest(name, known)}")
    rows = pd.concat(rows[rows[PAIR] == name] for name in dict.fromkeys(named))
    if has_words:
        sums = {name: how for name, how in _WORD_COLUMNS.items() if name in rows}
        keys = [name for name in rows if name not in sums]
        rows = rows.groupby(keys, sort=False, dropna=False).agg(sums).reset_index()
    return rows.reset_index(drop=True)


def claims_of(
    hypotheses: Sequence[Given], rows: pd.DataFrame, conditions: Sequence[str], factors: Factors
) -> list[Contrast]:
    """A hypothesis that names no site is about each."""
    key, sites = REGION if names_regions(hypotheses) else PAIR, rows[PAIR].unique().tolist()
    stated: list[Stated] = []
    for each in hypotheses:
        for name in (name for name in each.sites(PAIR) or () if key != PAIR or name not in sites):
            raise TreeprobeError(
                f"The table has no pair '{name}'. {suggest(name, filter(None, sites))}"
            )
        place = f"The hypothesis '{each.claim}'"
        one = Stated(clean_text(each.claim), "", place, each.family or "", name=each.name or "")
        stated += repeated(
            one, each.for_each | {key: each.sites(key) or sites}, key, sites, factors
        )
    return read_hypotheses(stated, conditions, factors)
