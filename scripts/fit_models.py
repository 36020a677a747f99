from treeprobe._internal.inference.coefficients import write_coefficients, write_derived_model
from treeprobe._internal.inference.measure_analysis import MeasureAnalysis
from treeprobe._internal.inference.study_analysis import analyse_study
from treeprobe._internal.workflow.job_settings import FitSettings
from treeprobe._internal.workflow.script_flags import Input, Output


def main(
    settings: FitSettings,
    fits: Output,
    coefficients: Output,
    derived: Output | None = None,
    model_rows: Output | None = None,
    **files: list[Input],
) -> None:
    plans = settings.measures
    found = analyse_study(
        [p.measure.part("analysis", MeasureAnalysis).load(p, files) for p in plans]
    )
    found.save(fits)
    write_coefficients(coefficients, found.first, plans[0].analysis)
    if derived and model_rows:
        write_derived_model(derived, model_rows, found)
