"""The measure that docs/architecture.md adds, taken from that page, through the workflow."""

import json
import re

import pandas as pd
import pytest
from scipy import stats
from support import NOUNS, ROOT, Project, jobs_in

from treeprobe._internal.design.measure import known_measures
from treeprobe._internal.errors import TreeprobeError

LONGER = dict(
    zip(
        NOUNS,
        ["butcher", "professor", "undergraduate", "hound", "kitten", "surgeon", "kid", "rancher"],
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
    assert re.search(rf"Long > Short +{row.verdict}", output)
    assert (results / "figures/means.pdf").is_file()
    page = (results / "report.html").read_text(encoding="utf-8")
    assert "We measured length in letters over the region subject." in page

    with (tmp_path / "letters/count_letters.py").open("a") as script:
        script.write("NEW = 1\n")
    assert jobs_in(project.run("--dry-run")) == {
        f"{rule}/toy" for rule in ("count_letters", "fit_models", "report_study")
    }


@pytest.mark.slow
def test_beside_distance_it_joins_the_family_and_is_compared_by_item(project):
    add_measure(project)
    project.study(stimuli="items.csv", conditions=["Short", "Long"], hypotheses=[CLAIM])
    project.study(analysis={"items": "item", "filter": False})
    project.run()
    tables = project.folder / "results/studies/toy/tables"
    both = pd.concat(pd.read_csv(tables / f"{name}verdicts.csv") for name in ("", "letters_"))
    assert both["sign"].tolist() == [0, 1]
    assert both["p_holm"].min() == pytest.approx(2 * both["p"].min())
    effects = pd.read_csv(tables / "item_effects.csv")
    assert effects["letters"].tolist() == [len(long) - len(short) for short, long in LONGER.items()]
    assert (tables.parent / "figures/means-letters.pdf").is_file()


@pytest.mark.parametrize(
    ("name", "files", "message"),
    [
        ("gone", [], "needs an __init__.py and a planning.py"),
        ("surprisal", ["__init__.py", "planning.py"], "has the name of another measure"),
        ("empty", ["__init__.py", "planning.py"], "must set MEASURE"),
    ],
)
def test_a_folder_that_is_no_measure_is_refused(tmp_path, name, files, message):
    (tmp_path / name).mkdir()
    for file in files:
        (tmp_path / name / file).touch()
    with pytest.raises(TreeprobeError, match=message):
        known_measures([tmp_path / name])
