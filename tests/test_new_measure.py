"""The measure that docs/architecture.md adds, taken from that page, through the workflow."""

import json
import re

import pandas as pd
import pyarrow as pa
import pytest
from designs import grid
from scipy import stats
from support import NOUNS, ROOT, Project, jobs_in

from treeprobe._internal.design.contrasts import Contrast
from treeprobe._internal.design.measure import Measure, known_measures
from treeprobe._internal.design.plans import AnalysisPlan, MeasurePlan
from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.inference.measure_analysis import MeasureAnalysis
from treeprobe._internal.project.study import study_file_keys
from treeprobe._internal.storage.parquet import write_table

LONGER = dict(
    zip(
        NOUNS,
        "butcher professor undergraduate hound kitten surgeon kid rancher".split(),
        strict=True,
    )
)
CLAIM = {"claim": "Long > Short", "measure": "letters", "region": "subject"}


def add_measure(project):
    page = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
    listings = re.findall(r"(?s)```python\n# (letters/\S+)\n(.*?)```", page)
    assert len(listings) == 4
    for name, code in listings:
        project.write(name, code)
    project.config(measures=["letters"])
    rows = [
        f"{item},{condition},The [subject: {noun}] [verb: sleeps]."
        for item, pair in enumerate(LONGER.items())
        for condition, noun in zip(("Short", "Long"), pair, strict=True)
    ]
    project.write("studies/toy/items.csv", "\n".join(["item,condition,sentence", *rows]))


def test_a_measure_alone_gets_its_verdict_and_its_figure(tmp_path):
    add_measure(project := Project.create(tmp_path))
    project.write("letters/helper.py", "NEW = 1\n")
    with (tmp_path / "letters/count_letters.py").open("a") as script:
        script.write("from .helper import NEW\n")
    project.write(
        "studies/toy/study.yaml", json.dumps({"stimuli": "items.csv", "hypotheses": [CLAIM]})
    )
    output, results = project.run(), tmp_path / "results/studies/toy"

    expected = stats.ttest_rel(list(map(len, LONGER.values())), list(map(len, LONGER)))
    [row] = pd.read_csv(results / "tables/letters_verdicts.csv").itertuples()
    assert (row.region, row.verdict) == (
        "subject",
        "supported" if expected.pvalue < 0.05 else "undecided",
    )
    assert (row.p, row.lower) == pytest.approx(
        (expected.pvalue, expected.confidence_interval().low)
    )
    assert re.search(rf"1. Long > Short\n.*\n   {row.verdict.capitalize()}", output)
    assert (results / "figures/means.pdf").is_file()
    page = (results / "report.html").read_text(encoding="utf-8")
    assert "We measured length in letters over the region subject (model: a count)." in page

    project.write("letters/helper.py", "NEW = 2\n")
    assert jobs_in(project.run("--dry-run")) == {
        f"{rule}/toy" for rule in ("count_letters", "fit_models", "report_study")
    }


@pytest.mark.slow
def test_beside_distance_it_has_a_counterpart_and_is_compared_by_item(project):
    add_measure(project)
    project.study(stimuli="items.csv", conditions=["Short", "Long"], hypotheses=[CLAIM])
    project.study(analysis={"items": "item", "filter": False})
    project.run()
    tables = project.folder / "results/studies/toy/tables"
    both = pd.concat(pd.read_csv(tables / f"{name}verdicts.csv") for name in ("", "letters_"))
    assert both["sign"].tolist() == [0, 1]
    assert both["family"].fillna("").tolist() == ["unclaimed", ""]
    assert both["p_holm"].tolist() == pytest.approx(both["p"].tolist())
    effects = pd.read_csv(tables / "item_effects.csv")
    assert effects["letters"].tolist() == [len(long) - len(short) for short, long in LONGER.items()]
    assert (tables.parent / "figures/means-letters.pdf").is_file()


INIT = "from treeprobe._internal.design.measure import Measure\nMEASURE = Measure(name={!r}, {})"
WHOLE = "column='c', label='l'"
CLASHING = """
from treeprobe._internal.project.measure_planning import MeasurePlanning
from treeprobe._internal.settings import Settings
class Keys(Settings):
    title: int = 0
class Planning(MeasurePlanning):
    keys = Keys
"""


@pytest.mark.parametrize(
    ("name", "fields", "planning", "message"),
    [
        ("surprisal", WHOLE, "", "has the name of another measure"),
        ("unlabelled", "column='c'", "", r'(?s)__init__.py", line 2.*label\s+Field required'),
        ("mistyped", WHOLE, "class A(:", r'(?s)planning.py", line 1.*SyntaxError'),
        ("plain", WHOLE, "class A: ...", "needs a subclass of MeasurePlanning"),
        ("clashing", WHOLE, CLASHING, "adds the key 'title'"),
    ],
)
def test_a_fault_in_the_folder_is_named(tmp_path, name, fields, planning, message):
    with pytest.raises(TreeprobeError, match="is no folder here"):
        known_measures([folder := tmp_path / name])
    folder.mkdir()
    (folder / "__init__.py").write_text(INIT.format(name, fields))
    (folder / "planning.py").write_text(planning)
    with pytest.raises(TreeprobeError, match=message):
        study_file_keys(known_measures([folder]))


def analysis_of(table, folder):
    measure = Measure(name="m", column="y", label="y", other_columns=("size",))
    claims = [Contrast("B", "A", 1, "first + second")]
    analysis = AnalysisPlan(conditions=["A", "B"], hypotheses=claims)
    write_table(folder / "m.parquet", pa.Table.from_pandas(table), "m", {})
    plan = MeasurePlan(measure=measure, analysis=analysis, usual_sites=[])
    return MeasureAnalysis.load(plan, {"m": [folder / "m.parquet"]})


TABLE = grid(condition=["A", "B"], sentence_id=[1], region=["first", "second"]).assign(
    model="x", y=[1, 2, 4, None], size=[3, 5, 7, 9]
)


def test_two_regions_have_their_sum_or_no_value(tmp_path):
    rows = analysis_of(TABLE, tmp_path).rows("first + second", "x")
    assert rows["y"].tolist() == pytest.approx([3, float("nan")], nan_ok=True)
    assert rows["size"].tolist() == [8, 16]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (TABLE.drop(columns="y"), "needs the column y"),
        (TABLE.assign(y="many"), "must hold numbers"),
        (
            pd.concat([TABLE] * 2),
            "several rows for model x, condition A, sentence_id 1, region first",
        ),
        (TABLE.query("region == 'first'"), "the region second, and x has no row for it"),
    ],
)
def test_a_fault_in_the_table_is_named(tmp_path, table, message):
    with pytest.raises(TreeprobeError, match=message):
        analysis_of(table, tmp_path)
