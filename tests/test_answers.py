"""The first screen's words, against numbers that are worked out here."""

import html
import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import treeprobe
from treeprobe._internal.design.figures import FigureSettings
from treeprobe._internal.design.plans import StudyOutline
from treeprobe._internal.design.suites import SuiteOutline
from treeprobe._internal.findings.analyses import SiteAnalysis
from treeprobe._internal.findings.design_check import DesignCheck
from treeprobe._internal.findings.differences import ClaimResult
from treeprobe._internal.findings.fits import Fits
from treeprobe._internal.measures import people, surprisal
from treeprobe._internal.measures.people.results import PeopleFits
from treeprobe._internal.measures.surprisal.results import SurprisalFits
from treeprobe._internal.report.answers import Answers


def table_of(means, seed=0, items=12, noise=0.3):
    draw = np.random.default_rng(seed)
    rows = [(name, item, mean + item) for name, mean in means.items() for item in range(items)]
    table = pd.DataFrame(rows, columns=["condition", "item", "rating"])
    return table.assign(rating=table["rating"] + draw.normal(0, noise, len(table)))


def first_screen(result, tmp_path):
    page = result.report(tmp_path / "r.html").read_text(encoding="utf-8")
    shown = page.partition('<div class="opening">')[2].partition('<h2 id="pictures">')[0]
    return " ".join(html.unescape(re.sub("<[^>]+>", " ", shown)).split())


@pytest.mark.parametrize("seed", range(6))
def test_the_words_give_the_direction_size_and_interval_of_a_paired_t_test(seed, tmp_path):
    draw = np.random.default_rng(seed)
    table = table_of({"a": draw.normal(0, 0.3), "b": 0}, seed)
    first, second = draw.permutation(["a", "b"])
    relation = draw.choice([">", "<"])
    said = first_screen(
        treeprobe.judge(table, f"{first} {relation} {second}", "item", "rating"), tmp_path
    )
    wide = table.pivot(index="item", columns="condition", values="rating")
    test, effects = stats.ttest_rel(wide[first], wide[second]), wide[first] - wide[second]
    words = {">": "higher", "<": "lower"}
    assert f"Predicted: Rating is {words[relation]} in {first} than in {second}." in said
    pattern = rf"is (\w+) in {first}, by (\S+) \(95% interval (?:from )?(\S+) (\1 )?to ([\d.]+)"
    way, size, start, spans_zero, end = re.search(pattern, said).groups()
    assert way == words[">" if effects.mean() > 0 else "<"]
    ends = sorted(np.sign(effects.mean()) * np.array(test.confidence_interval()))
    shown = [
        float(size),
        *((-float(end), float(start)) if spans_zero else map(float, (start, end))),
    ]
    assert shown == pytest.approx([abs(effects.mean()), *ends], abs=0.005)
    lead = "As predicted" if way == words[relation] else "The opposite was found"
    assert (lead if test.pvalue < 0.05 else "The data cannot tell") in said
    right = (effects > 0 if relation == ">" else effects < 0).sum()
    assert f" {right} of 12 items go" in said


def test_a_contradicted_interaction_is_told_as_its_prediction_and_its_two_changes(tmp_path):
    table = table_of({"gap": 1, "full": 3, "gap_island": 0, "full_island": 5}, noise=0.01)
    claim = {"name": "An <island> weakens it", "claim": "(gap_island - full_island) > (gap - full)"}
    result = treeprobe.judge(table, claim, "item", "rating")
    assert result.verdicts["name"].tolist() == [claim["name"]]
    assert re.search(
        "An <island> weakens it Predicted: Rating rises more, or falls less, from full_island to "
        "gap_island than from full to gap. Contradicted. The opposite was found: rating falls by "
        r"(5\.0|4\.9)\d+ in the first case, and falls by (2\.0|1\.9)\d+ in the second",
        first_screen(result, tmp_path),
    )


def test_a_verdict_that_the_filter_undoes_gives_both_analyses(tmp_path):
    table = table_of({"a": 1, "b": 0}, items=24).rename(columns={"rating": "squared_distance"})
    table["in_mst"] = table["item"] < 12
    kept = table[table["in_mst"]].groupby("condition")["squared_distance"].mean()
    is_evened = table["in_mst"] & (table["condition"] == "a")
    table.loc[is_evened, "squared_distance"] -= kept["a"] - kept["b"]
    shown = first_screen(treeprobe.judge(table, "a > b", "item", filter=True), tmp_path)
    means = table.groupby("condition")["squared_distance"].mean()
    assert re.search(
        r"Two analyses disagree\. In the sentences where the probe finds the expected link, .*, "
        r"which could be chance\. In all sentences, the distance is larger in a, by "
        f"{means['a'] - means['b']:.2f}",
        shown,
    )
    assert "cannot tell" not in shown and "on the 50% of sentences" in shown


def test_an_estimate_on_three_rows_says_so(tmp_path):
    table = table_of({"a": 1, "b": 0}, items=20).query("condition == 'b' or item < 3")
    said = first_screen(
        treeprobe.judge(table.drop(columns="item"), "a > b", response="rating"), tmp_path
    )
    assert "The estimate rests on 3 rows of a and 20 of b." in said


def claim(verdict, sign=1, direction=0, **more):
    more = {"condition": "A", "baseline": "B"} | more
    sizes = {"estimate": direction or 0.1, "lower": -2, "upper": 2, "p": 0.5}
    return ClaimResult(verdict=verdict, sign=sign, direction=direction, **sizes, **more)


def beside(of_model, of_people, design=None):
    fits = {
        "surprisal": SurprisalFits(analyses=[SiteAnalysis(claims=of_model)], origins={}),
        "people": PeopleFits(analyses=[SiteAnalysis(claims=of_people)]),
    }
    study = StudyOutline(name="s", conditions={name: {} for name in "ABC"})
    return Answers(study, design or DesignCheck(), Fits(fits), [surprisal.MEASURE, people.MEASURE])


@pytest.mark.parametrize(
    ("theirs", "said"),
    [
        (claim("supported", -1, -1), "agree: the prediction is supported in each"),
        (claim("contradicted", -1, 1), "disagree: the prediction holds in one"),
        (claim("undecided"), "found only in surprisal"),
        (claim("differs", 0, 1, condition="B", baseline="A"), "in opposite directions"),
        (claim("differs", 0, -1, condition="B", baseline="A"), "in the same direction"),
    ],
)
def test_measures_of_one_contrast_stand_together_and_say_whether_they_agree(theirs, said):
    [answer] = beside([claim("supported", 1, 1)], [theirs]).answers
    assert said in answer.agreement


def test_a_warning_stands_once_and_only_beside_the_claims_that_it_touches():
    nested = {"severity": "warning", "message": "m", "nested": "verb", "between": [["A", "C"]]}
    rows = [claim("undecided", baseline=name, cautions=["Few."]) for name in "BC"]
    answers = beside(rows, [], DesignCheck(problems=[nested]))
    first, second = answers.statements
    assert (first.new_warnings, first.earlier_warnings) == ({1: "Few."}, [])
    assert "no values of 'verb' in common" in second.new_warnings[2]
    assert second.repeated_warnings == "Warning 1 applies here too."
    assert answers.trust.endswith("Read the 2 warnings below.")


def test_a_suites_sums_are_put_into_words_with_their_regions():
    formula = "((2;%A%) - (2;%B%)) + ((1;%C%) + (2;%C%)) > 3"
    suite = SuiteOutline(name="s", kind="SyntaxGym", regions=["noun", "verb"], formulas=[formula])
    [(contrast, _)] = suite.claims()
    row = claim("supported", 1, 1, condition=contrast.condition, baseline=contrast.baseline)
    site = SiteAnalysis(site=contrast.site, claims=[row])
    fits = Fits({"surprisal": SurprisalFits(analyses=[site], origins={}, suite=suite)})
    answers = Answers(
        StudyOutline(name="s", conditions={}), DesignCheck(), fits, [surprisal.MEASURE]
    )
    assert answers.statements[0].prediction == (
        "One sum of surprisals is higher than another. The first is “verb” in A, plus “noun” and "
        "“verb” in C. The second is “verb” in B, plus 3 bits."
    )
    assert answers.marks == {"noun", "verb"}


@pytest.mark.parametrize(
    ("side", "shown"),
    [("gap", "a gap"), ("gaps", "gaps"), ("(gap - no gap) in gap", "(a gap - none) in a gap")],
)
def test_a_label_replaces_only_a_whole_name(side, shown):
    assert FigureSettings(labels={"gap": "a gap", "no gap": "none"}).label(side) == shown


def test_agreement_is_about_the_region_that_both_measures_test():
    def at(site, row):
        return SiteAnalysis(site=site, claims=[row])

    supported, opposite = claim("supported", 1, 1), claim("contradicted", 1, -1)
    fits = {
        "surprisal": SurprisalFits(analyses=[at("verb", supported)], origins={}),
        "people": PeopleFits(analyses=[at("verb", supported), at("end", opposite)]),
    }
    study, measures = StudyOutline(name="s", conditions={}), [surprisal.MEASURE, people.MEASURE]
    [answer] = Answers(study, DesignCheck(), Fits(fits), measures).answers
    assert (
        answer.agreement
        == "At “verb”, surprisal and people agree: the prediction is supported in each."
    )
    fits["people"].analyses[0].site = "next"
    [answer] = Answers(study, DesignCheck(), Fits(fits), measures).answers
    assert answer.agreement == "In these 3 tests, the answer depends on where it is measured."


def test_a_papers_methods_have_a_warnings_fact_and_not_its_advice(tmp_path):
    table = table_of({"a": 1, "b": 0}).assign(verb=lambda rows: "v" + (rows.index % 5).astype(str))
    result = treeprobe.judge(table, "a > b", "item", "rating")
    result.report(tmp_path / "r.html", tmp_path)
    methods = (tmp_path / "paper/methods.txt").read_text(encoding="utf-8")
    assert "add it to the items" in result.verdicts["warning"][0]
    assert "Rows also share their 'verb', which the test leaves out." in methods
    assert "add it to the items" not in methods


@pytest.mark.parametrize(("side", "is_warned"), [("(A + B)", False), ("(A - C)", True)])
def test_items_that_differ_between_two_pairs_of_conditions_touch_only_the_interaction(
    side, is_warned
):
    apart = [["A", "B"], ["A", "D"], ["C", "B"], ["C", "D"]]
    nested = {"severity": "warning", "message": "m", "nested": "item", "between": apart}
    weights = {"A": 1, "B": -1 if is_warned else 1, "C": -1, "D": 1 if is_warned else -1}
    row = claim("undecided").model_copy(update={"condition": side, "weights": weights})
    [statement] = beside([row], [], DesignCheck(problems=[nested])).statements
    assert bool(statement.new_warnings) == is_warned
