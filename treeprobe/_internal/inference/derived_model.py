"""Derives a mixed model from a design: a mean for each cell, and a variance for each unit."""

from dataclasses import replace
from functools import cached_property
from itertools import chain, combinations

import numpy as np
import pandas as pd

from treeprobe._internal.design.columns import CONDITION, LINEAR_DISTANCE, column_name
from treeprobe._internal.design.formula import Formula, RandomTerm, Term, Variable
from treeprobe._internal.findings.verdict_model import Relation, Unit
from treeprobe._internal.inference.matching import Stratum
from treeprobe._internal.inference.units import MOST_DISTINCT, Units, codes_of, levels_of
from treeprobe._internal.mixed.column_values import as_labels
from treeprobe._internal.mixed.likelihood import MOST_DENSE_EFFECTS
from treeprobe._internal.running.warnings import joined

CELL = Variable("cell #")  # no column of the user's has a space in its name
UNFILLED = "(none)"


class DerivedModel:
    """Of a whole table, whose conditions share their variances. A claim has a `ClaimModel`.

    `rows` gains the columns that the formula needs: the cell, the frame and some 0/1 codes.
    """

    def __init__(self, rows: pd.DataFrame, units: Units, own: Formula) -> None:
        """The response and any covariates are those of the study's `own` formula."""
        self.unidentified = int(rows[units.with_gaps].isna().any(axis=1).sum())
        rows = rows.dropna(subset=units.with_gaps)
        self.rows, self.units = rows.copy(deep=False), units
        self.sampled: list[Unit] = []
        self.random_terms: list[RandomTerm] = []
        self._filled: dict[str, pd.DataFrame] = {}
        self._levels: dict[str, dict[str, set[str]]] = {}
        self._partitions: set[bytes] = set()
        self.filled = {
            name: self.add_column(f"has_{name}", rows[name].notna().astype(int))
            for name in dict.fromkeys([*units.names, *units.optional])
            if rows[name].hasnans
        }
        self.strata = self._strata(own)
        self.cells = self._cells()
        for name in units.names:
            labels = pd.Series(as_labels(rows[name]), rows.index).mask(rows[name].isna(), UNFILLED)
            self.rows[name] = labels.astype("category")
        self.varying = [name for name in units.names if self._varies(name)]
        for name in self.varying:
            self._add_terms(name)
        self.modelled = [unit.name for unit in self.sampled]
        self._add_frame()
        self.levels = {
            unit.name: self.levels_by_condition(unit.name) for unit in self.sampled if unit.relation
        }
        self.covariates = tuple(term for term in own.fixed if self._is_covariate(term))
        self.formula = replace(
            own, fixed=((CELL,), *self.covariates), random=tuple(self.random_terms)
        )
        self.formula = replace(self.formula, text=self.shown(self.formula).spelled())

    def shown(self, formula: Formula) -> Formula:
        """The same model as lme4 would be told it, with the cell spelled out."""
        cell = Variable(CONDITION), *(Variable(name, "factor") for name in self.strata)
        return replace(formula, fixed=tuple(cell if t == (CELL,) else t for t in formula.fixed))

    @cached_property
    def first_rows(self) -> pd.DataFrame:
        """Each condition's, by its name."""
        return self.rows.drop_duplicates(CONDITION).set_index(CONDITION)

    def cell_name(self, number: int) -> str:
        """As R names its coefficient."""
        condition, stratum = self.cells[number]
        parts = (f"factor({n}){value}" for n, value in zip(self.strata, stratum, strict=True))
        return ":".join([f"{CONDITION}{condition}", *parts])

    def add_column(self, name: str, values: object) -> str:
        while name in self.rows:
            name += "_"
        self.rows[name] = values
        return name

    def _strata(self, own: Formula) -> list[str]:
        rows, strata = self.rows, []
        is_response = LINEAR_DISTANCE in map(column_name, own.response.columns)
        if LINEAR_DISTANCE in rows and not is_response and rows[LINEAR_DISTANCE].nunique() > 1:
            strata.append(LINEAR_DISTANCE)
        for code in (self.filled[name] for name in self.units.optional):
            if not strata or levels_of(rows, [*strata, code]) > levels_of(rows, strata):
                strata.append(code)
        return strata

    def _cells(self) -> list[tuple[str, Stratum]]:
        grouped = self.rows.groupby([CONDITION, *self.strata], observed=True)
        self.rows[CELL.column] = pd.Categorical(grouped.ngroup())
        keys = grouped.size().index.to_frame().itertuples(index=False, name=None)
        return [(condition, tuple(map(int, stratum))) for condition, *stratum in keys]

    def filled_rows(self, name: str) -> pd.DataFrame:
        if name not in self._filled:
            rows = self.rows[[CONDITION, name]]
            self._filled[name] = (
                rows[self.rows[self.filled[name]] == 1] if name in self.filled else rows
            )
        return self._filled[name]

    def _varies(self, name: str) -> bool:
        rows = self.filled_rows(name)
        return levels_of(rows, [CONDITION, name]) > levels_of(rows, [CONDITION])

    def levels_by_condition(self, name: str) -> dict[str, set[str]]:
        if name not in self._levels:
            rows, levels = self.filled_rows(name).drop_duplicates(), dict[str, set[str]]()
            for condition, level in zip(rows[CONDITION].tolist(), rows[name].tolist(), strict=True):
                levels.setdefault(condition, set()).add(level)
            self._levels[name] = levels
        return self._levels[name]

    def _add_terms(self, name: str, room: float = np.inf) -> None:
        """A row that leaves the slot empty has no effect of it. `room` limits a pair of terms."""
        rows, before = self.filled_rows(name), len(self.random_terms)
        levels, with_condition = levels_of(rows, [name]), levels_of(rows, [CONDITION, name])
        self.add_terms_of(name, is_shared=not room < levels < with_condition < len(rows))
        if len(self.random_terms) > before:
            self.sampled.append(Unit(name=name, levels=levels, relation=self._relation(name)))
        elif levels == len(self.rows):  # each row is one
            self.sampled.append(Unit(name=name, levels=levels))

    def add_terms_of(self, name: str, is_shared: bool) -> None:
        """`(1 | unit)`, if `is_shared`, and `(1 | condition:unit)`."""
        for group in [(name,)] * is_shared + [(CONDITION, name)]:
            if self.is_new(self.filled_rows(name), group):
                self.add_term(self.filled.get(name, ""), group)

    def is_new(self, rows: pd.DataFrame, group: tuple[str, ...]) -> bool:
        """Whether a term on these rows would be neither the residual nor another term."""
        codes = codes_of(rows, group)
        partition = codes.tobytes() + rows.index.to_numpy().tobytes()
        is_new = codes.max() + 1 < len(rows) and partition not in self._partitions
        self._partitions.add(partition)
        return bool(is_new)

    def add_term(self, effect: str, group: tuple[str, ...]) -> None:
        terms: Term = (Variable(effect),) if effect else ()
        self.random_terms.append(RandomTerm((terms,), tuple(map(Variable, group)), True))

    def _relation(self, name: str) -> Relation:
        own = list(self.levels_by_condition(name).values())
        if sum(map(len, own)) == len(set(chain(*own))):
            return "nested"
        return "crossed" if all(a & b for a, b in combinations(own, 2)) else "partly nested"

    def _add_frame(self) -> None:
        parts = [name for name in self.modelled if name not in self.units.complete]
        if len(parts) < 2 or "frame" in self.modelled:
            return
        codes = codes_of(self.rows, parts)
        if codes.max() < MOST_DISTINCT * len(codes):
            name = self.add_column("frame", pd.Categorical(codes + 1))
            self._add_terms(name, room=MOST_DENSE_EFFECTS / 6)
            if self.sampled[-1].name == name:
                is_template = self.units.source == "slots"
                self.sampled[-1].label = (
                    "frames" if is_template else f"combinations of {joined(parts)}"
                )

    def _is_covariate(self, term: Term) -> bool:
        """A term of the study's formula that neither the cells nor the units stand for."""
        names = [column_name(column) for variable in term for column in variable.columns]
        return bool(names) and all(
            name not in self.units.names
            and levels_of(self.rows, [CELL.column, name]) > len(self.cells)
            for name in names
        )
