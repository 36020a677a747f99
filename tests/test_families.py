"""Families of claims, and the intervals that stand beside their verdicts."""

import json

import numpy as np
import pytest
from designs import grid, two_by_two
from scipy import stats

from treeprobe import judge
from treeprobe._internal.design.contrasts import Contrast
from treeprobe._internal.design.plans import AnalysisPlan
from treeprobe._internal.inference.source_tests import with_counterparts


def test_a_claim_is_corrected_only_for_its_own_family():
    table = two_by_two().eval("y = y + 0.8 * (condition == 'A')")
    others = [{"claim": f"{a} > {b}", "family": "Exploratory"} for a, b in ("AC", "AD", "BC")]
    found = judge(table, [{"claim": "A > B", "family": "planned"}, *others], "item", "y").verdicts
    apart = [judge(table, own, "item", "y").verdicts["p"] for own in ("A > B", others)]
    assert found["p"].tolist() == pytest.approx(np.concatenate(apart))
    assert found["family"].tolist() == ["planned", *["exploratory"] * 3]


def test_counterparts_that_nobody_claimed_are_a_family_of_their_own():
    plans = [
        AnalysisPlan(conditions=[*"ABC"], hypotheses=[Contrast(*sides, 1, site)])
        for sides, site in (("AB", "pair"), ("AC", "verb"))
    ]
    found = with_counterparts(plans, [{"pair": "ABC"}, {"verb": "ABC"}])
    assert [[(c.baseline, c.family) for c in plan.hypotheses] for plan in found] == [
        [("B", ""), ("C", "unclaimed")], [("C", ""), ("B", "unclaimed")],
    ]  # fmt: skip


def many_claims(seed):
    table, draw = grid(item=range(20), condition=[*"ABCDEFGH"]), np.random.default_rng(seed)
    table["y"] = draw.normal(size=len(table)) + (table["condition"] > "A") * np.tile(
        draw.uniform(0, 1.4, 8), 20
    )
    return judge(table, [f"{name} > A" for name in "BCDEFGH"], "item", "y")


def test_a_shown_interval_excludes_zero_just_if_its_claim_is_decided():
    misleading = 0
    for result in map(many_claims, range(8)):
        found, power = result.verdicts, result.power
        is_uncertain = found["reason"] == "too uncertain"
        assert (found["level"] == 1 - 0.05 / max(1, is_uncertain.sum())).all()
        assert ((found["corrected_lower"] * found["corrected_upper"] < 0) == is_uncertain).all()
        margin = stats.t.isf(0.025, power["df"]) * power["se"]
        assert found["lower"].tolist() == pytest.approx(found["estimate"] - margin)
        misleading += (is_uncertain & (found["lower"] > 0)).sum()
    assert misleading > 2


def test_every_display_has_the_corrected_interval_and_its_level(tmp_path):
    result = many_claims(0)
    row = result.verdicts.query("reason == 'too uncertain'").iloc[0]
    result.report(tmp_path / "r.html", tmp_path)
    pages = (tmp_path / "r.html").read_text(), (tmp_path / "paper/verdicts.tex").read_text()
    for text in (*pages, result._repr_html_()):
        assert f"{100 * row['level']:.1f}".removesuffix(".0") + "% interval" in text.replace(
            "\\", ""
        )
        assert f"to {row['corrected_upper']:.3f}" in text
    assert f"{row['corrected_upper']:.4g}" in repr(result) and " lower" not in repr(result)


@pytest.mark.slow
def test_a_study_file_names_the_families(project):
    project.study(hypotheses=[{"claim": "Behind > Near", "family": "planned"}])
    assert "(planned)" in project.run()
    fits = json.loads((project.folder / "results/studies/toy/fits.json").read_text())
    assert fits["analyses"][0]["claims"][0]["family"] == "planned"
