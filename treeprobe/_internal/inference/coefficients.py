"""The main models' fixed effects as tables: the study's own formula's, and the derived model's."""

from pathlib import Path

import pyarrow as pa

from treeprobe._internal.design.columns import PAIR, PROBE_COLUMNS, TYPES
from treeprobe._internal.design.plans import AnalysisPlan
from treeprobe._internal.findings.analyses import Fits
from treeprobe._internal.storage.parquet import write_table

COEFFICIENTS = pa.schema(
    [(name, TYPES[name]) for name in (*PROBE_COLUMNS, PAIR)]
    + [("term", "string")]
    + [(name, "float64") for name in ("estimate", "se", "df", "t", "p", "lower", "upper")]
    + [(name, "bool") for name in ("converged", "is_singular")]
)


def coefficient_table(fits: Fits) -> pa.Table:
    rows = [
        analysis.given() | analysis.fit.given() | effect.given()
        for analysis in fits.analyses or fits.by_region
        for effect in analysis.fit.fixed_effects
    ]
    return pa.Table.from_pylist(rows, COEFFICIENTS)


def write_coefficients(path: Path, fits: Fits, plan: AnalysisPlan) -> None:
    made = {"formula": plan.formula, "filter": plan.filter, "precision": fits.precision}
    write_table(path, coefficient_table(fits), "coefficients", made)


def derived_table(fits: Fits) -> pa.Table:
    """A 0/1 response may have several models, which `fit` numbers."""
    rows = [
        analysis.given() | fit.given() | effect.given() | {"fit": number}
        for analysis in fits.main or fits.by_region
        for number, fit in enumerate(analysis.derived.fits if analysis.derived else (), start=1)
        for effect in fit.fixed_effects
    ]
    schema = pa.schema([*COEFFICIENTS, ("fit", "int64"), ("formula", "string")])
    return pa.Table.from_pylist(rows, schema)


def write_derived_model(coefficients: Path, rows: Path, fits: Fits) -> None:
    first = (fits.main or fits.by_region)[0]
    pooled = {"probes": first.derived.probes if first.derived else []}
    write_table(coefficients, derived_table(fits), "coefficients", pooled)
    write_table(rows, pa.Table.from_pandas(fits.model_rows), "model_rows", pooled)
