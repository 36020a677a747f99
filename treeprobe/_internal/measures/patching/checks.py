"""The faults of a study's patching that show in its sentences."""

from treeprobe._internal.checks.design_faults import Conditions
from treeprobe._internal.checks.measure_checks import MeasureChecks
from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.measures.patching.design import design_of
from treeprobe._internal.measures.patching.request import Request


class PatchingChecks(MeasureChecks):
    def errors(self, study_file: object, conditions: Conditions) -> list[str]:
        request = Request.model_validate(self.plan.options["request"])
        try:
            design_of(conditions, request, f"{study_file}, key patching")
        except TreeprobeError as error:
            return error.problems
        return []
