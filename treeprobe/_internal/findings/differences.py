"""What the rows say about one contrast."""

from typing import Literal

from treeprobe._internal.records import Record

Verdict = Literal["supported", "contradicted", "differs", "undecided"]


class OfProbe(Record):
    """Which probe and word pair something is about. A bare table may name neither."""

    probe: str = ""
    model: str | None = None
    layer: int | None = None
    rank: int | None = None
    seed: int | None = None
    pair: str = ""


class Evidence(OfProbe):
    """It names its probe only where several probes' claims stand side by side."""

    left_out: str = ""  # the item that a control's refit did without

    condition: str = ""
    baseline: str = ""
    sign: int = 0
    distances: list[int] = []  # the linear distances that were compared
    condition_rows: int | None = None
    baseline_rows: int | None = None

    estimate: float | None = None
    se: float | None = None
    df: float | None = None
    t: float | None = None
    p: float | None = None
    lower: float | None = None
    upper: float | None = None
    effect_size: float | None = None
    weakness: str = ""  # why no p could settle the claim
    p_holm: float | None = None
    direction: int = 0  # the sign of a difference that is established
    verdict: Verdict = "undecided"
    reason: str = ""  # why it is undecided
    disagreement: str = ""  # what the choice that it depends on gives instead
    cautions: list[str] = []
    left_aside: str = ""  # the rows that have no match

    smallest_effect: float | None = None  # of interest, in the response's units
    scored_items: int | None = None  # set if the test is of the items' own contrast scores
    seeds: int = 1
    seed_sd: float | None = None  # of the estimate
    detectable: float | None = None  # the smallest effect that would be decided 80% of the time
    detectable_sd: float | None = None
    limited_by: str = ""  # the unit that gives the estimate most of its variance

    holds: bool = False  # under a control
    null_lower: float | None = None  # the range of a null's standardised effects
    null_upper: float | None = None
    survives: int = 0  # of the `controls`
    controls: int = 0
    joint_lower: float | None = None
    joint_upper: float | None = None
    obstacle: str = ""  # why there is no estimate
    weights: dict[str, float] = {}  # set unless it is of two conditions
    published: float | None = None  # what a paper's coefficients give; set by the report

    @property
    def is_testable(self) -> bool:
        return self.p is not None and not self.weakness
