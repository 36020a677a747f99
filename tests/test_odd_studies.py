"""Studies with the names, columns and mistakes that real ones have."""

import os
import shutil
import subprocess

import pandas as pd
import pytest
import yaml
from support import NOUNS, VERBS, condition_file, need, row, rscript, toy_treebank

from treeprobe._internal.project.config import load_config
from treeprobe._internal.project.study import Study
from treeprobe._internal.storage.stamps import read_record

RESULTS = "results/studies/toy"


def stimuli(first, second):
    """Each condition has items of its own, numbered, and labels that numbers would merge."""
    return pd.DataFrame(
        {
            "condition": name,
            "sentence": f"The [subject: {noun}] {word} the dog [verb: {verb}] it.",
            "item": 100 * side + n,
            "id": str(10**25 + 100 * side + 10 * n + v),
            "set": ["1.1", "1.10", "1.2"][v % 3],
            "break": n % 2,
            "kind": "NA" if (n, v) == (0, 0) else "ab"[v % 2],
        }
        for side, (name, word) in enumerate(((first, "near"), (second, "behind")))
        for n, noun in enumerate([*NOUNS[:6], "😀"])
        for v, verb in enumerate(VERBS)
    )


@pytest.fixture
def folder(tmp_path):
    def write(table=None, name="s", **settings):
        (home := tmp_path / name).mkdir(exist_ok=True)
        if table is not None:
            table.to_csv(home / "s.csv", index=False)
            settings["stimuli"] = "s.csv"
        usual = {"pairs": {"p": {"words": ["subject", "verb"]}}}
        usual["probes"] = {"model": "bert-tiny", "layers": 1}
        (home / "study.yaml").write_text(yaml.safe_dump(usual | settings))
        return home

    return write


@pytest.mark.slow
def test_a_table_of_odd_names_and_columns_runs_to_the_report(project):
    stimuli("S>O\x1b\u200b", "O>S 猫\U00013000").to_csv(
        project.folder / "studies/toy/s.csv", index=False
    )
    formula = "squared_distance ~ condition + break + kind + (1 | set)"
    project.study(
        conditions={}, stimuli="s.csv", hypotheses=['"S>O" > "O>S 猫\U00013000"'],
        analysis={"formula": formula, "filter": False},
    )  # fmt: skip
    output, results = project.run(), project.folder / RESULTS
    [analysis] = read_record(results / "fits.json", "fits")["analyses"]
    assert (analysis["fit"]["n_groups"], analysis["fit"]["n_obs"]) == ({"set": 3}, 82)
    assert analysis["claims"][0]["condition"] == "S>O"
    assert "item" in [unit["name"] for unit in analysis["derived"]["units"]]
    assert project.table()["id"].nunique() == 84
    for text in (output, (results / "report.html").read_text()):
        assert "Unknown pieces in 12 target words" in text
    assert not any(
        "\x1b" in text
        for text in [output, *map(type(results).read_text, results.glob("paper/*.tex"))]
    )
    assert not {"Near", "Behind"} & {each.name for each in (results / "conditions").iterdir()}


@pytest.mark.thorough
@pytest.mark.slow
@pytest.mark.parametrize(
    ("terms", "script"),
    [
        ("", "refit-formula.R"),
        ("+ break + (1 | set)", "refit-formula.R"),
        # The item's number gives away the condition, so no claim has a test to repeat.
        ("+ poly(item, 2) + I(break > 0) + offset(item/50) + kind", "refit.R"),
    ],
)
def test_the_exported_script_runs_and_agrees(project, terms, script):
    stimuli("A", "B").to_csv(project.folder / "studies/toy/s.csv", index=False)
    analysis = {"formula": f"squared_distance ~ condition {terms}", "filter": False}
    project.study(conditions={}, stimuli="s.csv", analysis=analysis)
    project.run()
    results = project.folder / RESULTS
    rscript(results, "-e", f"source('paper/{script}'); write.csv(coef(summary(fit)), 'r.csv')")
    theirs, ours = pd.read_csv(results / "r.csv"), project.table("coefficients")
    assert ours["estimate"].tolist() == pytest.approx(theirs["Estimate"].tolist(), rel=1e-4)
    assert ours["se"].tolist() == pytest.approx(theirs["Std. Error"].tolist(), rel=1e-3)


@pytest.mark.thorough
@pytest.mark.slow
def test_odd_sentences_are_left_out_of_a_treebank_and_listed(project):
    long = "".join(row(n, "dog", n - 1) for n in range(1, 521))
    project.write("dev.conllu", f"{toy_treebank(40, 1)}{row(1, chr(173), 0)}\n{long}\n")
    sweep = {"models": ["bert-tiny"], "treebank": "toy", "layers": [1], "ranks": [16]}
    project.config(sweeps={"one": sweep})
    output = project.run()
    reports = [
        (project.folder / f"{p}/report.html").read_text() for p in (RESULTS, "results/sweeps/one")
    ]
    for text in (output, *reports):
        assert "is empty or invisible" in text
        assert "522 pieces" in text


@pytest.mark.slow
def test_a_read_only_results_folder_is_named(project):
    project.write("studies/toy/Near.yaml", condition_file("beside the dog"))
    subprocess.run(["chmod", "-R", "a-w", project.folder / "results"], check=True)
    if os.geteuid() == 0:  # root ignores permissions, unless it gives that up
        need(shutil.which("setpriv"), "setpriv")
        project.command = ("setpriv", "--bounding-set=-dac_override", *project.command)
    assert "results is read-only" in project.run(fails=True)
    subprocess.run(["chmod", "-R", "u+w", project.folder / "results"], check=True)


def test_the_check_counts_unknown_targets_and_refuses_a_stray_word(folder, cli):
    table = stimuli("A", "B").astype(str)
    assert "Unknown pieces in 12 target words: '😀' 12" in cli("check", folder(table))
    table.loc[5, "break"] = "?"
    home = folder(table, analysis={"formula": "squared_distance ~ condition + break"})
    assert "row 7, column break: '?' is not a number" in cli("check", home, fails=True)


def test_conditions_that_look_alike_are_one_or_refused(folder, cli):
    found = cli("check", folder(stimuli("Near", "Ne\u200bar")), "--json")
    assert list(found["conditions"]) == ["Near"]
    assert "Spell them alike" in cli("check", folder(stimuli("Near", "Ne\u200dar")), fails=True)


def test_a_column_of_ids_is_not_thousands_of_conditions(folder, cli):
    table = pd.DataFrame({"condition": range(4000), "sentence": "[subject: Dogs] [verb: bark]."})
    assert "there are 4,000 conditions" in cli("check", folder(table), fails=True)


def test_a_slot_to_balance_must_exist(folder, cli):
    home = folder(conditions=["A"])
    (home / "A.yaml").write_text(condition_file("near") + "sample: {size: 8, balance: [nuon]}\n")
    error = cli("check", home, fails=True)
    assert "A.yaml, template 1: in 'sample.balance', there is no slot 'nuon'" in error


def test_the_nearest_word_list_wins(folder):
    template = 'lists: words.yaml\ntext: "[subject: {n}] [verb: bark]."\nslots: {n: nouns}\n'
    parent, child, other = (
        folder(conditions=["A"]),
        folder(name="c", extends="s"),
        folder(name="o", extends="s"),
    )
    for home in (parent, other):
        (home / "A.yaml").write_text(template)
    (parent / "words.yaml").write_text("nouns: [dogs]")
    (child / "words.yaml").write_text("nouns: [seals]")
    for home, words in ((parent, ["dogs"]), (child, ["seals"]), (other, ["dogs"])):
        source = Study(home / "study.yaml", load_config({})).sources["A"]
        assert source.templates["slots"]["n"] == words


def test_the_header_of_a_table_with_an_index_is_its_first_row(tmp_path, cli):
    (tmp_path / "t.csv").write_text(",item,text\n0,1,Dogs bark.\n1,2,Cats purr.\n")
    error = cli("check", tmp_path / "t.csv", fails=True)
    assert "row 1: no column is headed 'sentence'. Choose from: item, text." in error
