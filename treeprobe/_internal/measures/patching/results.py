"""What is found about a study's patching, beside its verdicts."""

from treeprobe._internal.findings.differences import ClaimResult, Difference
from treeprobe._internal.findings.fits import MeasureFits
from treeprobe._internal.records import Record


class PatchOrigin(Record):
    revision: str = ""
    precision: str = ""
    start_token: bool | None = None
    made_with: dict[str, str] = {}
    probe: str = ""
    probe_layer: int | None = None


class PlacedClaim(Record):
    """A claim, and what its places have in common. A field that it compares is None."""

    result: ClaimResult
    patch: str  # in words
    site: str | None = None
    layer: int | None = None
    part: str | None = None
    swap: str | None = None
    grid: int = 0  # the number of the hypothesis that it is one cell of


class SwapTotal(Record):
    """How far the outcome of the source sentences lies from that of the base sentences."""

    swap: str
    total: Difference
    accuracy: float | None = None  # the share of bases that favour their own continuation
    agreeing: float  # the share of items whose total has the sign of the mean
    items: int


class Share(Record):
    """A mean effect over the mean total, with Fieller's 95% interval, if the total is decided."""

    patch: str
    effect: float
    total: float
    share: float | None = None
    lower: float | None = None
    upper: float | None = None


class RandomRank(Record):
    """A subspace's mean effect among those of one kind of random subspace."""

    patch: str
    part: str
    kind: str
    rank: int  # of the subspaces
    effect: float
    draws: list[float]
    is_tested: bool  # whether the test over items is against this kind

    @property
    def below(self) -> int:
        return sum(each < self.effect for each in self.draws)

    def p(self, direction: int) -> float:
        """Two-sided, for an effect that should lie on this side of the draws."""
        as_far = sum(direction * (each - self.effect) >= 0 for each in self.draws)
        return min(1, 2 * (as_far + 1) / (len(self.draws) + 1))


class MeanEffect(Record):
    swap: str
    part: str
    layer: int
    site: str
    effect: float


class PatchingFits(MeasureFits):
    """Of a grid, `analyses` has only one cell. `claims` has them all."""

    model: str
    outcome: str  # as in "odds of next"
    rank: int = 0  # of the probe's subspace, if it or the rest was patched
    origin: PatchOrigin
    claims: list[PlacedClaim]
    totals: list[SwapTotal]
    shares: list[Share]
    ranks: list[RandomRank]
    means: list[MeanEffect]
    examples: dict[str, dict[str, str]]  # by swap and site, the words of one base sentence

    @property
    def unit(self) -> str:
        return unit_of(self.outcome)


def unit_of(outcome: str) -> str:
    return "squared probe distance" if outcome.startswith("distance") else "bits"
