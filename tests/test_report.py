"""The report, from distance tables of every awkward kind."""

import html
import re
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from designs import analyse_table

from treeprobe._internal.design.plans import AnalysisPlan, OwnColumns
from treeprobe._internal.findings.design_check import DesignCheck
from treeprobe._internal.findings.differences import Decision, Difference
from treeprobe._internal.inference import own_formula
from treeprobe._internal.inference.verdicts import with_verdict
from treeprobe._internal.measures.distance.joining import join_conditions
from treeprobe._internal.measures.distance.report import write_table_report
from treeprobe._internal.measures.distance.report.sections import DistanceResults
from treeprobe._internal.measures.distance.table import Distances
from treeprobe._internal.mixed import components_fit as fit
from treeprobe._internal.mixed import linear as mixed
from treeprobe._internal.project.project import Project
from treeprobe._internal.project.stage_settings import outline_of
from treeprobe._internal.records import replace
from treeprobe._internal.report.page import Page
from treeprobe._internal.report.verdict_sentences import finding


@pytest.fixture
def report(finished, tmp_path, monkeypatch):
    """The page's text, after `change` has altered the finished study's rows."""
    monkeypatch.chdir(finished.folder)
    results = finished.folder / "results/studies/toy"
    config = {"treebanks": {"toy": {"train": "train.conllu", "dev": "dev.conllu"}}}
    study = replace(outline_of(Project(config).study("toy")), filter=True)

    def write(change, formula="squared_distance ~ condition + (1 | verb)"):
        parts = list(map(Distances.load, sorted(results.glob("conditions/*/*"))))
        rows = pd.concat([part.table.to_pandas() for part in parts], ignore_index=True)
        changed = Distances(pa.Table.from_pandas(change(rows.assign(in_mst=True))), parts[0].probes)
        table = join_conditions([changed], OwnColumns()).table.to_pandas()
        follow_up = "squared_distance ~ 1 + (1 | verb)"
        plan = AnalysisPlan(conditions=["Near", "Behind"], formula=formula, follow_up=follow_up)
        fits = analyse_table(table, plan, changed.probes)
        page = Page(tmp_path / "report.html", tmp_path / "figures", tmp_path / "tables")
        design = DesignCheck.load(results / "design.json")
        write_table_report(
            page, DistanceResults(study, table, fits, changed.probes, [changed]), design
        )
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
        (
            lambda r: r.assign(in_mst=r.condition != "Behind"),
            "Behind has no sentence where the probe",
        ),
        (lambda r: r.assign(in_mst=r.condition != "Near"), "Behind replaces Near as the reference"),
        (lambda r: r.assign(in_mst=False), "could not be fitted. There are no complete rows"),
        (lambda r: r.assign(squared_distance=r.index // 6 / 10), "The fit is singular"),
    ],
)
def test_the_report_says_what_happened(report, change, said):
    assert re.search(said, html.unescape(report(change)))


def test_aliasing_and_failure_to_converge_are_reported(report, monkeypatch):
    monkeypatch.setattr(own_formula, "fit_mixed", partial(mixed.fit_mixed, iterations=1))
    monkeypatch.setattr(fit, "MOST_STEPS", 1)
    page = report(
        lambda rows: rows, "squared_distance ~ condition + linear_distance + (condition | verb)"
    )
    assert "cannot tell linear_distance from the other columns" in page
    assert "undecided, as the fit did not converge" in page


def test_a_finding_follows_the_verdict_and_has_no_rule_of_its_own():
    row = Difference(
        condition="B", baseline="A", distances=[8, 9, 10], estimate=-0.2, lower=-0.3, upper=-0.1,
    )  # fmt: skip
    assert finding(with_verdict(row, 0.04), "squared_distance", "") == (
        "The two words are closer together in B than in A: the difference at linear distances "
        "8 to 10 is −0.200 (95% interval −0.300 to −0.100; corrected p = .040)."
    )
    for undecided in (with_verdict(row, 0.06), Decision(**row.given(), p_holm=0.04)):
        assert finding(undecided, "squared_distance", "").startswith("B does not differ reliably")
