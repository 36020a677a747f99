"""What is known of one contrast, after each step from its estimate to its controls."""

from typing import Annotated, Any, Literal

from treeprobe._internal.findings.thresholds import LEVEL
from treeprobe._internal.records import Record, stored_as

Verdict = Literal["supported", "contradicted", "differs", "undecided"]

# The order of these records' columns in a table, which a user's script may count on.
_COLUMNS = """
    probe model layer rank seed pair left_out condition baseline sign distances condition_rows
    baseline_rows estimate se df t p lower upper effect_size weakness p_holm direction verdict
    reason disagreement cautions left_aside smallest_effect scored_items seeds seed_sd detectable
    detectable_sd limited_by holds null_lower null_upper survives controls joint_lower joint_upper
    obstacle weights
""".split()


class ContrastLabel(Record):
    """Which contrast a result is about."""

    condition: str
    baseline: str
    sign: int = 0
    weights: dict[str, float] = {}  # set unless it is of two conditions
    family: str = ""  # the claims that are corrected together
    name: str = ""  # of its hypothesis, in the user's words

    def plain(self) -> dict[str, Any]:
        values = super().plain()
        return {name: values[name] for name in _COLUMNS if name in values} | values

    @property
    def all_weights(self) -> dict[str, float]:
        return self.weights or {self.condition: 1, self.baseline: -1}


class Difference(ContrastLabel):
    """A contrast's estimate and its test, before any correction."""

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

    obstacle: str = ""  # why there is no estimate
    weakness: str = ""  # why no p could settle the claim
    cautions: list[str] = []
    left_aside: str = ""  # the rows that have no match

    smallest_effect: float | None = None  # of interest, in the response's units
    smallest_effect_is: str = ""  # if it was given in standard deviations, then of what
    scored_items: int | None = None  # set if the test is of the items' own contrast scores
    limited_by: str = ""  # the unit that gives the estimate most of its variance
    rests_on: str = ""  # the sampled units of the rows that are compared
    sd: float | None = None  # of a row about its cell's mean: the unit of `effect_size`
    paired_sd: float | None = None  # of the items' own differences, if each has one
    seeds: int = 1
    seed_sd: float | None = None  # of the estimate

    @property
    def is_testable(self) -> bool:
        return self.p is not None and not self.weakness


class Decision(Difference):
    """After Holm's correction and the verdict rule."""

    p_holm: float | None = None
    direction: int = 0  # the sign of a difference that is established
    verdict: Verdict = "undecided"
    reason: str = ""  # why it is undecided
    # The interval that is shown. Unlike the 95% one, it excludes 0 just if `p_holm` is small.
    level: float | None = None
    corrected_lower: float | None = None
    corrected_upper: float | None = None

    @property
    def shown_interval(self) -> tuple[float, float | None, float | None]:
        """Its level and its ends. The result of an earlier release has only the 95% one."""
        if self.level is None:
            return 1 - LEVEL, self.lower, self.upper
        return self.level, self.corrected_lower, self.corrected_upper


class ClaimResult(Decision):
    """One of the study's claims, with its power and how it fared under other choices."""

    disagreement: str = ""  # what the choice that it depends on gives instead
    wording: str = ""  # what was found, where a measure has words of its own for it
    detectable: float | None = None  # the smallest effect that would be decided 80% of the time
    detectable_sd: float | None = None
    survives: int = 0  # of the `controls`
    controls: int = 0


class ControlResult(Decision):
    """A claim under one control."""

    holds: bool = False
    left_out: str = ""  # the item that this refit did without
    # The target's difference less the placebo's, which is what `holds` is about.
    excess: float | None = None
    excess_p: float | None = None


class NullResult(ContrastLabel):
    """A claim's standardised effect, and the range of those that a null gives."""

    effect_size: float | None = None
    null_lower: float | None = None
    null_upper: float | None = None
    percentile: float | None = None  # the share of the null's effects that lie below it, in %
    p: float | None = None  # of its distance from their mean, given its own standard error
    holds: bool = False
    obstacle: str = ""


class SiteLabel(Record):
    """Where something was measured, and with what. A bare table may name neither."""

    source: Annotated[str, stored_as("source", "probe")] = ""  # a probe, or a model
    model: str | None = None
    layer: int | None = None
    rank: int | None = None
    seed: int | None = None
    site: Annotated[str, stored_as("site", "pair")] = ""  # a word pair, or a region


class LabelledResult(ClaimResult, SiteLabel):
    """For where the claims of several sites or sources stand side by side."""

    joint_lower: float | None = None  # an interval that holds for the whole family at once
    joint_upper: float | None = None
