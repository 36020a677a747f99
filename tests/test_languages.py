"""A stated language chooses the probe, and a model or probe that lacks it warns."""

import json
import re
from functools import partial
from pathlib import Path

import pandas as pd
import pytest
from support import Project, shared_treebank, toy_treebank, warning

import treeprobe
from treeprobe import Prober
from treeprobe._internal.api.probe_choice import choose
from treeprobe._internal.design.language_fit import language_warnings
from treeprobe._internal.design.plans import StudyOutline
from treeprobe._internal.findings.scores import DevScore
from treeprobe._internal.inputs.markup import parse_sentence
from treeprobe._internal.inputs.treebank import read_treebank
from treeprobe._internal.language.languages import language_code, script_of
from treeprobe._internal.language.words import clean_text
from treeprobe._internal.measures.distance.planning import distance_of
from treeprobe._internal.measures.distance.report.languages import describe_language_score
from treeprobe._internal.project.config import load_config
from treeprobe._internal.project.study import Study
from treeprobe._internal.project.treebanks import Treebank
from treeprobe._internal.storage.hashes import file_digest

MBERT = "bert-base-multilingual-cased"
RUSSIAN, GERMAN = "Повар, которого видел Иван, ушёл.", "Der Koch, den Jürgen sah, ging."
SEVEN = (
    "german-gsd spanish-gsd finnish-tdt russian-gsd chinese-gsdsimp japanese-gsd korean-gsd".split()
)


@pytest.mark.parametrize("given", ["de", "DE", "de-AT", "de_CH", "deu", "ger", " German"])
def test_a_language_may_be_spelled_in_several_ways(given):
    assert language_code(given) == "de"


@pytest.mark.parametrize(
    ("text", "script"),
    [
        ("The α-helix, naïvely.", "Latin"),
        ("Иван купил iPad.", "Cyrillic"),
        ("ｺｰﾋｰを飲む。", "Chinese or Japanese"),
        ("개가 짖는다.", "Hangul"),
        ("ＡＢＣ", "Latin"),
        ("3 + 4?", ""),
    ],
)
def test_a_text_has_the_script_of_most_of_its_letters(text, script):
    assert script_of(text) == script


@pytest.mark.parametrize(
    ("model", "options", "probes"),
    [
        (MBERT, {}, ["sequoia.distance", "sequoia.depth", "sequoia.labels"]),
        (MBERT, {"language": "fr"}, ["sequoia.distance", "sequoia.depth", "sequoia.labels"]),
        (None, {"language": "ja"}, [f"multilingual.{n}" for n in ("distance", "depth", "labels")]),
        (MBERT, {"language": "nl", "loss": "head"}, ["multilingual.head", "multilingual.labels"]),
        ("xlm-roberta-base", {"loss": "head"}, ["multilingual.head", "multilingual.labels"]),
        (None, {"language": "en"}, ["ewt.distance", "ewt.depth", "ewt-questions.labels"]),
        ("bert-base-cased", {}, ["ewt.distance", "ewt.depth", "ewt.labels"]),
        ("gpt2", {}, ["ewt.distance", "ewt.depth", "ewt.labels"]),
        ("smollm2-135m", {}, ["ewt.distance", "ewt.depth", "ewt.labels"]),
        ("gpt2", {"loss": "head"}, ["ewt-questions.head", "ewt-questions.labels"]),
        ("roberta-base", {}, ["ewt-questions.distance", "ewt-questions.labels"]),
    ],
)
def test_the_language_and_loss_choose_the_probes(model, options, probes):
    files = choose(model, {}, None, {}, **options).files.values()
    assert [file.name.partition(".")[2].partition("-layer")[0] for file in files] == probes


@pytest.mark.parametrize(
    ("model", "probe", "language", "text", "message"),
    [
        ("gpt2", None, None, RUSSIAN, "gpt2 is a model of English, and 1 sentence is in Cyrillic"),
        ("gpt2", None, "de", GERMAN, "gpt2 is a model of English, and the sentences are in German"),
        ("gpt2", None, None, "The naïve chef left.", None),
        (MBERT, None, None, GERMAN, "No language is stated, so .* has its probe for French"),
        (MBERT, None, None, RUSSIAN, "only in French, .* Cyrillic .* Set 'language'"),
        (MBERT, None, "fr", "Le chef est parti.", None),
        (MBERT, None, "ru", RUSSIAN, None),
        (MBERT, None, "nl", "De kok ging weg.", "and Korean, and the sentences are in .*'nl'"),
        ("xlm-roberta-base", None, None, "Ο μάγειρας έφυγε.", "is in Greek script"),
        (None, f"{MBERT}.sequoia.distance-layer6-rank128-seed0", "de", GERMAN, "only in French"),
    ],
)
def test_a_model_or_probe_warns_once_of_another_language(model, probe, language, text, message):
    choice = choose(model, {"distance": Path(probe)} if probe else {}, None, {}, language)
    used = [choice.learnt, choice.model.learnt]
    found = list(language_warnings(used, language, [parse_sentence(text)]))
    assert [bool(re.search(message, each)) for each in found] == [True] * bool(message), found


def test_a_prober_warns_in_each_of_its_calls():
    prober = Prober("bert-tiny")
    for call in (prober.surprisal, partial(prober.vectors, layer=0)):
        with warning("model of English, and 1 sentence is in Cyrillic script"):
            call([RUSSIAN])


@pytest.mark.parametrize(
    ("language", "said"),
    [
        ("de", "In German, the language of your sentences, the probe finds {:.1%} of the edges"),
        ("nl", "It has no score for the language 'nl'."),
        (None, "State a 'language'"),
    ],
)
def test_the_report_gives_the_score_for_the_language_or_says_that_there_is_none(language, said):
    choice = choose(MBERT, {}, None, {}, "de")
    stored = json.loads(choice.files["distance"].with_suffix(".json").read_text())
    study = StudyOutline(
        name="", conditions={}, language=language, probe_languages=choice.learnt.languages
    )
    found = describe_language_score(study, DevScore(**choice.distance.provenance["dev_score"]))
    assert said.format(stored["by_language"]["de"]["test"]["uuas"]) in found


@pytest.mark.parametrize(
    ("keys", "probe"),
    [
        ({"language": "de"}, f"{MBERT}.multilingual.distance-layer7"),
        ({"language": "fr"}, f"{MBERT}.sequoia.distance-layer6"),
        ({"language": "en"}, "bert-large-cased.ewt.distance-layer17"),
        ({"probes": {"model": "gpt2", "loss": "head"}}, "gpt2.ewt-questions.head-layer8"),
        ({"probes": {"model": MBERT, "layers": 6}}, f"{MBERT}.ewt.distance-layer6"),
        ({"language": "ru", "probes": {"model": MBERT, "layers": 8}}, f"{MBERT}.multilingual."),
        (
            {"language": "de", "probes": {"model": "bert-tiny", "layers": "best"}},
            "bert-tiny.german-gsd.distance-layerbest",
        ),
    ],
)
def test_a_studys_language_chooses_its_probe(keys, probe, tmp_path):
    path = (project := Project.create(tmp_path)).folder / "studies/toy/study.yaml"
    path.write_text(path.read_text().partition("probes:")[0])
    project.study(**keys)
    assert distance_of(Study(path, load_config({}))).probes.learnt[0].probe.startswith(probe)


@pytest.mark.parametrize(
    ("text", "flags", "keys"),
    [
        (RUSSIAN, [], f"surprisal: {MBERT}"),
        (GERMAN, ["--language", "de"], f"language: de\nsurprisal: {MBERT}"),
        ("[a: Повар] уже [b: ушёл].", [], "treebank: multilingual"),
        ("[a: 犬] が [b: 走る] 。", ["--language", "ja"], "language: ja\nspaces: false"),
    ],
)
def test_init_picks_no_english_model_for_another_language(text, flags, keys, cli, tmp_path):
    rows = {"condition": ["A", "B"], "sentence": [text, f"1 {text}"]}
    pd.DataFrame(rows).to_csv(file := tmp_path / "items.csv", index=False)
    assert "uses multilingual BERT" in cli("init", tmp_path / "p", "--from", file, *flags)
    study = tmp_path / "p/studies/items/study.yaml"
    assert keys in study.read_text()
    assert "is a model of English" not in cli("check", study)
    if "surprisal" in keys:
        study.write_text(study.read_text().replace(MBERT, "gpt2"))
        assert "gpt2 is a model of English" in cli("check", study)


@pytest.mark.parametrize("name", SEVEN)
def test_the_catalog_pins_the_files_of_the_release(name):
    bank = Treebank.named(name, load_config({}))
    for split in ("train", "test"):
        file = bank.file(split)
        assert file_digest(shared_treebank(Path(file.url).stem)) == file.sha256


@pytest.mark.parametrize("name", ["ja_gsd-ud-dev", "zh_gsdsimp-ud-dev"])
def test_a_treebank_without_spaces_is_read_as_it_is_written(name):
    lines = (file := shared_treebank(name)).read_text(encoding="utf-8").splitlines()
    written = [clean_text(line[9:]) for line in lines if line.startswith("# text = ")]
    assert [each.text for each in read_treebank(file)] == written


@pytest.mark.slow
def test_a_japanese_sentence_is_read_without_its_spaces_and_reported_with_its_score(tmp_path):
    prober = Prober(language="ja")
    stimuli = pd.DataFrame(
        {"item": noun, "condition": condition, "sentence": f"[a: {noun}] が {word} [b: 走る] 。"}
        for noun in ("犬", "猫", "馬", "子供", "先生", "学生")
        for condition, word in (("A", "速く"), ("B", "よく"))
    )
    table = prober.measure(stimuli)
    assert table["sentence"][0] == "犬が速く走る。"
    treeprobe.judge(table, "A > B", filter=False).report(tmp_path / "report.html")
    score = prober.scores.query("language == 'ja' and split == 'test'")["uuas"].item()
    said = f"In Japanese, the language of your sentences, the probe finds {score:.1%}"
    assert said in (tmp_path / "report.html").read_text()


@pytest.mark.slow
def test_a_treebank_of_several_languages_is_scored_on_each(project):
    project.write("other.conllu", toy_treebank(150, 5).replace("\tthe\t", "\tder\t"))
    banks = {
        "toy": {"train": "train.conllu", "dev": "dev.conllu", "language": "en"},
        "other": {"train": "other.conllu", "dev_share": 0.2, "language": "de"},
        "both": {"sources": ["toy", "other"], "score_on": "all"},
    }
    project.config(treebanks=banks)
    probes = {"model": "bert-tiny", "layers": 1, "treebank": "both", "rank": 16}
    project.study(language="de", probes=probes)
    assert "bert-tiny is a model of English" in project.run()
    [file] = project.folder.glob("results/scores/both/*.json")
    scores = json.loads(file.read_text())
    english, german = (scores["by_language"][code]["dev"] for code in ("en", "de"))
    assert english["sentences"] == 40 and 25 < german["sentences"] < 35
    assert scores["splits"]["dev"]["edges"][0] == english["edges"][0] + german["edges"][0]
    page = (project.folder / "results/studies/toy/report.html").read_text()
    assert f"the probe finds {german['uuas']:.1%} of the edges in a dev set" in page
