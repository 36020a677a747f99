"""The report, from distance tables of every awkward kind."""

import html
import re
from functools import partial

import numpy as np
import pandas as pd
import pytest
from pyarrow import Table

from treeprobe.core._stored.parquet import read_table, write_table
from treeprobe.plan import steps
from treeprobe.plan.project import Project
from treeprobe.report.page import Page
from treeprobe.report.study import write_study_report
from treeprobe.report.wording import contrast_sentence
from treeprobe.stats import analysis, mixed
from treeprobe.stats.collect import collect_distances


@pytest.fixture
def report(finished, tmp_path, monkeypatch):
    """The page's text, after `change` has altered the finished study's rows."""
    monkeypatch.chdir(finished.folder)
    results = finished.folder / "results/studies/toy"
    config = {"treebanks": {"toy": {"train": "train.conllu", "dev": "dev.conllu"}}}
    study = steps.report_study(Project(config), "toy").settings["study"] | {"filter": True}

    def write(change, formula="squared_distance ~ condition + (1 | verb)"):
        parts = [read_table(path, "distances") for path in sorted(results.glob("conditions/*/*"))]
        rows = pd.concat([part.to_pandas() for part, _ in parts], ignore_index=True)
        table, distances, fits = (tmp_path / name for name in ("t", "d", "f"))
        changed = Table.from_pandas(change(rows.assign(in_mst=True)))
        write_table(table, changed, "distances", parts[0][1])
        collect_distances([table], distances, {}, {})
        analysis.analyse_study(
            distances, fits, tmp_path / "c", ["Near", "Behind"], formula=formula, filter=True,
            follow_up="squared_distance ~ 1 + (1 | verb)",
        )  # fmt: skip
        page = Page(tmp_path / "report.html", tmp_path / "figures", tmp_path / "tables")
        write_study_report(page, study, results / "design.json", distances, fits, [table])
        return page.path.read_text(encoding="utf-8")

    return write


def noise(rows):
    return np.random.default_rng(0).normal(size=len(rows)) / 100


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (
            lambda r: r.assign(squared_distance=1 + (r.condition == "Behind") + noise(r)),
            r"farther apart in Behind than in Near: the difference is (1\.00|0\.99)",
        ),
        (lambda r: r.assign(in_mst=r.condition != "Behind"), "Behind has no sentence that passes"),
        (lambda r: r.assign(in_mst=r.condition != "Near"), "Behind replaces Near as the reference"),
        (lambda r: r.assign(in_mst=False), "could not be fitted. There are no complete rows"),
        (
            lambda r: r.assign(in_mst=(r.condition == "Near") | (r.index < 9)),
            "undecided, as Behind has only 9 rows",
        ),
        (lambda r: r.assign(squared_distance=r.index // 6 / 10), "The fit is singular"),
    ],
)
def test_the_report_says_what_happened(report, change, said):
    assert re.search(said, html.unescape(report(change)))


def test_aliasing_and_failure_to_converge_are_reported(report, monkeypatch):
    monkeypatch.setattr(analysis, "fit_mixed", partial(mixed.fit_mixed, iterations=1))
    page = report(
        lambda rows: rows, "squared_distance ~ condition + linear_distance + (condition | verb)"
    )
    assert "cannot tell linear_distance from the other columns" in page
    assert "undecided, as the fit did not converge" in page


def test_a_difference_is_claimed_only_when_its_corrected_p_is_small():
    row = {
        "condition": "B", "baseline": "A", "distances": [8, 9, 10], "condition_rows": 99,
        "baseline_rows": 99, "estimate": -0.2, "lower": -0.3, "upper": -0.1, "p": 0.01,
    }  # fmt: skip
    assert contrast_sentence(row | {"p_holm": 0.04}, True) == (
        "The two words are closer together in B than in A: the difference at linear distances "
        "8 to 10 is −0.200 (95% interval −0.300 to −0.100; corrected p = .040)."
    )
    assert contrast_sentence(row | {"p_holm": 0.06}, True).startswith("B does not differ reliably")
