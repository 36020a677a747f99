"""The main models' fixed effects as one table: coefficients.parquet."""

from pathlib import Path

import pyarrow as pa

from treeprobe.core._design.columns import PAIR, PROBE_COLUMNS, TYPES
from treeprobe.core._design.study import AnalysisPlan
from treeprobe.core._findings.analyses import Fits
from treeprobe.core._stored.parquet import write_table

COEFFICIENTS = pa.schema(
    [(name, TYPES[name]) for name in (*PROBE_COLUMNS, PAIR)]
    + [("term", "string")]
    + [(name, "float64") for name in ("estimate", "se", "df", "t", "p", "lower", "upper")]
    + [(name, "bool") for name in ("converged", "is_singular")]
)


def coefficient_table(fits: Fits) -> pa.Table:
    rows = [
        analysis.given() | analysis.fit.given() | effect.given()
        for analysis in fits.analyses
        for effect in analysis.fit.fixed_effects
    ]
    return pa.Table.from_pylist(rows, COEFFICIENTS)


def write_coefficients(path: Path, fits: Fits, plan: AnalysisPlan) -> None:
    made = {"formula": plan.formula, "filter": plan.filter, "precision": fits.precision}
    write_table(path, coefficient_table(fits), "coefficients", made)
