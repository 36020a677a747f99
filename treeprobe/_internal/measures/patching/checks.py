"""The faults of a study's patching that show in its sentences."""

from treeprobe._internal.checks.design_faults import Conditions
from treeprobe._internal.checks.measure_checks import MeasureChecks
from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.measures.patching.design import design_of
from treeprobe._internal.measures.patching.items import outcome_warnings
from treeprobe._internal.measures.patching.request import Request
from treeprobe._internal.running.warnings import counted


class PatchingChecks(MeasureChecks):
    def errors(self, study_file: object, conditions: Conditions) -> list[str]:
        request = Request.model_validate(self.plan.options["request"])
        try:
            self._design = design_of(conditions, request, f"{study_file}, key patching")
        except TreeprobeError as error:
            return error.problems
        return []

    def warnings(self, conditions: Conditions) -> list[str]:
        return list(outcome_warnings(self._design.swaps, self._design.request))

    def notes(self) -> list[str]:
        swaps, request = self._design.swaps, self._design.request
        items, first = counted(len({each.item for each in swaps}), "item"), swaps[0]
        return [
            f"Patching has {items}, and up to {len(swaps) * len(request.cells):,} patches. In the "
            f"first, '{first.source.text_of(request.sites[0])}' of '{first.source.sentence.text}' "
            f"goes into '{first.base.sentence.text}'. The outcome is the {request.outcome}."
        ]
