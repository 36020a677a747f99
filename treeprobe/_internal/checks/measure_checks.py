"""What the design check asks of one measure. A measure's `checks.py` may have a subclass."""

from treeprobe._internal.checks.design_faults import Conditions
from treeprobe._internal.checks.regions import region_faults, unseen_regions
from treeprobe._internal.design.columns import REGION
from treeprobe._internal.design.plans import MeasurePlan


class MeasureChecks:
    def __init__(self, plan: MeasurePlan) -> None:
        self.plan, self._has_regions = plan, plan.measure.site == REGION

    def errors(self, study_file: object, conditions: Conditions) -> list[str]:
        return list(region_faults(study_file, conditions, self.plan)) if self._has_regions else []

    def warnings(self, conditions: Conditions) -> list[str]:
        """It is called only if there is no error."""
        is_seen_in_order = self._has_regions and self.plan.decoder
        return list(unseen_regions(conditions, self.plan)) if is_seen_in_order else []

    def notes(self) -> list[str]:
        """Likewise. They say how the study was understood."""
        return []
