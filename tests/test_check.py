"""The design check, and the validation of studies and configs."""

import re
import runpy
from pathlib import Path

import pandas as pd
import pytest
import yaml
from support import ROOT

from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.language.constituency_trees import parse_brackets
from treeprobe._internal.measures.distance.planning import distance_of
from treeprobe._internal.project.project import Project
from treeprobe._internal.project.study import known_studies

LONGEST = [pytest.mark.slow, pytest.mark.thorough]
BALANCED = [
    f"{condition},[a: dog] {word} {filler} [b: runs],{word},{number}"
    for condition, filler in (("A", "often"), ("B", "never"))
    for number, word in enumerate("one two three four five six seven eight nine ten".split())
]


@pytest.fixture
def check(tmp_path, cli, hub_model):
    hub_model("bert-tiny")

    def run(rows=BALANCED, fails=False, **settings):
        study = {
            "stimuli": "s.csv",
            "pairs": {"ab": {"words": ["a", "b"]}},
            "probes": {"model": "bert-tiny", "layers": 1},
        }
        (tmp_path / "study.yaml").write_text(yaml.safe_dump(study | settings))
        (tmp_path / "s.csv").write_text("\n".join(["condition,sentence,item,count", *rows]))
        found = cli("check", tmp_path, "--json", fails=fails)
        return found if fails else "\n".join(p["message"] for p in found["problems"])

    return run


def test_a_sound_design_has_no_problems(check):
    assert check() == ""


@pytest.mark.parametrize(
    ("rows", "warning"),
    [
        ([*BALANCED, BALANCED[0]], r"Duplicate sentences \(1\).*row 2.*row 22"),
        (
            [*BALANCED, "A,[a: dog] [b: runs],one,1"],
            "lack some linear distances.*B at 0.*\n.*under 10 sentences.*A at 0 has 1",
        ),
        (
            [row.replace("never", "") for row in BALANCED],
            "share no linear distance, .* of ab: A and B",
        ),
        ([re.sub(r",\w+,(\d)$", rf",{row[0]},\1", row) for row in BALANCED], "'item' is nested"),
        (
            [row.replace("never [b: runs", "never [b: outmanoeuvres") for row in BALANCED],
            "'b' has a different mean number of pieces",
        ),
    ],
)
def test_design_faults_are_warnings(check, rows, warning):
    assert re.search(warning, check(rows))


@pytest.mark.parametrize(
    ("settings", "error"),
    [
        (
            {"analysis": {"formula": "squared_distance ~ iten"}},
            "'iten', which is no column. Did you mean 'item'",
        ),
        ({"analysis": {"formula": "y ~ eval(x)"}}, "key analysis.formula: .*'eval' is not one of"),
        ({"analysis": {"reference": "C"}}, "there is no condition 'C'"),
        ({"analisys": {}}, "key analisys: unknown key. Did you mean 'analysis'"),
        ({"pairs": {"ab": {"words": ["a", "c"]}}}, "(?s)row 2: no word is marked 'c'.*row 21"),
        ({"probes": {"model": "bert-tiny", "layers": 3}}, "has no layer 3: its layers are 0 to 2"),
        ({"probes": {"model": "bert-tin", "layers": 1}}, "Did you mean 'bert-tiny'"),
        ({"conditions": {"A": {"tree": "[S [a: x] y]"}}}, r"must mark one word as \[b: word\]"),
        ({"conditions": ["A", "Bb"]}, "no row has the condition 'Bb'"),
        ({"models": {"m": {"trust_remote_code": True}}}, "key models: unknown key"),
    ],
)
def test_study_mistakes_are_errors(check, settings, error):
    assert re.search(error, check(fails=True, **settings))


def test_a_word_among_numbers_does_not_become_a_factor(check):
    rows = [*BALANCED, "A,[a: cat] x y [b: runs],one,1O"]
    error = check(rows, fails=True, analysis={"formula": "squared_distance ~ Count"})
    assert "row 22, column count: '1O' is not a number" in error


def test_items_1_1_and_1_10_are_never_merged(check, tmp_path, cli):
    rows = [re.sub(r",\w+,(\d)$", r",1.1\1,\1", row).replace("1.19", "1.1") for row in BALANCED]
    error = check(rows, fails=True, analysis={"formula": "squared_distance ~ item + (1 | item)"})
    assert "the levels 1.1 and 1.10 of 'item' are one number" in error
    (tmp_path / "t.csv").write_text("y,item\n1,1.1\n2,1.1\n4,1.10\n6,1.10\n7,2\n9,2\n")
    fit = cli("fit", tmp_path / "t.csv", "--formula", "y ~ (1 | item)", "--json")
    assert fit["n_groups"] == {"item": 3}


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(n, marks=LONGEST * bool(re.search("many-verbs|matched", n)))
        for n in known_studies()
    ],
)
def test_shipped_studies_are_sound_and_only_the_wider_wh_studies_train(cli, name):
    found = cli("check", ROOT / "studies" / name, "--json")
    assert found["sentences"] > 0
    trains = name.startswith(("wh-robustness", "wh-no-question-mark"))
    assert bool((found["estimate"] or {}).get("probes_to_train")) == trains


def test_the_wh_trees_have_the_papers_node_counts():
    counts = distance_of(Project({}).study("wh-complements")).node_counts
    assert [each["wh-verb"] for each in counts.values()] == [11, 13, 15, 18, 22]
    tree = parse_brackets("(S (NP [s: dogs]) (VP (V [v: bark]) loudly))")
    assert [node.label for node in tree.between("s", "v")] == ["NP", "S", "VP", "V"]


@pytest.mark.parametrize(
    ("given", "error"),
    [
        ({"devise": "cpu"}, "key devise: unknown key. Did you mean 'device'"),
        (
            {"sweeps": {"s": {"models": "gpt2", "rank": 1}}},
            "sweeps.s.rank: .* Did you mean 'ranks'",
        ),
        ({"sweeps": {"s": {"models": "gpt2", "ranks": 1024}}}, "more than the 768 dimensions"),
        ({"device": "gpu"}, "key device: input should be 'auto'"),
        ({"studies": "wh-complement"}, "Did you mean 'wh-complements'"),
        ({"treebanks": {"t": {"train": "https://example.org/t"}}}, "'url' with its 'sha256'"),
        (
            {"treebanks": {"ewt": {"folder": "gone"}}, "sweeps": {"s": {"models": "gpt2"}}},
            "no file gone/en_ewt",
        ),
    ],
)
def test_config_mistakes_are_named(given, error):
    with pytest.raises(TreeprobeError, match=f"config.yaml.*{error}"):
        Project(given)


@pytest.mark.parametrize(
    "change", [{"models": {"bert-large-cased": {"pooling": "first"}}}, {"training": {"epochs": 3}}]
)
def test_a_shipped_probe_stands_in_only_for_its_own_settings(change):
    probes = distance_of(Project(change).study("wh-complements")).probes.by_name.values()
    assert [probe.file for probe in probes] == [None] * 7


def test_the_matched_studys_table_is_its_scripts_and_has_the_design_that_it_states(tmp_path):
    folder = ROOT / "studies/wh-matched"
    runpy.run_path(folder / "write_stimuli.py")["write"](tmp_path / "stimuli.csv")
    assert (tmp_path / "stimuli.csv").read_bytes() == (folder / "stimuli.csv").read_bytes()
    rows = pd.read_csv(folder / "stimuli.csv")
    words = rows["sentence"].str.replace(r"\[\w+: (\w+)\]", r"\1", regex=True)
    before = rows["sentence"].str.partition(" [verb:")[0].str.replace(r"\[\w+: ", "", regex=True)
    rows["between"] = before.str.count(" ")
    assert len(rows) <= 6000
    assert words.groupby(rows["structure"]).nunique().sum() == len(rows)
    assert rows.groupby("span")["between"].agg(["min", "max"]).values.tolist() == [[9, 12], [5, 8]]
    assert (rows.groupby("item")[["between", "matrix", "verb", "agent"]].nunique() == 1).all(
        axis=None
    )


def test_gum_has_the_same_documents_in_both_schemes():
    stanford, ud = (Project({}).treebank(f"gum-{scheme}") for scheme in ("stanford", "ud"))
    for split, count in {"train": 56, "dev": 13, "test": 13}.items():
        first, second = (
            [(Path(file.url).stem, file.words) for file in bank.files(split)]
            for bank in (stanford, ud)
        )
        assert (first, len(first)) == (second, count)


def test_a_faulty_key_is_the_only_one_that_is_blamed(tmp_path, cli):
    (tmp_path / "study.yaml").write_text("targets: {npi: {words: ever}}\nstimuli: s.csv")
    error = cli("check", tmp_path, fails=True)
    assert "targets.npi.words" in error and "spaces" not in error
