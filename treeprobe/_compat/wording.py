"""Wording for rows that are dicts. The functions of these names now take records."""

from collections.abc import Callable, Mapping
from typing import Any

from treeprobe._internal.design import defaults
from treeprobe._internal.findings import numbers as _numbers
from treeprobe._internal.findings.differences import Decision, LabelledResult
from treeprobe._internal.findings.fitted_models import FixedEffect
from treeprobe._internal.findings.thresholds import FEW_ROWS
from treeprobe._internal.inference.verdicts import with_verdict
from treeprobe._internal.records import replace
from treeprobe._internal.report import wording as _wording
from treeprobe._internal.report.verdict_sentences import finding


def as_result(row: Mapping[str, Any]) -> LabelledResult:
    """A dict had the keys of every step, and needed none."""
    return LabelledResult.model_validate({"condition": "", "baseline": "", **row}, extra="ignore")


def interval(row: Mapping[str, Any], digits: int = 3) -> str:
    return _numbers.interval(FixedEffect(lower=row.get("lower"), upper=row.get("upper")), digits)


def difference(row: Mapping[str, Any]) -> str:
    return _wording.difference(as_result(row))


def claim_text(row: Mapping[str, Any]) -> str:
    return _wording.claim_text(as_result(row))


FILTERS: dict[str, Callable[..., str]] = _wording.FILTERS | {
    "interval": interval, "difference": difference, "claim": claim_text,
}  # fmt: skip


def with_any_verdict(row: Decision, converged: bool) -> Decision:
    """Gives a verdict to a contrast that was stored without one."""
    if "verdict" in row.model_fields_set:
        return row
    rows, fewer = min(
        (row.condition_rows or 0, row.condition), (row.baseline_rows or 0, row.baseline)
    )
    if not row.weakness and not row.obstacle and (not converged or rows < FEW_ROWS):
        weakness = f"{fewer} has only {rows} rows" if converged else "the fit did not converge"
        row = replace(row, weakness=weakness, effect_size=float("nan"))
    return with_verdict(row, row.p_holm)


def contrast_sentence(
    contrast: Mapping[str, Any], converged: bool, response: str = defaults.RESPONSE
) -> str:
    """Replaced by `finding`."""
    row = with_any_verdict(as_result(contrast), converged)
    return finding(row, response, response)
