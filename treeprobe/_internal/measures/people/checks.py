"""People's regions are those of their own file, so the sentences need not have them."""

from treeprobe._internal.checks.design_faults import Conditions
from treeprobe._internal.checks.measure_checks import MeasureChecks


class PeopleChecks(MeasureChecks):
    def errors(self, study_file: object, conditions: Conditions) -> list[str]:
        return []
