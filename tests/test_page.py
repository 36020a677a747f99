"""The finished report in a real browser, and its tables in LaTeX."""

import html
import json
import re
import shutil
import subprocess

import pytest
from support import need

from treeprobe.report.latex import booktabs

# The report allows no script, so a page around it does the measuring.
FRAME = """<iframe src="{url}" width="{width}" height="700" onload="
  const page = this.contentDocument;
  document.title = JSON.stringify({{
    verdicts: page.querySelector('.verdicts').getBoundingClientRect().bottom,
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    images: [...page.images].map(image => image.naturalWidth),
    open: page.querySelectorAll('details[open]').length,
    links: [...page.links].map(link => !!page.getElementById(link.hash.slice(1))),
  }})"></iframe>"""


@pytest.mark.slow
@pytest.mark.parametrize("width", [1100, 400])
def test_the_verdicts_are_on_the_first_screen_and_every_figure_loads(finished, tmp_path, width):
    need(shutil.which("chromium"), "chromium on PATH")
    url = (finished.folder / "results/studies/toy/report.html").as_uri()
    (frame := tmp_path / "frame.html").write_text(FRAME.format(url=url, width=width))
    shown = subprocess.check_output(
        ["chromium", "--headless", "--no-sandbox", "--disable-gpu", "--dump-dom",
         "--disable-background-networking", "--allow-file-access-from-files",
         f"--user-data-dir={tmp_path / 'profile'}", frame.as_uri()],
        text=True, timeout=120,
    )  # fmt: skip
    seen = json.loads(html.unescape(re.search("<title>(.*)</title>", shown)[1]))
    assert 0 < seen["verdicts"] < 700
    assert (seen["overflow"], seen["open"]) == (0, 0)
    assert len(seen["images"]) > 4
    assert all(seen["images"] + seen["links"])


def test_latex_prints_users_text_as_text(finished, tmp_path):
    if not (shutil.which("pdflatex") and shutil.which("pdftotext")):
        pytest.skip("needs pdflatex and pdftotext")
    odd = [r"\input{missing}", "[x]", "*50%&$#"]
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
