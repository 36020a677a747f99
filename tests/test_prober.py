"""`treeprobe.Prober`, beside the workflow that calls the same functions."""

import re
import shutil
from dataclasses import replace
from xml.etree import ElementTree

import conllu
import nbformat
import numpy as np
import pandas as pd
import pytest
from nbclient import NotebookClient
from support import NOUNS, ROOT, VERBS

import treeprobe
from treeprobe import TreeprobeError
from treeprobe._internal.api import prober as prober_module
from treeprobe._internal.models import embedder
from treeprobe._internal.probes.probe import Probe
from treeprobe._internal.storage.hashes import folder_digest

MARKED = "The [subject: dog] near it [verb: barks]."


@pytest.fixture(scope="module")
def probe_file(finished):
    return next(finished.folder.glob("results/probes/*.safetensors"))


@pytest.fixture(scope="module")
def prober(probe_file):
    return treeprobe.Prober("bert-tiny", probe_file)


def toy_stimuli():
    return pd.DataFrame(
        {
            "condition": name,
            "sentence": f"The [subject: {noun}] {name.lower()} the dog [verb: {verb}] the cat.",
            "noun": noun,
            "verb": verb,
        }
        for name in ("Near", "Behind")
        for noun in NOUNS
        for verb in VERBS
    )


def test_five_lines_give_the_workflows_numbers_and_leave_only_the_report(
    finished, probe_file, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    prober = treeprobe.Prober("google/bert_uncased_L-2_H-128_A-2", probe_file)
    table = prober.measure(toy_stimuli(), pairs=[("subject", "verb")])
    result = treeprobe.judge(table, items=["verb"])
    result.report("report.html")

    pd.testing.assert_frame_equal(table, finished.table(), rtol=1e-5)
    pd.testing.assert_frame_equal(result.coefficients, finished.table("coefficients"), rtol=1e-3)
    theirs = pd.read_csv(finished.folder / "results/studies/toy/tables/verdicts.csv")
    result = treeprobe.judge(table)  # which detects the study's two slots
    assert result.verdicts["verdict"].tolist() == theirs["verdict"].tolist()
    assert result.verdicts["p"].tolist() == pytest.approx(theirs["p_holm"].tolist(), rel=1e-2)
    assert [path.name for path in tmp_path.iterdir()] == ["report.html"]
    assert "bert_uncased_L-2_H-128_A-2 at layer 1" in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize("seed", range(3))
def test_a_row_keeps_its_numbers_and_columns_in_any_order_and_block(prober, monkeypatch, seed):
    stimuli = toy_stimuli().assign(item=pd.Categorical(range(96)), rt=np.arange(96) / 7)
    pairs = {"sv": ("subject", "verb"), "vs": treeprobe.Pair("Verb", "subject", 2)}
    whole = prober.measure(stimuli, pairs)
    monkeypatch.setattr("treeprobe._internal.models.loaded.WORDS_AT_A_TIME", 100)
    monkeypatch.setattr(embedder.Embedder, "__init__", None)  # it is loaded already
    shuffled = stimuli.sample(40, replace=True, random_state=seed)
    found = prober.measure(shuffled.rename(columns={"sentence": "Sentence"}), pairs)
    assert found.index.tolist() == shuffled.index.repeat(2).tolist()
    pd.testing.assert_frame_equal(
        *(table.drop(columns="sentence_id") for table in (found, whole.loc[shuffled.index])),
        rtol=1e-4,
    )
    assert (
        found["in_mst"] == (found["path_length"] == found["pair"].map({"sv": 1, "vs": 2}))
    ).all()


def test_every_form_of_input_gives_the_same(prober):
    forms = [
        MARKED,
        [MARKED],
        (MARKED,),
        iter([MARKED]),
        np.array([MARKED]),
        {"sentence": [MARKED]},
    ]
    tables = [prober.measure(form) for form in (*forms, pd.Series([MARKED]))]
    for table in tables:
        pd.testing.assert_frame_equal(table, tables[0])
    indexed = pd.DataFrame({"condition": ["A"], "sentence": MARKED}).set_index("condition")
    assert prober.measure(indexed).reset_index()["condition"].tolist() == ["A"]
    plain = "The dog near it barks."
    for form in (MARKED, [plain], pd.Series([plain], ["x"]), pd.DataFrame({"sentence": [MARKED]})):
        [tree] = prober.parse(form)
        assert tree.words == ["The", "dog", "near", "it", "barks", "."]
        assert tree.distances[1, 4] == pytest.approx(tables[0]["squared_distance"][0])


@pytest.mark.parametrize("gap", ["", " \u200b", None, np.nan, pd.NA])
def test_a_blank_or_missing_sentence_names_its_row(prober, gap):
    for call in (prober.measure, prober.parse):
        with pytest.raises(TreeprobeError, match=r"^Row 1 .*the sentence is (empty|missing)\.$"):
            call([MARKED, gap, MARKED])
        with pytest.raises(TreeprobeError, match=r"^Row 'b': the sentence is"):
            call(pd.DataFrame({"sentence": [MARKED, gap, MARKED]}, index=list("abc")))


@pytest.mark.parametrize(
    ("stimuli", "pairs", "message"),
    [
        ([MARKED, "Dogs bark."], None, "Row 1 .*no word is marked 'subject'"),
        (["Dogs bark."], None, "Mark two words in each"),
        ([MARKED], [("subject",)], "is no pair"),
        ([MARKED], [("subject", "verb")] * 2, "Two pairs have the same words"),
        ({"text": [MARKED]}, None, "no column 'sentence'"),
        ({"sentence": [MARKED], "Layer": [3]}, None, "'layer' is a column that treeprobe fills in"),
        ([MARKED, MARKED + " dog" * 600], None, "Row 1 .*the model takes at most 512"),
    ],
)
def test_faulty_stimuli_are_named(prober, stimuli, pairs, message):
    with pytest.raises(TreeprobeError, match=message):
        prober.measure(stimuli, pairs)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "bert-lage-cased"}, "Did you mean 'bert-large-cased'"),
        ({"layer": 3}, "No distance probe ships for bert-large-cased at layer 3"),
        ({"device": "gpu"}, "There is no device 'gpu'"),
        ({"model": "gpt2", "probe": True}, "trained on google/bert_uncased.*does not fit"),
        ({"probe": True, "layer": 2}, "is a probe for layer 1, not 2"),
        ({"depth_probe": True}, "this is a distance probe, not a depth one"),
    ],
)
def test_a_faulty_choice_is_refused_before_a_model_loads(probe_file, monkeypatch, options, message):
    monkeypatch.setattr(prober_module, "load_model", None)
    with pytest.raises(TreeprobeError, match=message):
        treeprobe.Prober(**{key: probe_file if v is True else v for key, v in options.items()})


def test_a_name_takes_its_released_probe(monkeypatch):
    monkeypatch.setattr(prober_module, "load_model", lambda *_: None)
    for name in (None, "bert-large-cased", "google-bert/bert-large-cased"):
        assert "bert-large-cased.ewt.distance-layer17-rank1024-seed0" in repr(
            treeprobe.Prober(name)
        )


def test_a_probes_own_conventions_are_followed_also_for_a_folder(
    prober, probe_file, hub_model, tmp_path
):
    shutil.copytree(hub_model("bert-tiny")[0], tmp_path / "mine")
    probe, text = Probe.load(probe_file), ["The [a: unflappable] dog [b: barks]."]
    probe.encoding = replace(probe.encoding, pooling="first")
    probe.save(tmp_path / "hub")
    probe.encoding = replace(
        probe.encoding, model="mine", revision=folder_digest(tmp_path / "mine")
    )
    probe.save(tmp_path / "local")
    probers = (
        prober,
        treeprobe.Prober(probe=tmp_path / "hub"),
        treeprobe.Prober(tmp_path / "mine", tmp_path / "local"),
    )
    mean, first, local = (each.measure(text)["squared_distance"][0] for each in probers)
    assert first == local != pytest.approx(mean)


def test_a_distance_probe_alone_parses(prober, probe_file, tmp_path, cli):
    [tree] = prober.parse("The old dog near the cat sees the chef.")
    assert tree.depths is None
    assert {tuple(sorted(arc)) for arc in enumerate(tree.heads[:-1]) if arc[1] >= 0} == set(
        tree.edges
    )
    assert list(tree.figures()) == ["tree", "distances"]
    (tmp_path / "in.txt").write_text(tree.sentence.text)
    [read] = conllu.parse(
        cli("parse", tmp_path / "in.txt", "--conllu", "--distance-probe", probe_file)
    )
    assert [token["head"] - 1 for token in read] == tree.heads


def test_parses_draw_themselves_and_their_words_stay_text(prober):
    trees = prober.parse(['The <b> "dog" $x$ barks.'] * 22)
    drawn = ElementTree.fromstring(trees[0]._repr_svg_())
    assert [text.text for text in drawn.findall(".//{*}text")] == trees[0].words
    page = trees._repr_html_()
    assert (page.count("<img"), "And 2 more" in page, "<b>" in page) == (20, True, False)


def test_stimuli_with_only_factors_are_measured_and_judged(prober):
    stimuli = toy_stimuli()
    named = treeprobe.judge(prober.measure(stimuli), "Near > Behind", ["noun", "verb"])
    table = prober.measure(stimuli.rename(columns={"condition": "place"}))
    found = treeprobe.judge(table, "Near > Behind", ["noun", "verb"], factors="place")
    pd.testing.assert_frame_equal(found.verdicts, named.verdicts)
    with pytest.raises(TreeprobeError, match="name the columns that make up the conditions"):
        treeprobe.judge(table)


@pytest.mark.slow
def test_the_example_notebook_runs_and_draws(tmp_path):
    notebook = nbformat.read(ROOT / "docs/tutorials/example.ipynb", as_version=4)
    (tmp_path / "items.csv").write_bytes((ROOT / "docs/tutorials/items.csv").read_bytes())
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    shown = [
        out["data"] for cell in notebook.cells for out in cell.get("outputs", ()) if "data" in out
    ]
    assert any("image/svg+xml" in data for data in shown)
    assert any(re.search("Verdict.*<img", data.get("text/html", ""), re.S) for data in shown)
    assert "Verdicts" in (tmp_path / "report.html").read_text(encoding="utf-8")
