from pydantic import Json

from treeprobe.core._design.study import AnalysisPlan
from treeprobe.core._running.scripts import Input, Output
from treeprobe.core._stored.distances import Distances
from treeprobe.stats._analysis import analyse_table
from treeprobe.stats._coefficients import write_coefficients


def main(distances: Input, plan: Json[AnalysisPlan], fits: Output, coefficients: Output) -> None:
    measured = Distances.load(distances)
    found = analyse_table(measured.table.to_pandas(), plan, measured.probes)
    found.save(fits)
    write_coefficients(coefficients, found, plan)
