from pydantic import Json

from treeprobe.core._design.study import AnalysisPlan
from treeprobe.core._design.surprisal import SurprisalPlan
from treeprobe.core._running.scripts import Input, Output
from treeprobe.core._stored.distances import Distances, read_rotated_by_probe
from treeprobe.core._stored.surprisals import RegionSurprisals
from treeprobe.stats._coefficients import write_coefficients, write_derived_model
from treeprobe.stats._measures import analyse_study
from treeprobe.stats._surprisal import SurprisalTrial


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
    trial = None
    if surprisal and surprisal_plan:
        trial = SurprisalTrial(RegionSurprisals.load(surprisal), surprisal_plan)
    measured = Distances.load(distances) if distances else None
    found = analyse_study(measured, plan, None, trial, read_rotated_by_probe(tables + others))
    found.save(fits)
    write_coefficients(coefficients, found, plan)
    if derived and model_rows:
        write_derived_model(derived, model_rows, found)
