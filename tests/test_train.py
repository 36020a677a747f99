"""Prober.train, treeprobe train, and a study's `layers: best`."""

import json
import shutil
from collections import namedtuple
from functools import partial
from http.server import SimpleHTTPRequestHandler

import numpy as np
import pandas as pd
import pytest
import torch
import transformers
from planted import planted
from support import Project, jobs_in, serving, toy_treebank, warning

from treeprobe import Prober, TreeprobeError
from treeprobe._internal.design.materials import Share, TreebankSettings
from treeprobe._internal.inputs.treebank_selection import read_split
from treeprobe._internal.language.sentences import wording_hash
from treeprobe._internal.models import embed, vector_store
from treeprobe._internal.models.vectors import create_vectors
from treeprobe._internal.probes import layer_search
from treeprobe._internal.probes.probe import Probe
from treeprobe._internal.probes.training_data import as_one
from treeprobe._internal.storage.hashes import file_digest

QUICK = {"training": {"epochs": 10, "learning_rate": 0.01}}
MARKED = "The [subject: chef] near the dog [verb: sees] the cat."


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "UD_Toy é").mkdir()
    for seed, (split, count) in enumerate({"train": 200, "dev": 40, "test": 30}.items()):
        (folder / f"en_toy-ud-{split}.conllu").write_text(toy_treebank(count, seed))
    return folder


def train(treebank, layers="best", **options):
    return Prober.train("bert-tiny", treebank, layers, **{"rank": 16, "config": QUICK} | options)


@pytest.fixture
def passes(monkeypatch):
    """The sentences and layers of each block that goes through the model."""
    seen, write = [], embed.write_vectors

    def noted(embedder, sentences, paths, *more):
        count = write(embedder, sentences, paths, *more)
        seen.append((len(sentences), sorted(paths)))
        return count

    monkeypatch.setattr(embed, "write_vectors", noted)
    return seen


def test_it_searches_in_one_pass_and_trains_at_the_winner(folder, passes, capsys, tmp_path):
    prober = train(folder, tasks=["labels"])
    by_layer = prober.layer_scores.set_index("layer")["uuas"]
    assert list(by_layer.index) == [0, 1, 2] and prober.layer == by_layer.idxmax()
    assert passes == [(200, [0, 1, 2]), (40, [0, 1, 2])] + [
        (count, [prober.layer]) for count in (200, 40, 30)
    ]
    scores = prober.scores.set_index("split")
    assert scores.loc["test", "uuas"] > scores.loc["test", "chain_uuas"] + 0.15
    printed = capsys.readouterr().err
    assert f"{by_layer.max():.1%} " in printed and "# best\n" in printed and "  chain " in printed
    [lines] = [axes.lines for axes in prober.figures()["layers"].axes]
    assert list(lines[0].get_ydata()) == list(100 * by_layer)
    assert lines[-1].get_ydata()[0] == 100 * prober.layer_scores["chain_uuas"][0]
    assert prober.parse(["The chef sees the cat."])[0].relations[1] == "nsubj"

    saved = prober.save(tmp_path / "mine")
    again = Prober(probe=saved, label_probe=saved.with_name("mine.labels.safetensors"))
    assert again.measure([MARKED])["squared_distance"][0] == pytest.approx(
        prober.measure([MARKED])["squared_distance"][0]
    )
    pd.testing.assert_frame_equal(again.scores, prober.scores)
    pd.testing.assert_frame_equal(again.layer_scores, prober.layer_scores)
    recorded = Probe.load(saved).provenance["treebank"]
    assert recorded["sha256"]["train"] == file_digest(folder / "en_toy-ud-train.conllu")
    assert recorded["language"] == "en"


def saved_probe(prober, folder):
    prober.save(path := folder.parent / "saved.safetensors")
    return Probe.load(path)


def weights_of(prober, folder):
    return saved_probe(prober, folder).projection.tobytes()


def test_the_search_finds_the_one_layer_that_has_the_trees(tmp_path):
    sets = [planted(tmp_path / name, count, count) for name, count in (("a", 400), ("b", 60))]
    store = vector_store.VectorStore(tmp_path, tmp_path, sets[0][1].encoding, 24, device="cpu")
    for layer in range(4):
        for sentences, file in sets:
            draw, path = np.random.default_rng(layer), store.path_of(sentences, layer)
            with create_vectors(path, sentences, file.pieces, 24, file.encoding) as writer:
                for at in range(len(sentences)):
                    own = file.read(at, at + 1)
                    writer.write(at, own + (layer != 2) * 2 * draw.normal(size=own.shape))
    found = layer_search.search_layers(store, sets[0][0], sets[1][0], range(4))
    assert found.best == 2 and found.uuas[2] > found.uuas[3] + 0.1


def test_a_second_call_does_no_work_and_a_changed_one_only_what_is_new(folder, passes):
    first = train(folder)
    passes.clear()
    assert weights_of(train(str(folder)), folder) == weights_of(first, folder)
    assert weights_of(train(folder, seed=1), folder) != weights_of(first, folder)
    assert saved_probe(train(folder, loss="head"), folder).provenance["recipe"]["head_weight"] == 1
    assert passes == []
    (folder / "en_toy-ud-test.conllu").write_text(toy_treebank(20, 7))
    assert train(folder).scores["sentences"].tolist() == [40, 20]
    assert passes == [(20, [first.layer])]


def test_an_interrupted_call_goes_on_to_the_same_probe(folder, passes, monkeypatch, cache):
    monkeypatch.setattr(vector_store, "WORDS_PER_BLOCK", 600)
    whole, blocks, write = weights_of(train(folder), folder), list(passes), embed.write_vectors
    shutil.rmtree(cache)
    passes.clear()
    for stop in (2, len(blocks) - 3):  # in the search, and after it

        def interrupted(*arguments, stop=stop):
            if len(passes) == stop:
                raise KeyboardInterrupt
            return write(*arguments)

        monkeypatch.setattr(embed, "write_vectors", interrupted)
        with pytest.raises(KeyboardInterrupt):
            train(folder)
    monkeypatch.setattr(embed, "write_vectors", write)
    assert weights_of(train(folder), folder) == whole
    assert passes == blocks


@pytest.mark.parametrize("layers", ["best", 1])
def test_too_little_disk_is_refused_before_the_model_reads(folder, passes, monkeypatch, layers):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: namedtuple("Usage", "free")(1_000_000))
    with pytest.raises(TreeprobeError, match=r"disk has 1 MB free.*TREEPROBE_CACHE"):
        train(folder, layers)
    assert passes == []


def test_a_probe_that_does_not_beat_the_chain_says_so(folder):
    with warning("no better than joining each word to the next"):
        train(folder, 0, rank=1, config={"training": {"epochs": 1, "learning_rate": 1e-9}})


def test_a_treebank_is_downloaded_once_into_the_cache(folder):
    file = folder / "en_toy-ud-train.conllu"
    with serving(partial(SimpleHTTPRequestHandler, directory=folder)) as address:
        pinned = {"url": f"{address}/{file.name}", "sha256": file_digest(file)}
        first = train({"train": pinned}, 1)
    assert train({"train": pinned}, 2).scores["sentences"][0] == first.scores["sentences"][0] > 15


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"treebank": "ewtt"}, "no treebank 'ewtt'.*Did you mean 'ewt'"),
        ({"treebank": {"train": "gone.conllu"}}, "The treebank: no file gone.conllu exists"),
        ({"treebank": {"trian": "x"}}, "Did you mean 'train'"),
        ({"treebank": "."}, "no CoNLL-U file there has 'train'"),
        ({"layers": 3}, "no layer 3: its layers are 0 to 2"),
        ({"layers": []}, "key layers"),
        ({"layers": "bets"}, "key layers"),
        ({"rank": 200}, "rank 200 is more than the 128"),
        ({"loss": "heads"}, "Did you mean 'head'"),
        ({"tasks": "label"}, "key tasks"),
        ({"language": "Klingon"}, "'Klingon' is not an ISO 639 code"),
    ],
)
def test_a_mistake_is_named_before_any_work(options, message, folder, cache, monkeypatch):
    monkeypatch.chdir(folder.parent)
    with pytest.raises(TreeprobeError, match=message):
        train(**{"treebank": folder} | options)
    assert not cache.exists()


def test_a_language_that_the_treebank_lacks_is_warned_of(folder, capsys):
    train(folder, 1, language="nl")
    assert "is in English, and you stated the language 'nl'" in capsys.readouterr().err


def test_saving_replaces_a_probe_and_nothing_else(folder, tmp_path, capsys):
    prober = train(folder, 1)
    assert prober.save(tmp_path / "p") == prober.save(tmp_path / "p.safetensors")
    assert "held another probe" not in capsys.readouterr().err
    train(folder, 1, seed=1).save(tmp_path / "p")
    assert "held another probe" in capsys.readouterr().err
    for name in ("notes.json", "weights.safetensors"):
        (tmp_path / name).write_text('{"mine": 1}')
        with pytest.raises(TreeprobeError, match="treeprobe did not write"):
            prober.save((tmp_path / name).with_suffix(""))
        assert [path.read_text() for path in tmp_path.glob(name[:5] + "*")] == ['{"mine": 1}']


@pytest.mark.parametrize("seed", range(5))
def test_a_dev_share_parts_the_sentences_and_their_wordings(seed, tmp_path):
    (file := tmp_path / "all.conllu").write_text(toy_treebank(300, seed))
    share, pinned = np.random.default_rng(seed).uniform(0.05, 0.5), [file_digest(file)]
    rest, dev = (
        read_split([file], TreebankSettings(sha256=pinned, punctuation=[], share=own))[0]
        for own in (Share(dev_share=share, is_dev=is_dev) for is_dev in (False, True))
    )
    assert len(rest) + len(dev) == 300 and abs(len(dev) / 300 - share) < 0.05
    assert not set(map(wording_hash, rest)) & set(map(wording_hash, dev))


@pytest.mark.parametrize("seed", range(5))
def test_joined_vectors_read_as_their_files_in_turn(seed, tmp_path):
    draw = np.random.default_rng(seed)
    parts = [planted(tmp_path / str(n), draw.integers(1, 9), seed + n) for n in range(3)]
    parts[1][1].left_out = {0: "too long"}
    sentences, joined = as_one(parts)
    rows = [file.read(at, at + 1) for own, file in parts for at in range(len(own))]
    first, stop = sorted(draw.choice(len(sentences) + 1, 2, replace=False))
    assert np.array_equal(joined.read(first, stop), np.concatenate(rows[first:stop]))
    assert joined.left_out == {len(parts[0][0]): "too long"}


def test_the_command_saves_a_probe_that_a_study_takes(folder, cli, monkeypatch, tmp_path):
    monkeypatch.chdir((project := Project.create(tmp_path / "p")).folder)
    files = "--treebank", "train.conllu", "--dev", "dev.conllu"
    output = "--output", "studies/toy/mine", "--figure", "layers.svg"
    printed = cli("train", "google/bert_uncased_L-2_H-128_A-2", *files, "--rank", "8", *output)
    assert "probes: {file: mine.safetensors}" in printed
    assert "The chain" in (project.folder / "layers.svg").read_text()
    project.study(probes={"file": "mine.safetensors"})
    assert "not built in" not in cli("check", "studies/toy")


def test_vectors_are_those_of_transformers_and_project_to_the_distance(folder, hub_model):
    prober = train(folder, 1)
    stimuli = pd.DataFrame({"sentence": [MARKED, 'A "well-fed" cat.'], "item": [7, 8]}, ["a", "b"])
    words = prober.vectors(stimuli)
    assert list(words.index) == ["a"] * 9 + ["b"] * 6 and set(words["item"]) == {7, 8}
    subject, verb = words[words["region"].notna()]["projection"]
    distance = prober.measure([MARKED])["squared_distance"][0]
    assert np.square(subject - verb).sum() == pytest.approx(distance, rel=1e-4)

    place = hub_model("bert-tiny")[0]
    ids = transformers.AutoTokenizer.from_pretrained(place)('A "well-fed" cat.')["input_ids"]
    with torch.no_grad():
        states = transformers.AutoModel.from_pretrained(place)(
            torch.tensor([ids]), output_hidden_states=True
        ).hidden_states
    other = Prober("bert-tiny").vectors(stimuli, layer=2)
    assert "projection" not in other
    for table, layer in ((words, 1), (other, 2)):
        [found] = table[table["word"] == "well-fed"]["vector"]
        assert np.allclose(found, states[layer][0, 3:6].mean(dim=0), atol=1e-4)
    with pytest.raises(TreeprobeError, match=r"Prober\.train\('bert-tiny'\)"):
        Prober("bert-tiny").vectors(stimuli)


@pytest.mark.slow
def test_a_study_finds_the_same_layer_and_probe_as_the_call(project, monkeypatch):
    best = {"model": "bert-tiny", "layers": "best", "treebank": "toy", "rank": 16}
    project.study(probes=[best, best | {"layers": [0, 1, 2]}])
    assert "search_layers/bert-tiny/toy" in jobs_in(project.run())
    monkeypatch.chdir(project.folder)
    prober = train({"train": "train.conllu", "dev": "dev.conllu"})
    found = json.loads((project.folder / "results/searches/bert-tiny.toy.json").read_text())
    assert list(found["uuas"].values()) == pytest.approx(list(prober.layer_scores["uuas"]))
    table = project.table()
    first, named = (
        table[table["probe"] == f"bert-tiny.toy.distance-layer{layer}-rank16-seed0"]
        for layer in ("best-toy", prober.layer)
    )
    assert first.index[0] == 0 and set(first["layer"]) == {prober.layer}
    assert first["squared_distance"].tolist() == named["squared_distance"].tolist()
    own = prober.measure(["The [a: chef] near the dog [b: sees] the cat."])["squared_distance"]
    assert own[0] == pytest.approx(first["squared_distance"][0], rel=0.01)
    page = (project.folder / "results/studies/toy/report.html").read_text()
    assert f"rest on <b>layer {prober.layer}</b>" in page

    assert not jobs_in(project.run("-n"))
    path = project.folder / "studies/toy/Near.yaml"
    path.write_text(path.read_text().replace("near the dog", "near the cat"))
    assert not [job for job in jobs_in(project.run()) if "search" in job or "train" in job]
    project.write("dev.conllu", toy_treebank(41, 1))
    assert "search_layers/bert-tiny/toy" in jobs_in(project.run("-n"))
