"""What a paper needs from a study: tables, a methods paragraph, citations and an R script."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from treeprobe.core._design.study import StudyOutline
from treeprobe.core._findings import thresholds
from treeprobe.core._findings.design_check import Findings
from treeprobe.core._findings.scores import SplitScores
from treeprobe.core._records import takes_plain
from treeprobe.core._stored.atomic import write_text
from treeprobe.core._stored.distances import ProbeOrigin
from treeprobe.report import latex
from treeprobe.report._sections import Section
from treeprobe.report._templates import render

# How the methods paragraph cites each entry of references.bib.
CITATIONS = {
    "hewitt2019structural": "(Hewitt and Manning, 2019)",
    "kuznetsova2017lmertest": "(Kuznetsova et al., 2017)",
    "treeprobe": "(the treeprobe developers)",
}


def methods_paragraph(sections: Sequence[Section], **run: Any) -> str:
    """`run` has the study and its design, and any probe and its scores."""
    return _methods(sections, **run)


@takes_plain
def _methods(
    sections: Sequence[Section],
    study: StudyOutline,
    design: Findings,
    probe: ProbeOrigin | None = None,
    scores: SplitScores | None = None,
) -> str:
    run = {"study": study, "design": design, "probe": probe, "scores": scores, "rule": thresholds}
    return " ".join(render("methods.txt", sections=sections, cite=CITATIONS, **run).split())


@takes_plain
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
        if section.for_r and not section.fit.failure:
            files[f"refit{section.suffix}.R"] = render("refit.R", **dict(section))
    for name, text in files.items():
        write_text(folder / name, text)
