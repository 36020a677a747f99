"""Sets a standardised effect among those of probes or models that know no syntax."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy import special

from treeprobe._internal.design.columns import PROBE, SQUARED_DISTANCE
from treeprobe._internal.findings.analyses import Control, NullDistribution
from treeprobe._internal.findings.differences import ContrastLabel, Decision, NullResult
from treeprobe._internal.findings.probes import ProbeOrigin
from treeprobe._internal.findings.thresholds import INITIALISATIONS, LEVEL
from treeprobe._internal.inference.derived_model import CELL
from treeprobe._internal.inference.formula_contrasts import claim_of
from treeprobe._internal.inference.responses import (
    cell_codes,
    response_columns,
    spread_of,
    values_of,
)
from treeprobe._internal.inference.seeds import aligned
from treeprobe._internal.inference.tester import ClaimTester
from treeprobe._internal.mixed.model_matrices import Matrix, UnfittableError
from treeprobe._internal.records import replace
from treeprobe._internal.running.warnings import counted
from treeprobe._internal.storage.encoding import untrained_seed

TITLES = {
    "layer0": "Exceeds layer 0",
    "rotations": "Exceeds random rotations of the probe",
    "untrained": "Exceeds untrained models",
}
NOT_RUN = "not run; it needs a workflow run with 'controls: full'"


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
        each = (own.to_frame(SQUARED_DISTANCE) for _, own in nulls.rotated.items())
        yield _among(rotations, tester, verdicts, each, _central)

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
        each = (aligned(rows, tester.rows) for rows in nulls.untrained)
        yield _among(untrained, tester, verdicts, each, _predicted)


def _central(draws: Matrix) -> Matrix:
    """By rank, so that one more draw falls outside no more often than LEVEL."""
    tail = max(1, int((len(draws) + 1) * LEVEL / 2))
    return np.sort(draws)[[tail - 1, -tail]]


def _predicted(draws: Matrix) -> Matrix:
    """Where one more draw would fall: a few have no percentiles."""
    count = len(draws)
    margin = special.stdtrit(count - 1, 1 - LEVEL / 2) * draws.std(ddof=1) * (1 + 1 / count) ** 0.5
    return np.asarray(draws.mean() + np.array([-margin, margin]))


def _among(
    control: Control,
    tester: ClaimTester,
    verdicts: Sequence[Decision],
    draws: Iterator[pd.DataFrame],
    bounds: Callable[[Matrix], Matrix],
) -> Control | NullDistribution:
    """On all sentences, as the filter would favour the probe that it was made with."""
    rows = tester.rows.dropna(subset=response_columns(tester.formula))
    codes = rows[CELL.column].to_numpy(int) if CELL.column in rows else cell_codes(rows)
    estimated = list(map(tester.whole.of, tester.claims))
    weights = np.zeros((len(estimated), len(rows)))
    for place, each in zip(weights, estimated, strict=True):
        if each.row_weights:
            place[:] = each.row_weights().reindex(rows.index, fill_value=0)

    def effects(responses: pd.DataFrame) -> Matrix:
        values = values_of(responses.reindex(rows.index), tester.formula)
        return np.asarray(weights @ values / (spread_of(values, codes) or np.inf))

    try:
        own, nulls = effects(rows), np.array(list(map(effects, draws))).T
    except UnfittableError as error:
        return replace(control, skipped=f"its response has no value: {error}".removesuffix("."))
    results = []
    for claim, verdict, each, effect, null in zip(
        tester.claims, verdicts, estimated, own.tolist(), nulls, strict=True
    ):
        label = claim_of(claim).given(ContrastLabel)
        if not each.row_weights or not np.isfinite(null).all():
            results.append(NullResult(**label, obstacle=each.difference.obstacle or "no rows"))
            continue
        lower, upper = bounds(null).tolist()
        direction = verdict.direction or claim.sign or np.sign(effect)
        holds = bool(direction * effect > 0) and (
            effect > upper if direction > 0 else effect < lower
        )
        results.append(
            NullResult(**label, effect_size=effect, null_lower=lower, null_upper=upper, holds=holds)
        )
    rounded = np.nan_to_num(nulls).round(5).tolist()
    return NullDistribution(**control.given(), rows=results, is_null=True, draws=rounded)
