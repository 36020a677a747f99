"""Sets the claims about one contrast side by side, and says whether their measures agree."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from treeprobe._internal.design.contrasts import is_same_contrast
from treeprobe._internal.findings.differences import ClaimResult
from treeprobe._internal.report.measure_wording import quoted_regions
from treeprobe._internal.report.statements import Statement
from treeprobe._internal.running.warnings import joined


@dataclass
class Answer:
    """One contrast. If several measures test it, it has a statement for each."""

    statements: list[Statement]

    @property
    def name(self) -> str:
        """The user's, if the statements do not have several."""
        names = {each.row.name for each in self.statements} - {""}
        return names.pop() if len(names) == 1 else ""

    @property
    def agreement(self) -> str:
        """Whether the measures agree. Where they test the same regions, it is about those."""
        measures = {each.measure for each in self.statements}
        if len(measures) < 2:
            return ""
        by_site: dict[str, list[Statement]] = {}
        for each in self.statements:
            by_site.setdefault(each.site.site, []).append(each)
        shared = {s: own for s, own in by_site.items() if {e.measure for e in own} == measures}
        if not shared or len(by_site) == 1:
            return f"In these {len(self.statements)} tests, {_agreement(self.statements)}."
        return " ".join(f"At {quoted_regions(s)}, {_agreement(own)}." for s, own in shared.items())


def grouped(statements: Sequence[Statement]) -> Iterator[Answer]:
    """Those of one contrast go together, if they are of more than one measure."""
    groups: list[list[Statement]] = []
    for each in statements:
        same = (g for g in groups if is_same_contrast(g[0].row.all_weights, each.row.all_weights))
        if group := next(same, None):
            group.append(each)
        else:
            groups.append([each])
    for group in groups:
        if len({each.measure for each in group}) > 1:
            yield Answer(sorted(group, key=lambda each: not each.row.sign))
        else:
            yield from (Answer([each]) for each in group)


def _agreement(statements: Sequence[Statement]) -> str:
    decided = [each for each in statements if each.row.direction]
    deciding = list(dict.fromkeys(each.measure for each in decided))
    if not decided:
        return "no measure settles it"
    if len(deciding) == 1:
        return f"a difference is found only in {deciding[0]}, which need not be a disagreement"
    first, is_predicted = statements[0].row.all_weights, all(each.row.sign for each in decided)

    def way(row: ClaimResult) -> int:
        """1 if it goes as predicted, or else as the first claim is written."""
        return row.direction * (row.sign if is_predicted else 1 if row.all_weights == first else -1)

    outcomes = {(each.measure, way(each.row)) for each in decided}
    if len(outcomes) > len(deciding):
        return "the answer depends on where it is measured"
    names, is_split = joined(deciding), len({own for _, own in outcomes}) > 1
    apart = ", leaving aside what is undecided" * (len(decided) < len(statements))
    if is_split and is_predicted:
        return f"{names} disagree: the prediction holds in one, and fails in another"
    if is_split:
        return f"{names} each show a difference, but in opposite directions"
    if is_predicted:
        return f"{names} agree{apart}: the prediction is {decided[0].row.verdict} in each"
    return f"{names} agree{apart}: each shows a difference, in the same direction"
