"""Figures for a paper: their order, labels, lines, panels and widths."""

import itertools

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy import stats
from support import jobs_in

import treeprobe
from treeprobe._internal.design.figures import FigureSettings
from treeprobe._internal.design.plans import StudyOutline
from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.findings.differences import ContrastLabel, LabelledResult
from treeprobe._internal.findings.fits import Agreement
from treeprobe._internal.project.project import Project
from treeprobe._internal.report.effects_figure import effects_figures
from treeprobe._internal.report.region_figure import constructions

LEVELS = ["Short", "Medium", "Long"]


def crossed(ordered=False):
    cells = itertools.product(sorted(LEVELS), ["NP", "CP"], range(8))
    table = pd.DataFrame(cells, columns=["Filler Length", "Type", "item"])
    table["Filler Length"] = pd.Categorical(table["Filler Length"], LEVELS, ordered=ordered)
    table["RT"] = np.random.default_rng(0).normal(400, 20, len(table))
    return treeprobe.judge(table, "Long > Short", "item", "RT", factors=["Filler Length", "Type"])


def joined_lines(axes):
    """Those that run from one place on the axis to another."""
    drawn = (line for line in axes.lines if line.get_linestyle() != "None")
    return [line for line in drawn if np.ptp(line.get_xdata()) > 0.5]


@pytest.mark.parametrize("ordered", [False, True])
def test_a_tables_order_and_capitals_are_kept_and_lines_join_only_what_has_an_order(ordered):
    figure = crossed(ordered).figures()["means"]
    [axes], [legend] = figure.axes, figure.legends
    assert [tick.get_text() for tick in axes.get_xticklabels()] == LEVELS
    assert (axes.get_xlabel(), axes.get_ylabel()) == ("Filler Length", "RT")
    assert legend.get_title().get_text() == "Type"
    assert len(joined_lines(axes)) == 2 * ordered


def test_every_figure_takes_the_width_and_can_be_restyled(tmp_path):
    figures = crossed().figures(width="8.5 cm")
    assert [each.get_figwidth() for each in figures.values()] == pytest.approx(
        [8.5 / 2.54] * len(figures)
    )
    means = figures["means"]
    means.set_size_inches(2.5, 2.5)
    means.savefig(tmp_path / "means.png")
    drawn = means.get_tightbbox()
    assert drawn.x0 >= 0 and drawn.y0 >= 0 and drawn.x1 <= 2.5 and drawn.y1 <= 2.5
    with pytest.raises(TreeprobeError, match=r"expected a width of 2\.6 to 20 inches"):
        crossed().figures(width=85)


def test_a_table_by_region_gets_intervals_and_a_panel_for_each_construction():
    cells = itertools.product(["a1", "a2", "b1", "b2"], ["verb", "next"], range(8))
    table = pd.DataFrame(cells, columns=["condition", "region", "item"])
    table["rt"] = np.random.default_rng(0).normal(400, 20, len(table))
    claims = [{"claim": f"{kind}1 > {kind}2", "for_each": "region"} for kind in "ab"]
    first, second = treeprobe.judge(table, claims, "item", "rt").figures()["regions"].axes
    assert [text.get_text() for text in second.get_legend().get_texts()] == ["b1", "b2"]
    own = table.query("condition == 'a1' and region == 'next'")["rt"]
    interval = first.collections[0].get_segments()[1][:, 1]
    assert interval == pytest.approx(stats.ttest_1samp(own, 0).confidence_interval())


def test_a_condition_in_no_claim_keeps_a_panel():
    study = StudyOutline(name="s", conditions={name: {} for name in "ABCDE"})
    claims = [ContrastLabel(condition=a, baseline=b) for a, b in ("AB", "CD")]
    assert list(constructions(study, claims).values()) == [["A", "B"], ["C", "D"], ["E"]]


def test_no_panel_of_items_is_left_out():
    row = LabelledResult(condition="A", baseline="B")
    full, empty = (Agreement(first=row, second=row, effects=own) for own in ({"1": (1, 2)}, {}))
    figures = effects_figures("both", [(each, "", "x", "y") for each in [full] * 10 + [empty]])
    assert {name: len(each.axes) for name, each in figures.items()} == {"both": 9, "both-2": 2}
    assert figures["both-2"].axes[1].texts[0].get_text() == "too few items have both effects"


@pytest.mark.parametrize(
    ("figures", "error"),
    [
        ("{labels: {Finit: x}}", "figures.labels: there is no condition, factor or level 'Finit'"),
        ("{order: [finite]}", "figures.order: there is no condition or level 'finite'"),
        ("{panels: kind}", "figures.panels: there is no factor 'kind'"),
        ("{labels: {Finite: x, Infinitive: x}}", "'x' would stand for 2 conditions"),
        ("{format: jpg}", "figures.format"),
        ("{width: wide}", "figures.width: expected a width"),
    ],
)
def test_a_mistake_in_a_studys_figures_is_named(figures, error, tmp_path):
    (tmp_path / "study.yaml").write_text(f"extends: example\nfigures: {figures}\n")
    with pytest.raises(TreeprobeError, match=error):
        Project({"studies": [str(tmp_path)]})


def test_a_finished_study_opens_with_its_own_numbers(finished, tmp_path):
    folder = finished.folder / "results/studies/toy"
    result, stored = treeprobe.open_study(folder), pd.read_csv(folder / "tables/verdicts.csv")
    assert result.verdicts["estimate"].tolist() == pytest.approx(stored["estimate"].tolist())
    assert result.verdicts[["measure", "site"]].values.tolist() == [["distance", "subject-verb"]]
    assert set(result.figures()) == {path.stem for path in folder.glob("figures/*.pdf")}
    means = finished.table().groupby(["condition", "verb"])["squared_distance"].mean()
    effects = result.item_effects("verb").set_index("verb")["effect"]
    assert effects.to_dict() == pytest.approx((means["Behind"] - means["Near"]).to_dict())
    assert set(result.controls["control"]) >= {"placebo", "rotations"}
    assert "Behind" in result.report(tmp_path / "again.html").read_text(encoding="utf-8")
    with pytest.raises(TreeprobeError, match="no measure 'surprisal'"):
        treeprobe.open_study(folder, "surprisal")
    with pytest.raises(TreeprobeError, match="not the folder of a finished study"):
        treeprobe.open_study(finished.folder)


@pytest.mark.slow
def test_a_studys_figure_settings_redraw_its_report_and_nothing_else(project):
    labels = {"Behind": "$behind$ it"}
    project.study(
        figures={"width": "3 in", "format": ["svg", "PNG"], "labels": labels, "order": "Behind"}
    )
    assert jobs_in(project.run()) == {"report_study/toy"}
    figures = project.folder / "results/studies/toy/figures"
    assert not list(figures.glob("*.pdf"))
    assert Image.open(figures / "means.png").width == 3 * 600
    drawn = (figures / "means.svg").read_text(encoding="utf-8")
    assert drawn.index(">$behind$ it<") < drawn.index(">Near<")


def test_levels_that_are_numbers_go_by_size_and_are_joined():
    cells = itertools.product([16, 2, 4], ["a", "b"], range(6))
    table = pd.DataFrame(cells, columns=["length", "kind", "item"])
    table["rt"] = np.random.default_rng(0).normal(400, 20, len(table))
    result = treeprobe.judge(
        table[["kind", "length", "item", "rt"]], "a > b", "item", "rt", factors=["length", "kind"]
    )
    [axes] = result.figures()["means"].axes
    assert [tick.get_text() for tick in axes.get_xticklabels()] == ["2", "4", "16"]
    assert len(joined_lines(axes)) == 2


def test_an_order_of_levels_orders_the_conditions_too():
    factors = {
        "size": dict(zip("ABCD", "ssll", strict=True)),
        "kind": dict(zip("ABCD", "xyxy", strict=True)),
    }
    settings = FigureSettings(order=["y", "l"]).for_design("ABCD", factors)
    assert settings.in_order("ABCD") == ["D", "B", "C", "A"]
