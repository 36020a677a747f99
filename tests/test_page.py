"""A report's files for a paper: tables in LaTeX, and figures in PDF."""

import shutil
import subprocess
from pathlib import Path

import matplotlib
import pytest
from designs import two_by_two
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font

from treeprobe import judge
from treeprobe._internal.report import fonts
from treeprobe._internal.report.latex import booktabs, escape
from treeprobe._internal.report.page import Page
from treeprobe._internal.report.style import figure_style


def test_latex_prints_users_text_as_text(finished, tmp_path):
    if not (shutil.which("pdflatex") and shutil.which("pdftotext")):
        pytest.skip("needs pdflatex and pdftotext")
    odd = [r"\input{missing}", "[x]", "*50%&$#", "{long} & so set on a line of its own, 100%"]
    (tmp_path / "odd.tex").write_text(booktabs("a_b^c~", "odd", ["é"], [[text] for text in odd]))
    shutil.copytree(finished.folder / "results/studies/toy/paper", tmp_path, dirs_exist_ok=True)
    inputs = "".join(rf"\input{{{path.name}}}\clearpage" for path in tmp_path.glob("*.tex"))
    (tmp_path / "all.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs,natbib}\begin{document}"
        rf"{inputs}\end{{document}}"
    )
    subprocess.run(["pdflatex", "-halt-on-error", "all.tex"], cwd=tmp_path, check=True)
    printed = subprocess.check_output(["pdftotext", "all.pdf", "-"], cwd=tmp_path, text=True)
    for text in (*odd, "The stimuli were 96 sentences", "conditionBehind"):
        assert text in printed


def test_a_named_claim_keeps_its_name_in_latex_and_fits_the_page(tmp_path):
    name = "A finite clause puts the wh-word farther from its verb, in 100% of the items"
    claim = {"name": name, "claim": "(A - B) > (C - D)"}
    judge(two_by_two(), [claim], "item", "y").report(tmp_path / "r.html", tmp_path)
    assert f"{escape(name)}: (A - B) $>$ (C - D)" in (tmp_path / "paper/verdicts.tex").read_text()
    if not shutil.which("pdflatex"):
        pytest.skip("needs pdflatex")
    (tmp_path / "all.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs}"
        r"\begin{document}\input{paper/verdicts}\end{document}"
    )
    said = subprocess.check_output(["pdflatex", "-halt-on-error", "all.tex"], cwd=tmp_path)
    assert b"Overfull" not in said


def test_latex_gets_no_control_characters():
    assert escape("a\x1b[31mb\x07\x9b") == "a{[}31mb"


def test_a_pdf_takes_an_installed_font_or_warns(tmp_path, monkeypatch, capsys):
    # Among matplotlib's own fonts, STIX has this letter and DejaVu Sans does not.
    stix = Path(matplotlib.get_data_path(), "fonts/ttf/STIXGeneral.ttf")
    monkeypatch.setattr(fonts, "_installed", lambda: {"STIXGeneral": FT2Font(str(stix))})
    page = Page(tmp_path / "r.html", tmp_path, tmp_path)
    with figure_style():
        figure = Figure()
        figure.add_subplot().set_xticks([0, 1], ["Ⓐ", "猫"])
        page.figure("f", figure)
    assert b"STIXGeneral" in (tmp_path / "f.pdf").read_bytes()
    assert "No installed font has the letters 猫, so" in capsys.readouterr().err
