"""The one rule by which a claim is supported, contradicted or undecided."""

from collections.abc import Sequence

import numpy as np
from scipy import special

from treeprobe.core._design.columns import PAIR, PROBE_COLUMNS
from treeprobe.core._findings.analyses import PairAnalysis
from treeprobe.core._findings.evidence import Evidence, Verdict
from treeprobe.core._findings.thresholds import LEVEL
from treeprobe.stats._corrections import holm


def with_verdict(row: Evidence) -> Evidence:
    """`row` has its corrected p, if it has an estimate."""
    direction = 0
    if row.estimate and row.p_holm is not None and row.p_holm < LEVEL and not row.weakness:
        direction = int(np.sign(row.estimate))
    verdict: Verdict = "undecided"
    if direction and not row.sign:
        verdict = "differs"
    elif direction:
        verdict = "supported" if direction == row.sign else "contradicted"
    return row.but(direction=direction, verdict=verdict)


def decide(family: Sequence[Evidence]) -> list[Evidence]:
    """Correct each p for the rest of its family, and give each claim its verdict."""
    corrected = iter(holm([row.p for row in family if row.p is not None]))
    return [
        with_verdict(row if row.p is None else row.but(p_holm=next(corrected))) for row in family
    ]


def across_probes(analyses: Sequence[PairAnalysis], unfiltered: bool = False) -> list[Evidence]:
    """Every claim under every probe but the nulls, corrected as one family per word pair."""
    families: dict[str, list[Evidence]] = {}
    for analysis in (each for each in analyses if not each.is_null):
        labels = {key: getattr(analysis, key) for key in (*PROBE_COLUMNS, PAIR)}
        families.setdefault(analysis.pair, []).extend(
            Evidence(
                **labels | row.model_dump(exclude_unset=True, exclude={"survives", "controls"})
            )
            for row in (analysis.unfiltered_claims if unfiltered else analysis.claims)
        )
    return [row for family in families.values() for row in _with_joint_intervals(decide(family))]


def _with_joint_intervals(family: list[Evidence]) -> list[Evidence]:
    """Bonferroni's, as Holm's test has none of its own."""
    tests = sum(row.p is not None for row in family)
    for row in family:
        if row.estimate is not None and row.se is not None:
            margin = row.se * float(special.stdtrit(row.df or np.inf, 1 - LEVEL / 2 / tests))
            row.joint_lower, row.joint_upper = row.estimate - margin, row.estimate + margin
    return family
