"""What a paper needs from a study: tables, a methods paragraph, citations and an R script."""

from collections.abc import Sequence
from pathlib import Path

from treeprobe._internal.design.plans import StudyOutline
from treeprobe._internal.findings.design_check import DesignCheck
from treeprobe._internal.findings.fitted_models import RefitInR
from treeprobe._internal.report import latex
from treeprobe._internal.report.measure_report import MeasureReport
from treeprobe._internal.report.rendering import render
from treeprobe._internal.report.sections import Section
from treeprobe._internal.storage.own_files import write_own

# How the methods paragraph cites each entry of references.bib.
CITATIONS = {
    "hewitt2019structural": "(Hewitt and Manning, 2019)",
    "kuznetsova2017lmertest": "(Kuznetsova et al., 2017)",
    "pimentel2024compute": "(Pimentel and Meister, 2024)",
    "kauf2023better": "(Kauf and Ivanova, 2023)",
    "treeprobe": "(the treeprobe developers)",
}


def methods_paragraph(
    study: StudyOutline, design: DesignCheck, parts: Sequence[MeasureReport]
) -> str:
    run = {"study": study, "design": design, "parts": parts, "cite": CITATIONS}
    return " ".join(render("methods.txt", [part.measure for part in parts], **run).split())


def write_paper(folder: Path, sections: Sequence[Section], methods: str) -> None:
    cited = latex.escape(methods)
    for key, text in CITATIONS.items():
        cited = cited.replace(text, rf"\citep{{{key}}}")
    files = {
        "methods.txt": f"{methods}\n",
        "methods.tex": f"% Needs \\usepackage{{natbib}} and references.bib.\n{cited}\n",
        "references.bib": render("references.bib"),
    }
    for section in sections:
        files |= latex.study_tables(section, section.suffix)
        files |= _scripts(section)
    for name, text in files.items():
        write_own(folder / name, text.encode())


def _is_current(for_r: RefitInR) -> bool:
    """An earlier release's fits do not say how to repeat each claim's test."""
    return all(claim.method for claim in for_r.claims)


def _scripts(section: Section) -> dict[str, str]:
    """refit.R is of the verdicts' model; without one, of the study's own formula."""
    model, own = section.derived, None if section.fit.failure else section.for_r
    scripts = []
    if (
        model
        and model.for_r
        and section.claims
        and section.has_model_rows
        and _is_current(model.for_r)
    ):
        coding = model.fits[0].coding["scheme"] if model.fits else "treatment"
        scripts.append((model.for_r, "the tests behind the verdicts", "model_rows", coding))
    if own:
        scripts.append((own, "the study's own formula", "distances", section.fit.coding["scheme"]))
    names = [f"{stem}{section.suffix}.R" for stem in ("refit", "refit-formula")]
    return {
        name: render(
            "refit.R", name=name, for_r=for_r, subject=subject, table=table, coding=coding,
            pair=section.site_prefix + section.site, filter=section.filter,
            seeds=len(model.probes) if model else 1,
        )
        for name, (for_r, subject, table, coding) in zip(names, scripts, strict=False)
    }  # fmt: skip
