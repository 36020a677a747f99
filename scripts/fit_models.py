from pydantic import Json

from treeprobe._internal.design.plans import AnalysisPlan
from treeprobe._internal.design.regions import SurprisalPlan
from treeprobe._internal.inference.coefficients import write_coefficients, write_derived_model
from treeprobe._internal.inference.study_analysis import analyse_study
from treeprobe._internal.measures.distance.table import Distances, read_rotated_by_probe
from treeprobe._internal.measures.surprisal.analysis import SurprisalAnalysis
from treeprobe._internal.measures.surprisal.tables import RegionSurprisals
from treeprobe._internal.workflow.script_flags import Input, Output


def main(
    plan: Json[AnalysisPlan],
    fits: Output,
    coefficients: Output,
    distances: Input | None = None,
    tables: list[Input] = [],  # noqa: B006
    others: list[Input] = [],  # noqa: B006
    surprisal: Input | None = None,
    surprisal_plan: Json[SurprisalPlan | None] = None,
    derived: Output | None = None,
    model_rows: Output | None = None,
) -> None:
    tester = None
    if surprisal and surprisal_plan:
        tester = SurprisalAnalysis(RegionSurprisals.load(surprisal), surprisal_plan)
    measured = Distances.load(distances) if distances else None
    found = analyse_study(measured, plan, None, tester, read_rotated_by_probe(tables + others))
    found.save(fits)
    write_coefficients(coefficients, found, plan)
    if derived and model_rows:
        write_derived_model(derived, model_rows, found)
