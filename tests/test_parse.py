import io

import conllu
import numpy as np
import pytest
from support import ROOT

import treeprobe
from treeprobe.core._stored.probes import Probe
from treeprobe.report.tree_text import as_outline, as_tikz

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


def test_text_renderings():
    outline = as_outline(["The", "dog", "barks"], [1, 2, -1], [2, 1, 0])
    assert outline == "barks  (3, depth 0.0)\n└─ dog  (2, depth 1.0)\n   └─ The  (1, depth 2.0)"
    latex = as_tikz([r"\input{x}", "50%&#$_~^"], [-1, 0])
    assert (
        r"\textbackslash{}input\{x\} \& 50\%\ampersand{}\#\$\_"
        r"\textasciitilde{}\textasciicircum{} \\" in latex
    )
    assert r"\depedge{1}{2}{}" in latex


def test_a_model_without_probes_is_named(cli, tmp_path):
    (tmp_path / "in.txt").write_text(CHEF)
    assert "No distance probe ships for gpt2" in cli(
        "parse", tmp_path / "in.txt", "--model", "gpt2", fails=True
    )


@pytest.mark.parametrize("path", sorted(ROOT.glob("probes/*.safetensors")), ids=lambda p: p.stem)
def test_shipped_probes_carry_their_provenance(path):
    probe = Probe.load(path)
    assert f"{probe.task}-layer{probe.encoding.layer}-rank{probe.projection.shape[1]}" in path.name
    assert probe.provenance["treebank"]["credit"]
    assert path.with_suffix(".json").is_file()
    assert sum(file.stat().st_size for file in path.parent.iterdir()) < 12e6


def test_a_word_that_the_model_cannot_spell_is_warned_of(capsys):
    treeprobe.parse(["The dog saw 🦄."], model="bert-base-cased")
    assert "unknown token such as [UNK] in: 🦄." in capsys.readouterr().err
