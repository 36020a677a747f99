import io
import re
import subprocess
import sys
from pathlib import Path

import conllu
import numpy as np
import pytest
from support import ROOT

import treeprobe
from treeprobe._internal.api.probe_choice import choose
from treeprobe._internal.probes.probe import Probe
from treeprobe._internal.project.config import load_config
from treeprobe._internal.project.probes import ProbeSpec, find_shipped
from treeprobe._internal.report.tree_text import as_outline, as_tikz

CHEF = "The chef who ran to the store was out of food."
BASE = ("--model", "bert-base-cased")


def test_the_shipped_probes_parse_the_chef_sentence(tmp_path, cli):
    (tmp_path / "in.txt").write_bytes(f"{CHEF}\r\n\r\nWell,yes!\r\n?\r\n".encode("utf-8-sig"))
    chef, short, mark = cli("parse", tmp_path / "in.txt", "--json", *BASE, "--pictures", tmp_path)
    assert chef["words"] == [*CHEF[:-1].split(), "."]
    assert len(chef["edges"]) == 10
    assert {(0, 1), (5, 6)} <= set(map(tuple, chef["edges"]))  # each article with its noun
    assert np.shape(chef["distances"]) == (12, 12)
    assert chef["depths"][1] < chef["depths"][6]
    assert (short["words"], short["edges"]) == (["Well", ",", "yes", "!"], [[0, 2]])
    assert (mark["edges"], mark["heads"]) == ([], [-1])
    assert len(list(tmp_path.glob("1-*.pdf"))) == len(list(tmp_path.glob("1-*.png"))) == 3


def test_conllu_from_standard_input_is_the_python_result(cli, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(CHEF.encode())))
    [read] = conllu.parse(cli("parse", "--conllu", *BASE))
    [tree] = treeprobe.parse(CHEF, "bert-base-cased")
    assert read.metadata["text"] == CHEF
    assert [token["head"] - 1 for token in read] == tree.heads
    assert read.to_tree().token["form"] == str(tree).split()[0]


def test_labelled_conllu_passes_the_ud_validator(cli, tmp_path):
    lines = [CHEF, "Well,yes!", "?", CHEF, '"Cafe\u0301 # 1 | a_b," she said (twice)...', "_"]
    (tmp_path / "in.txt").write_text("\n".join(lines), encoding="utf-8")
    text = cli("parse", tmp_path / "in.txt", "--conllu", *BASE)
    assert [token["deprel"] for token in conllu.parse(text)[0]][4:6] == ["case", "det"]

    def passes(text):
        command = [Path(sys.executable).with_name("udvalidate"), "--lang=en", "--level=2"]
        return not subprocess.run(command, input=text.encode()).returncode

    assert passes(text) and not passes(text.replace("sent_id = 2", "sent_id = 1"))


def test_a_pair_may_expect_a_relation():
    prober, pairs = treeprobe.Prober("bert-base-cased"), [("s", "v"), ("v", "o"), ("s", "o")]
    sentence = "The [s: chef] [v: cooked] the [o: meal]."
    table = prober.measure(sentence, pairs, relations={("s", "v"): "nsubj", "v-o": "iobj"})
    assert table["predicted_edge_label"].fillna("").tolist() == ["nsubj", "obj", ""]
    assert table["has_expected_label"].tolist() == [True, False, None]
    assert "has_expected_label" not in prober.measure(sentence, pairs)
    with pytest.raises(treeprobe.TreeprobeError, match=r"'dobj', which .* Did you mean 'obj'"):
        prober.measure(sentence, pairs, relations="dobj")


def test_text_renderings():
    outline = as_outline(["The", "dog", "barks"], [1, 2, -1], [2, 1, 0])
    assert outline == "barks  (3, depth 0.0)\n└─ dog  (2, depth 1.0)\n   └─ The  (1, depth 2.0)"
    latex = as_tikz([r"\input{x}", "50%&#$_~^"], [-1, 0])
    assert (
        r"\textbackslash{}input\{x\} \& 50\%\ampersand{}\#\$\_"
        r"\textasciitilde{}\textasciicircum{} \\" in latex
    )
    assert r"\depedge{1}{2}{}" in latex
    assert r"\depedge{1}{2}{a\_b}" in as_tikz(["x", "y"], [-1, 0], ["root", "a_b"])


def test_a_mistyped_probe_is_answered_with_those_that_ship():
    with pytest.raises(treeprobe.TreeprobeError, match=r"These do: .*head-layer17-rank128-seed0"):
        treeprobe.Prober(probe="bert-large-cased.ewt-questions.head")


def test_a_model_without_probes_is_named(cli, tmp_path):
    (tmp_path / "in.txt").write_text(CHEF)
    assert "Train one with treeprobe.Prober.train('bert-tiny')" in cli(
        "parse", tmp_path / "in.txt", "--model", "bert-tiny", fails=True
    )


@pytest.mark.parametrize("path", sorted(ROOT.glob("probes/*.safetensors")), ids=lambda p: p.stem)
def test_shipped_probes_carry_their_provenance(path):
    probe = Probe.load(path)
    model, treebank, rest = path.stem.split(".")
    task, *numbers = re.fullmatch(r"(\w+)-layer(\d+)-rank(\d+)-seed(\d+)", rest).groups()
    assert (
        find_shipped(ProbeSpec(model, treebank, *map(int, numbers), task), load_config({})) == path
    )
    assert re.search("CC BY-SA|LGPL", probe.provenance["treebank"]["credit"])
    assert not re.search(r"(^|[ '\"])/\w+/", str(probe.provenance)), "it has a path of our machine"
    assert path.with_suffix(".json").is_file()
    assert sum(file.stat().st_size for file in path.parent.iterdir()) < 50e6


def test_a_word_that_the_model_cannot_spell_is_warned_of(capsys):
    treeprobe.parse(["The dog saw 🦄."], model="bert-base-cased")
    assert "unknown token such as [UNK] in: 🦄." in capsys.readouterr().err


def test_a_probe_of_another_scheme_gets_no_labels_or_roots_from_ewt():
    def companions(name):
        files = choose(None, {"distance": Path(f"bert-large-cased.{name}")}, None, {}).files
        return {task: path.name.split(".")[1] for task, path in files.items() if task != "distance"}

    assert companions("gum-stanford.distance-layer17-rank128-seed0") == {}
    assert companions("ewt.distance-layer17-rank1024-seed1") == {
        "depth": "ewt",
        "labels": "ewt-questions",
    }


def test_the_replications_further_probes_change_no_default():
    found = choose("bert-large-cased", {}, None, {}).probe_name
    assert found == "bert-large-cased.ewt.distance-layer17-rank1024-seed0"
