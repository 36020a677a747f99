"""Treebanks of several files and sources."""

import hashlib
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler

import pandas as pd
import pytest
from planted import RECIPE, planted
from support import TREEBANKS, jobs_in, row, serving, shared_treebank, toy_treebank

from treeprobe._internal.design.materials import Choosing
from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.inputs.treebank import read_treebank
from treeprobe._internal.inputs.treebank_selection import choose
from treeprobe._internal.language.sentences import Sentence, read_sentences
from treeprobe._internal.probes.probe import Probe
from treeprobe._internal.probes.training import train_probe
from treeprobe._internal.probes.training_data import Added, data_warnings, gather
from treeprobe._internal.project.project import Project
from treeprobe._internal.storage.hashes import sha256_of

TEXTS = ["What did he eat ?", "what did he EAT !", "He ate what ?", "Why ?", "So who left then ?"]


def sentence(text):
    words = text.split()
    relations = ["obl:tmod" if word == "then" else "dep" for word in words]
    return Sentence(words, [False] + [True] * len(words[1:]), [], relations=relations)


def chosen(texts=TEXTS, cap=None, **keys):
    choosing = Choosing(selections=[keys], cap=cap, place="here")
    return [texts.index(each.text) for each in choose(list(map(sentence, texts)), choosing)]


@pytest.mark.parametrize(
    ("keys", "kept"),
    [
        ({"min_words": 5}, [0, 1, 4]),
        ({"max_words": 4}, [2, 3]),
        ({"has_word": "WHAT"}, [0, 1, 2]),
        ({"has_word": ["what", "who"], "among_first": 2}, [0, 1, 4]),
        ({"last_word": "?"}, [0, 2, 3, 4]),
        ({"has_relation": "obl"}, [4]),
        ({"unique": True}, [0, 2, 3, 4]),
        ({"unique": True, "last_word": "!"}, [1]),
    ],
)
def test_each_key_of_a_selection(keys, kept):
    assert chosen(**keys) == kept


def test_an_empty_selection_names_the_key_that_empties_it():
    with pytest.raises(
        TreeprobeError, match=r"here: .* none of 5 .*'has_word' rules out all the 3"
    ):
        chosen(min_words=5, has_word="why")


def test_a_cap_draws_from_everywhere_and_a_larger_one_keeps_that_draw():
    texts = [f"word {number}" for number in range(200)]
    few, more = chosen(texts, 20), chosen(texts, 50)
    assert (len(few), len(more)) == (20, 50)
    assert set(few) < set(more) and few == sorted(few) and few[0] < 50 and few[-1] > 150


def test_added_sentences_that_are_held_out_are_not_trained_on(tmp_path):
    first, added = planted(tmp_path / "a", 20, 0), planted(tmp_path / "b", 30, 1)
    # Whatever their case, spacing and punctuation; the first source's own stay.
    held_out = [replace(added[0][5], words=["".join(added[0][5].words), "?"]), first[0][2]]
    sentences, vectors = gather(first, without := Added.without([added], held_out))
    assert sentences[:20] == first[0] and added[0][5] not in sentences
    assert sentences[20:] == [
        s for s in added[0] if s.words not in (added[0][5].words, first[0][2].words)
    ]
    last = len(added[0][-1].words)
    assert len(vectors) == sum(len(each.words) for each in sentences)
    assert (vectors[-last:] == added[1].read(29, 30)).all()
    probe = train_probe(first, first, "distance", 4, 0, replace(RECIPE, epochs=1), added=without)
    assert probe.provenance["added"]["trained_on"] == len(sentences) - 20 < 30


def test_overlapping_splits_and_an_idle_source_are_warned_of():
    corpus = list(map(sentence, TEXTS))
    assert not list(data_warnings("mine", corpus[:1], {"dev": corpus[2:], "test": []}, Added()))
    added = Added.without([(corpus[2:4], None)], corpus[2:])
    idle, overlap = data_warnings(
        "mine", corpus[:1], {"dev": corpus[2:], "test": corpus[1:]}, added
    )
    assert "adds nothing" in idle and "also has 1 of its 4 test sentences." in overlap


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"sources": ["ewt", "chiles"]}, r"mine.sources\[2\]: .* Did you mean 'childes'"),
        ({"sources": ["ewt", "mine"]}, "leads back"),
        ({"sources": ["ewt", "ewt-questions"]}, "'ewt' is there twice"),
        ({"sources": ["ewt", {"treebank": "ewt", "cap": 9}]}, "'ewt' is there twice"),
        ({"sources": "ewt", "train": "a"}, "'train' belongs to one of those"),
        ({"sources": {"treebank": "ewt-questions", "cap": 5}}, "has several sources"),
        ({"sources": {"treebank": "ewt", "select": {"among_first": 2}}}, "give that too"),
        ({"sources": {"treebank": "ewt", "select": {"min_word": 2}}}, "mean 'min_words'"),
        ({"train": [{"path": "a"}, {"url": "https://x"}]}, r"mine.train\[2\]: give either"),
        ({"train": [], "dev": "a"}, "mine.train: .*at least 1"),
    ],
)
def test_a_faulty_treebank_is_refused_with_its_key(entry, message):
    with pytest.raises(TreeprobeError, match=message):
        Project(
            {"treebanks": {"mine": entry}, "sweeps": {"s": {"models": "gpt2", "treebank": "mine"}}}
        )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("analysis: {formula: has_expected_label ~ condition}", "needs a 'relation' in each"),
        ("pairs: {p: {words: [wh, verb], relation: dobj}}", "Did you mean 'obj'"),
        ("pairs: {p: {words: [wh, verb], relation: obj, expected: 2}}", "must be 1"),
        ("probes: {model: gpt2, layers: 1, head_weight: 2}", "Add 'loss: head'"),
    ],
)
def test_a_faulty_relation_or_loss_is_refused_before_any_job(tmp_path, text, message):
    (tmp_path / "study.yaml").write_text(f"extends: wh-complements\n{text}")
    with pytest.raises(TreeprobeError, match=message):
        Project({"studies": str(tmp_path)})


def test_sources_share_their_vectors_and_any_change_makes_another_treebank():
    def bank(*sources):
        return Project({"treebanks": {"mine": {"sources": [*sources]}}}).treebank("mine")

    assert bank("ewt", "childes-questions").training_corpora == [
        "treebanks/ewt/train", "treebanks/ewt/dev", "treebanks/childes-questions+1/train"
    ]  # fmt: skip
    added = ["childes", "childes-questions", {"treebank": "childes-questions", "cap": 500}]
    banks = [bank("ewt"), *(bank("ewt", each) for each in added)]
    assert len({each.sha256("train") for each in banks}) == 4
    assert {each.sha256("dev") for each in banks} == {Project({}).treebank("ewt").sha256("dev")}


def test_childes_is_pinned_and_split_by_child():
    shared_treebank("Eve_Brown_eud_gold")
    bank = Project({"treebanks": {"childes": {"folder": TREEBANKS / "ud-english-childes"}}})
    bank = bank.treebank("childes")
    files = [path for split in ("train", "dev", "test") for path in bank.file_paths(split)]
    assert len({path.name.split("_")[0] for path in files}) == len(files) == 11
    pins = [file.sha256 for split in ("train", "dev", "test") for file in bank.files(split)]
    assert pins == [hashlib.sha256(path.read_bytes()).hexdigest() for path in files]


def test_wh_words_are_known_by_a_penn_tag_or_a_feature(tmp_path):
    text = row(1, "what", 3, xpos="WP") + row(2, "qui", 3).replace("_\t3", "PronType=Int,Rel\t3")
    (tmp_path / "a.conllu").write_text(text + row(3, "who", 0))
    assert read_treebank(tmp_path / "a.conllu")[0].wh_words == [0, 1]


def as_conllu(text):
    return "".join(row(at + 1, word, at) for at, word in enumerate(text.split())) + "\n"


@pytest.mark.thorough
@pytest.mark.slow
def test_a_study_trains_on_added_sources_but_never_on_its_stimuli(project):
    stimulus = "the chef near the dog sees the cat"
    project.write("a.conllu", toy_treebank(30, 5) + as_conllu(stimulus))
    project.write("b.conllu", as_conllu("one two three") + as_conllu("held out here"))
    project.write("c.conllu", as_conllu("Held out here !"))
    banks = {
        "toy": {"train": "train.conllu", "dev": "dev.conllu"},
        "more": {"train": ["a.conllu", "b.conllu"], "test": "c.conllu"},
        "both": {"sources": ["toy", {"treebank": "more", "select": {"min_words": 3}}]},
    }
    project.config(treebanks=banks)
    probe = {"model": "bert-tiny", "layers": 1, "treebank": "toy", "rank": 16}
    project.study(
        probes=[probe, probe | {"treebank": "both", "loss": "head"}],
        pairs={"subject-verb": {"words": ["subject", "verb"], "relation": "nsubj"}},
    )
    output = project.run("--cores", "2")
    assert [job for job in jobs_in(output) if job.startswith("embed")] == [
        "embed/bert-tiny/treebanks/both+2/train/1"
    ]
    file = project.folder / "results/probes/bert-tiny.both.head-layer1-rank16-seed0.safetensors"
    trained = Probe.load(file)
    dev = {each.text for each in read_treebank(project.folder / "dev.conllu")}
    shared = sum(each.text in dev for each in read_treebank(project.folder / "a.conllu"))
    assert trained.provenance["added"] == {"trained_on": 31 - shared, "held_out": 2 + shared}
    table = project.table()
    assert table["has_expected_label"].equals(table["predicted_edge_label"] == "nsubj")
    assert table["predicted_edge_label"].notna().equals(table["in_mst"])
    page = (project.folder / "results/studies/toy/report.html").read_text(encoding="utf-8")
    assert "rank 16, both, head loss" in page and "sensitivity analysis" in page

    # An edit that bars nothing new trains nothing.
    project.write(
        "studies/toy/Behind.yaml",
        (project.folder / "studies/toy/Behind.yaml").read_text().replace("behind", "by"),
    )
    project.run("--cores", "2")
    log = project.folder / "results/logs/train_probe/bert-tiny/both/head/1/16/0.log"
    assert (
        "Not trained again" in log.read_text()
        and (Probe.load(file).projection == trained.projection).all()
    )

    # A probe that is given as a file cannot be spared a stimulus, and says so.
    project.write(
        "studies/toy/Behind.yaml",
        'text: "[subject: One] {x} [verb: three]."\nslots: {x: [two, too]}\n',
    )
    (project.folder / "studies/toy/mine.safetensors").write_bytes(file.read_bytes())
    project.study(
        probes=[{"file": "mine.safetensors"}], pairs={"p": {"words": ["subject", "verb"]}}
    )
    assert "was trained on 1 of the stimuli: 'One two three.'" in project.run("--cores", "2")


@pytest.mark.thorough
@pytest.mark.slow
def test_a_sweep_gives_labelled_scores_and_selectivity(project):
    sweep = {"models": "bert-tiny", "treebank": "toy", "layers": 1, "ranks": 16}
    sweep |= {"tasks": ["distance", "labels"], "losses": ["l1", "head"], "baselines": "control"}
    project.config(studies=[], sweeps={"s": sweep})
    project.run("--cores", "2")
    best = pd.read_csv(project.folder / "results/sweeps/s/tables/best.csv")
    real, control = (
        own.set_index("head_weight") for _, own in best.groupby(best["baseline"].notna())
    )
    assert real["uuas"].idxmax() > 0 and (real["label_accuracy"] > 0.7).all()
    assert (real["las"] <= real["uas"]).all()
    assert real["selectivity"].to_dict() == pytest.approx(
        (real["uuas"] - control["uuas"]).to_dict()
    )
    assert (control["uuas"] != real["uuas"]).all()

    project.config(
        treebanks={
            "toy": {"sources": {"treebank": "all", "select": {"has_word": "zebra"}}},
            "all": {"train": "train.conllu", "dev": "dev.conllu"},
        }
    )
    assert "'has_word' rules out all" in project.run("--cores", "2", fails=True)


@pytest.mark.slow
def test_a_split_of_several_files_is_fetched_over_http_in_order(project):
    names, target = ["dev.conllu", "train.conllu"], "results/sentences/treebanks/web/train"
    with serving(partial(SimpleHTTPRequestHandler, directory=project.folder)) as address:
        files = [{"url": f"{address}/{n}", "sha256": sha256_of(project.folder / n)} for n in names]
        project.config(studies=[], treebanks={"web": {"train": files}})
        project.run(f"{target}/sentences.parquet")
    read = read_sentences(project.folder / target / "sentences.parquet")
    expected = [each.words for name in names for each in read_treebank(project.folder / name)]
    assert [each.words for each in read] == expected
