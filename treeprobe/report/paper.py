"""What a paper needs from a study: tables, a methods paragraph, citations and an R script."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import jinja2

from treeprobe import __version__
from treeprobe.core._findings import thresholds
from treeprobe.core._stored.atomic import write_text
from treeprobe.report import latex, wording

Record = Mapping[str, Any]

# How the methods paragraph cites each entry of references.bib.
CITATIONS = {
    "hewitt2019structural": "(Hewitt and Manning, 2019)",
    "kuznetsova2017lmertest": "(Kuznetsova et al., 2017)",
    "treeprobe": "(the treeprobe developers)",
}


def methods_paragraph(sections: Sequence[Record], **run: Any) -> str:
    return " ".join(_render("methods.txt", sections=sections, cite=CITATIONS, **run).split())


def write_paper(folder: Path, sections: Sequence[Record], methods: str) -> None:
    cited = latex.escape(methods)
    for key, text in CITATIONS.items():
        cited = cited.replace(text, rf"\citep{{{key}}}")
    files = {
        "methods.txt": f"{methods}\n",
        "methods.tex": f"% Needs \\usepackage{{natbib}} and references.bib.\n{cited}\n",
        "references.bib": _render("references.bib"),
    }
    for section in sections:
        files |= latex.study_tables(section, section["suffix"])
        if "for_r" in section and "failure" not in section["fit"]:
            files[f"refit{section['suffix']}.R"] = _render("refit.R", **section)
    for name, text in files.items():
        write_text(folder / name, text)


def _render(template: str, **values: Any) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    # A JSON string is also an R string, so a user's text cannot become code.
    environment.filters |= wording.FILTERS | {"r": lambda t: json.dumps(t, ensure_ascii=False)}
    return environment.get_template(template).render(version=__version__, rule=thresholds, **values)
