"""The models' fixed effects as tables: the study's own formula's, and the derived model's."""

from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from treeprobe._internal.design.columns import PAIR, PROBE_COLUMNS, TYPES
from treeprobe._internal.design.plans import AnalysisPlan
from treeprobe._internal.findings.analyses import SiteAnalysis
from treeprobe._internal.findings.differences import SiteLabel
from treeprobe._internal.findings.fits import Fits, MeasureFits
from treeprobe._internal.findings.fitted_models import FitSummary
from treeprobe._internal.records import plain_rows
from treeprobe._internal.storage.parquet import write_table

COEFFICIENTS = pa.schema(
    [(name, TYPES[name]) for name in (*PROBE_COLUMNS, PAIR)]
    + [("term", "string")]
    + [(name, "float64") for name in ("estimate", "se", "df", "t", "p", "lower", "upper")]
    + [(name, "bool") for name in ("converged", "is_singular")]
)


def coefficient_table(fits: MeasureFits) -> pa.Table:
    rows = [row for each in fits.analyses for row in _rows(each, each.fit)]
    return pa.Table.from_pylist(rows, COEFFICIENTS)


def derived_table(fits: MeasureFits) -> pa.Table:
    """A 0/1 response may have several models, which `fit` numbers."""
    rows = [
        row | {"fit": number}
        for analysis in fits.main
        for number, fit in enumerate(analysis.derived.fits if analysis.derived else (), start=1)
        for row in _rows(analysis, fit)
    ]
    schema = pa.schema([*COEFFICIENTS, ("fit", "int64"), ("formula", "string")])
    return pa.Table.from_pylist(rows, schema)


def _rows(analysis: SiteAnalysis, fit: FitSummary) -> list[dict[str, Any]]:
    return plain_rows(
        fit.fixed_effects, **SiteLabel(**analysis.given(SiteLabel)).plain() | fit.given()
    )


def write_coefficients(path: Path, fits: MeasureFits, plan: AnalysisPlan) -> None:
    made = {"formula": plan.formula, "filter": plan.filter, "precision": fits.precision}
    write_table(path, coefficient_table(fits), "coefficients", made)


def write_derived_model(coefficients: Path, rows: Path, fits: Fits) -> None:
    """The coefficients are of the first measure, and the rows of all."""
    model = fits.first.main[0].derived
    pooled = {"probes": model.probes if model else []}
    write_table(coefficients, derived_table(fits.first), "coefficients", pooled)
    parts = [
        own.model_rows.assign(**{PAIR: fits.site_prefix(name) + own.model_rows[PAIR]})
        for name, own in fits.measures.items()
    ]
    write_table(
        rows, pa.Table.from_pandas(pd.concat(parts, ignore_index=True)), "model_rows", pooled
    )
