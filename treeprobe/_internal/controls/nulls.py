"""Sets a standardised effect among those of probes or models that know no syntax."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pandas as pd
from scipy import special

from treeprobe._internal.design.columns import PROBE, SQUARED_DISTANCE
from treeprobe._internal.design.contrasts import Contrast
from treeprobe._internal.design.formula import Formula
from treeprobe._internal.findings.analyses import Control, NullDistribution
from treeprobe._internal.findings.differences import ContrastLabel, Decision, NullResult
from treeprobe._internal.findings.probes import ProbeOrigin
from treeprobe._internal.findings.thresholds import INITIALISATIONS, LEVEL
from treeprobe._internal.inference.derived_model import CELL
from treeprobe._internal.inference.derived_tester import DerivedTester
from treeprobe._internal.inference.formula_contrasts import claim_of
from treeprobe._internal.inference.responses import (
    cell_codes,
    response_columns,
    spread_of,
    values_of,
)
from treeprobe._internal.inference.seeds import aligned
from treeprobe._internal.inference.tester import ClaimTester
from treeprobe._internal.mixed.fit import Estimate
from treeprobe._internal.mixed.model_matrices import Matrix, UnfittableError
from treeprobe._internal.records import replace
from treeprobe._internal.running.warnings import counted
from treeprobe._internal.storage.encoding import untrained_seed

TITLES = {
    "layer0": "Exceeds layer 0",
    "rotations": "Specific to the probe's directions",
    "untrained": "Exceeds untrained models",
}
DRAWS_AT_A_TIME = 50
NOT_RUN = "not run; it needs a workflow run with 'controls: full'"

# Gives the null's responses for some rows, a few draws at a time: shaped (rows, draws).
Draws = Callable[[pd.Index], Iterator[Matrix]]


@dataclass
class Nulls:
    """The rows of one word pair under each null that was run."""

    layer0: pd.DataFrame | None = None
    untrained: list[pd.DataFrame] = field(default_factory=list)  # one for each initialisation
    strangers: int = 0  # untrained probes of another architecture or layer
    rotated: pd.DataFrame | None = None  # a column of distances for each rotation


def null_kind(probe: ProbeOrigin) -> str:
    """Which null reference a probe is, if any."""
    if untrained_seed(probe.encoding) is not None:
        return "untrained"
    if probe.encoding.variant != "pretrained":
        return probe.encoding.variant
    return "layer0" if probe.encoding.layer == 0 else ""


def null_probes(probes: Mapping[str, ProbeOrigin], main: str) -> dict[str, str]:
    """For each kind of null, the listed probe that is most like the main one."""

    def likeness(name: str) -> tuple[bool, bool]:
        own, other = probes[main].encoding, probes[name].encoding
        return own.model == other.model, own.layer == other.layer

    by_kind = {
        kind: [name for name in probes if name != main and null_kind(probes[name]) == kind]
        for kind in ("layer0", "untrained")
    }
    return {kind: max(names, key=likeness) for kind, names in by_kind.items() if names}


def nulls_among(
    probes: Mapping[str, ProbeOrigin], main: str, rows_of: Callable[[str], pd.DataFrame]
) -> Nulls:
    if main not in probes:
        return Nulls()
    own, layer0 = probes[main].encoding, null_probes(probes, main).get("layer0")
    untrained = [name for name in probes if name != main and null_kind(probes[name]) == "untrained"]
    # A probe's seed makes no new initialisation.
    alike = {
        encoding.variant: name
        for name in reversed(untrained)
        if ((encoding := probes[name].encoding).model, encoding.layer) == (own.model, own.layer)
    }
    return Nulls(
        rows_of(layer0) if layer0 else None,
        list(map(rows_of, reversed(alike.values()))),
        strangers=0 if alike else len(untrained),
    )


def null_distributions(
    tester: ClaimTester, verdicts: Sequence[Decision], nulls: Nulls
) -> Iterator[Control | NullDistribution]:
    rotations, untrained = (Control(name=n, title=TITLES[n]) for n in ("rotations", "untrained"))
    if response_columns(tester.formula) != [SQUARED_DISTANCE]:
        yield replace(rotations, skipped="the response is not the probe's distance")
    elif nulls.rotated is None:
        cause = "it needs the word vectors, which a workflow run has and a bare table has not"
        yield replace(rotations, skipped=f"this null is unavailable, as {cause}")
    else:
        yield _among(rotations, tester, verdicts, partial(_rotated, tester.formula, nulls.rotated))

    count = len(nulls.untrained)
    if not count:
        why = "uninformative, as no untrained probe has the study's own model and layer"
        yield replace(untrained, skipped=why if nulls.strangers else NOT_RUN)
    elif count < INITIALISATIONS:
        had = counted(count, "initialisation")
        yield replace(
            untrained, skipped=f"uninformative, with {had} of the {INITIALISATIONS} it needs"
        )
    else:
        untrained.probe = nulls.untrained[0][PROBE].iloc[0]
        tables = [aligned(rows, tester.rows) for rows in nulls.untrained]

        def responses(index: pd.Index) -> Iterator[Matrix]:
            return (values_of(own.reindex(index), tester.formula)[:, None] for own in tables)

        yield _among(untrained, tester, verdicts, responses)


def _rotated(formula: Formula, distances: pd.DataFrame, index: pd.Index) -> Iterator[Matrix]:
    for start in range(0, distances.shape[1], DRAWS_AT_A_TIME):
        part = distances.iloc[:, start : start + DRAWS_AT_A_TIME].reindex(index)
        if formula.response.is_computed:
            tables = (own.to_frame(SQUARED_DISTANCE) for _, own in part.items())
            yield np.column_stack([values_of(own, formula) for own in tables])
        else:
            yield part.to_numpy(float)


def _among(
    control: Control, tester: ClaimTester, verdicts: Sequence[Decision], draws: Draws
) -> Control | NullDistribution:
    """On all sentences, as the filter would favour the probe that it was made with."""
    try:
        found = [
            _set_among(tester, claim, verdict.direction or claim.sign, draws)
            for claim, verdict in zip(tester.claims, verdicts, strict=True)
        ]
    except UnfittableError as error:
        return replace(control, skipped=f"its response has no value: {error}".removesuffix("."))
    count = max(len(effects) for _, effects in found)
    return NullDistribution(
        **control.given(),
        rows=[row for row, _ in found],
        is_null=True,
        draws=[effects.round(4).tolist() or [0.0] * count for _, effects in found],
    )


def _set_among(
    tester: ClaimTester, claim: Contrast, direction: int, draws: Draws
) -> tuple[NullResult, Matrix]:
    """Each draw's rows get the weights that the claim's test gave the real ones."""
    estimated, label = tester.whole.of(claim), claim_of(claim).given(ContrastLabel)
    row, unknown = estimated.difference, np.empty(0)
    if not estimated.row_weights or not row.is_testable:
        return NullResult(**label, obstacle=row.obstacle or "untestable"), unknown
    assert row.se is not None
    weights = estimated.row_weights()
    rows = tester.rows.loc[weights.index]
    model = tester.model_of(claim) if isinstance(tester, DerivedTester) else None
    codes = model.rows.loc[rows.index, CELL.column].to_numpy(int) if model else cell_codes(rows)

    def standardised(values: Matrix) -> Matrix:
        spread = spread_of(values, codes)
        return np.asarray(weights.to_numpy() @ values / np.where(spread > 0, spread, np.inf))

    values = values_of(rows, tester.formula)
    effect, error = float(standardised(values)), row.se / (spread_of(values, codes) or np.inf)
    effects = np.concatenate(list(map(standardised, draws(rows.index))))
    if not np.isfinite(effects).all():
        return NullResult(**label, obstacle="no rows"), unknown
    # A t distribution fitted to the draws varies less from run to run than their ranks do.
    df, apart = len(effects) - 1, effect - effects.mean()
    variance = max(effects.var(ddof=1) * (1 + 1 / len(effects)), np.finfo(float).eps)
    margin = special.stdtrit(df, 1 - LEVEL / 2) * variance**0.5
    total = variance + error**2  # other items would give another effect
    test = Estimate.of(apart, total, total**2 / (variance**2 / df + error**4 / (row.df or np.inf)))
    side = direction or np.sign(effect)
    return NullResult(
        **label,
        effect_size=effect,
        null_lower=effects.mean() - margin,
        null_upper=effects.mean() + margin,
        percentile=100 * special.stdtr(df, apart / variance**0.5),
        p=test.p,
        holds=bool(test.p < LEVEL and side * effect > 0 and side * apart > 0),
    ), effects
