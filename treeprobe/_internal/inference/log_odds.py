"""An interaction of shares near 0 or 1 may be no interaction in log-odds."""

from collections.abc import Iterator
from contextlib import suppress

from scipy import special

from treeprobe._internal.design.columns import CONDITION
from treeprobe._internal.design.formula import Variable
from treeprobe._internal.inference.claim_estimator import ClaimEstimator
from treeprobe._internal.mixed.model_matrices import UnfittableError
from treeprobe._internal.records import replace

NEAR_AN_END = 0.2  # of the scale from 0 to 1
_COLUMN = "in log-odds"


def log_odds_caution(own: ClaimEstimator) -> Iterator[str]:
    """The claim is tested again by the delta method, and so over the same units."""
    rows = own.rows.assign(**{_COLUMN: own.values})
    shares = rows.groupby(CONDITION, observed=True)[_COLUMN].transform("mean")
    nearest = (shares - 0.5).abs().idxmax()
    if NEAR_AN_END <= (share := shares[nearest]) <= 1 - NEAR_AN_END:
        return
    result = "In log-odds it has no finite size."
    if 0 < share < 1:
        rows[_COLUMN] = special.logit(shares) + (own.values - shares) / (shares * (1 - shares))
        formula = replace(own.formula, response=Variable(_COLUMN), offsets=())
        result = "In log-odds it cannot be tested."
        with suppress(UnfittableError):
            row = ClaimEstimator(own.claim, own.model, rows, formula).estimated().difference
            if row.is_testable:
                result = (
                    f"In log-odds it is {row.estimate:z.2f} (95% interval {row.lower:z.2f} to "
                    f"{row.upper:z.2f}, uncorrected p = {row.p:.2g})."
                )
    yield (
        f"The share in {rows.loc[nearest, CONDITION]} is {share:.0%}, near the "
        f"{'floor' if share < 0.5 else 'ceiling'}, where an effect has less room. That alone can "
        f"make {own.claim.condition} differ from {own.claim.baseline}. {result} Trust the "
        "interaction only if it holds on both scales."
    )
