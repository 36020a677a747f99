from pydantic import Json

from treeprobe.core._design.study import AnalysisPlan
from treeprobe.core._running.scripts import Input, Output
from treeprobe.core._stored.distances import Distances, read_rotated
from treeprobe.stats._analysis import analyse_table
from treeprobe.stats._coefficients import write_coefficients, write_derived_model


def main(
    distances: Input,
    plan: Json[AnalysisPlan],
    fits: Output,
    coefficients: Output,
    tables: list[Input] = [],  # noqa: B006
    derived: Output | None = None,
    model_rows: Output | None = None,
) -> None:
    measured = Distances.load(distances)
    table = measured.table.to_pandas()
    found = analyse_table(table, plan, measured.probes, rotated=read_rotated(tables))
    found.save(fits)
    write_coefficients(coefficients, found, plan)
    if derived and model_rows:
        write_derived_model(derived, model_rows, found)
