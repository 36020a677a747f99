"""The model reads the text as it was typed: against its tokenizer and plain transformers."""

import json
import math
import random
import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
import transformers
from small_models import small
from support import NOUNS, Project, rscript, shared_fault, warning

import treeprobe
from treeprobe import TreeprobeError
from treeprobe._internal.inputs.markup import parse_sentence
from treeprobe._internal.models.embedder import Embedder
from treeprobe._internal.models.pieces import as_typed
from treeprobe._internal.project.probes import needs_spaces_put_back
from treeprobe._internal.storage.encoding import Encoding

WORDS = (
    "the porter wasn't chefs' well-known U.S. 3.5 1,000 naïve Straße l'été ёлка κόσμος שלום "
    "كتاب किताब 고양이 邻居 ねこが แมว 🙂"
).split()
OPENING = ["", "", "", '"', "(", "„", "«", "'", "¿", '("', "$"]
CLOSING = ["", "", "", ",", '."', ',"', "),", ").", "%.", "?!", "...", "…", "»", "。", ";", "'s"]
JOINED = ["邻居 买 了 一 本 书 。", "他 有 一 个 问题 。"]


def typed_texts(seed, count=60):
    draw = random.Random(seed)

    def word():
        return draw.choice(OPENING) + draw.choice(WORDS) + draw.choice(CLOSING)

    joints = [" "] * 6 + ["—", "--", ""]
    return [
        word() + "".join(draw.choice(joints) + word() for _ in range(draw.randrange(8)))
        for _ in range(count)
    ]


@torch.no_grad()
def plain_bits(model, ids):
    """Of each piece but the first."""
    ids = torch.tensor(ids)
    nats = torch.nn.functional.cross_entropy(
        model(ids[None]).logits[0, :-1], ids[1:], reduction="none"
    )
    return nats.double().numpy() / math.log(2)


def totals(table):
    return table.groupby("sentence_id")["surprisal"].sum().tolist()


@pytest.fixture(scope="module")
def decoder(tmp_path_factory, hub_model):
    """With GPT-2's tokenizer, random weights, and a window of 200 pieces."""
    head = transformers.AutoModelForCausalLM
    folder = small(
        tmp_path_factory.mktemp("lm"), hub_model("gpt2")[0], "gpt2", head, n_positions=200
    )
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    return treeprobe.Prober(folder), tokenizer, head.from_pretrained(folder)


@pytest.mark.parametrize(
    "name",
    [
        "gpt2",
        "bert-tiny",
        *(
            pytest.param(name, marks=pytest.mark.slow)
            for name in ("xlm-roberta-base", "pythia-70m", "smollm2-135m", "roberta-base")
        ),
    ],
)
def test_the_pieces_are_the_tokenizers_own(hub_model, name):
    tokenizer = transformers.AutoTokenizer.from_pretrained(hub_model(name)[0])
    texts = typed_texts(0, 500)
    found = as_typed(tokenizer, list(map(parse_sentence, texts)), "native")
    assert [each.ids for each in found] == tokenizer(texts)["input_ids"]


def test_a_decoders_total_is_plain_transformers(decoder):
    prober, tokenizer, model = decoder
    texts = typed_texts(1)
    table = prober.surprisal(texts, boundaries=False)
    every = tokenizer(texts)["input_ids"]
    assert table.groupby("sentence_id")["pieces"].sum().tolist() == list(map(len, every))
    expected = [plain_bits(model, [tokenizer.bos_token_id, *ids]).sum() for ids in every]
    assert totals(table) == pytest.approx(expected, abs=0.01)


def test_a_piece_that_spans_two_words_goes_to_the_later_and_a_crossed_region_is_named(decoder):
    with warning(r'crosses an edge of the region end, as in ,"'):
        table = decoder[0].surprisal('"It is [end: broken,]" she said.')
    marks = table[table["word"].isin([",", '"'])]
    assert marks["pieces"].tolist() == [1, 0, 1]
    assert marks["surprisal"].iloc[1] == 0


def test_joined_text_is_read_without_spaces_and_pays_for_no_boundary(decoder):
    prober, tokenizer, model = decoder
    every = tokenizer([text.replace(" ", "") for text in JOINED])["input_ids"]
    expected = [plain_bits(model, [tokenizer.bos_token_id, *ids]).sum() for ids in every]
    assert totals(prober.surprisal(JOINED, spaces=False)) == pytest.approx(expected, abs=0.01)
    with warning("set 'spaces' to false"):
        prober.surprisal(JOINED)


def test_a_long_text_is_read_in_windows_that_overlap_by_half(decoder):
    prober, tokenizer, model = decoder
    text = " ".join(random.Random(0).choices(NOUNS, k=450))
    ids, expected = tokenizer(text)["input_ids"], []
    for start in range(0, len(ids), 99):
        window = [tokenizer.bos_token_id, *ids[start : start + 199]]
        expected += plain_bits(model, window)[len(expected) - start :].tolist()
    with warning("a sliding window was used for 1 longer text"):
        table = prober.surprisal([text, "Go on."], boundaries=False)
    by_word = np.add.reduceat(expected, np.cumsum([0, *table["pieces"][:449]]))
    assert table["surprisal"][:450].tolist() == pytest.approx(by_word, abs=0.01)


@torch.no_grad()
def test_a_masked_model_reads_a_long_text_with_the_word_in_the_middle(tmp_path, hub_model):
    head = transformers.AutoModelForMaskedLM
    small(tmp_path, hub_model("bert-tiny")[0], "bert", head, max_position_embeddings=12)
    tokenizer = transformers.AutoTokenizer.from_pretrained(tmp_path)
    model, words = head.from_pretrained(tmp_path), random.Random(0).choices(NOUNS, k=25)
    with warning("sliding window"):
        found = treeprobe.Prober(tmp_path).surprisal(" ".join(words))["surprisal"].tolist()
    for at, first in [(1, 0), (12, 7), (23, 15)]:
        seen = [*words[first:at], "[MASK]", *words[at + 1 : first + 10]]
        logits = model(**tokenizer(" ".join(seen), return_tensors="pt")).logits[0, at - first + 1]
        expected = -logits.log_softmax(-1)[tokenizer.vocab[words[at]]] / math.log(2)
        assert found[at] == pytest.approx(expected.item(), abs=0.01)


def test_a_start_token_that_the_model_lacks_is_named(tmp_path, hub_model):
    config = transformers.GPT2Config(vocab_size=50_000, n_embd=8, n_layer=1, n_head=1)
    transformers.GPT2LMHeadModel(config).save_pretrained(tmp_path)
    transformers.AutoTokenizer.from_pretrained(hub_model("gpt2")[0]).save_pretrained(tmp_path)
    prober = treeprobe.Prober(tmp_path)
    with pytest.raises(TreeprobeError, match="start_token: false"):
        prober.surprisal("The chef left.")
    assert len(prober.surprisal("The chef left.", start_token=False)) == 4


def test_distance_asks_for_the_words_of_unsegmented_text(tmp_path, cli):
    (tmp_path / "s.csv").write_text("condition,sentence\na,猫が寝る。\nb,猫を寝る。", "utf-8")
    (tmp_path / "study.yaml").write_text("stimuli: s.csv\npairs: {p: {words: [subject, verb]}}")
    assert "Put a space between the words" in cli("check", tmp_path, fails=True)


def test_only_a_probe_that_may_have_learnt_with_added_spaces_gets_them():
    own, english = {"treebank": {"name": "mine"}}, {"treebank": {"name": "ewt"}}
    assert needs_spaces_put_back(own)
    assert not needs_spaces_put_back(own | {"reads_joined_text": True})
    assert not needs_spaces_put_back(english)


@pytest.mark.slow
@torch.no_grad()
def test_vectors_are_of_the_joined_text(hub_model):
    folder, encoding = hub_model("xlm-roberta-base")
    encoding = Encoding(encoding.model, encoding.revision, 2)
    sentences = [parse_sentence(text, spaces=False) for text in JOINED]
    embedder, found = Embedder(folder, encoding, torch.device("cpu")), {}
    pieces = embedder.split(sentences)
    embedder.stream(dict(enumerate(pieces)), [2], lambda _, at, own: found.update({at: own}))
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    model = transformers.AutoModel.from_pretrained(folder)
    for at, sentence in enumerate(sentences):
        encoded = tokenizer("".join(sentence.words), return_tensors="pt")
        states = model(**encoded, output_hidden_states=True).hidden_states[2][0]
        ends = np.cumsum([0, *map(len, sentence.words)])
        for word, vector in enumerate(found[at]):
            own = {encoded.char_to_token(n) for n in range(ends[word], ends[word + 1])}
            assert np.allclose(vector, states[sorted(own)].mean(0), atol=1e-3)
    older = Embedder(folder, replace(encoding, respaced=True), torch.device("cpu"))
    assert [len(each.ids) - 2 for each in older.split(sentences)] == [10, 7]


@pytest.mark.slow
def test_real_models_give_the_values_of_plain_transformers():
    def lines(name):
        return shared_fault(f"text/{name}").read_text("utf-8").splitlines()

    gpt2 = treeprobe.Prober("gpt2")
    table = gpt2.surprisal(lines("punctuation.txt"), boundaries=False)
    assert totals(table) == pytest.approx([63.47, 67.68, 85.73, 42.36], abs=0.011)
    with warning("reads 1,024 pieces at once"):
        table = gpt2.surprisal(lines("long.txt"))
    assert table["pieces"].sum() > 1024 and np.isfinite(table["surprisal"]).all()

    table = treeprobe.Prober("xlm-roberta-base").surprisal(lines("no-spaces.txt"), spaces=False)
    assert table.groupby("sentence_id")["pieces"].sum().tolist() == [6, 4]
    assert totals(table) == pytest.approx([33.25, 26.27], abs=0.011)

    pairs = map(json.loads, lines("unsegmented.jsonl"))
    texts = [pair[f"sentence_{name}"] for pair in pairs for name in ("good", "bad")]
    expected = [30.61, 41.41, 31.36, 34.17, 25.16, 28.50, 22.81, 44.39]
    table = treeprobe.Prober("bert-base-multilingual-cased").surprisal(texts)
    assert totals(table) == pytest.approx(expected, abs=0.011)


def with_comma(differing=0):
    """The conditions are alike through the verb, but for the first items."""
    return pd.DataFrame(
        [
            (item, condition, f"While the {subject} [verb: ate]{mark} the soup went cold.")
            for item, noun in enumerate(NOUNS)
            for condition, mark in (("comma", ","), ("none", ""))
            for subject in ["old " * (item < differing and not mark) + noun]
        ],
        columns=["item", "condition", "sentence"],
    )


@pytest.mark.parametrize("differing", [0, 5])
def test_a_decoders_difference_is_zero_where_sentences_are_alike(decoder, differing):
    with warning("alike through the region verb"):
        words = decoder[0].surprisal(with_comma(differing))
    verbs = words[words["region"] == "verb"]
    bits = verbs.pivot(index="item", columns="condition", values="surprisal")
    differences = bits["none"] - bits["comma"]
    assert differences.abs().min() > 1e-3  # only one is charged for a space
    result = treeprobe.judge(verbs, ["none > comma"], items=["item"], response="surprisal")
    [claim] = result.verdicts.itertuples()
    if differing:
        assert claim.estimate == pytest.approx(differences[:differing].sum() / len(NOUNS))
        assert "counts as 0" in claim.warning
    else:
        assert (claim.verdict, claim.reason) == ("undecided", "untestable")
        assert "up to the end of the region" in " ".join(result.notes)


@pytest.mark.slow
def test_the_workflow_gives_no_verdict_on_what_a_decoder_cannot_see(tmp_path):
    project = Project(tmp_path / "p")
    shutil.copytree(shared_fault("projects/comma-after-region"), project.folder)
    project.write("config.yaml", "studies: [later, partly]")
    project.write("studies/partly/later.csv", with_comma(5).to_csv(index=False))
    shutil.copy(project.folder / "studies/later/study.yaml", project.folder / "studies/partly")
    assert "differ only after the region verb" in project.run()

    def claim_of(study):
        fits = json.loads((project.folder / f"results/studies/{study}/fits.json").read_text())
        return fits["by_region"][0]["claims"][0]

    assert claim_of("later")["reason"] == "untestable"
    page = (project.folder / "results/studies/later/report.html").read_text("utf-8")
    assert "up to the end of the region" in page
    rows = project.table("surprisal", "partly").query("region == 'verb'")
    bits = rows.pivot(index="item", columns="condition", values="surprisal")
    expected = (bits["none"] - bits["comma"]).iloc[:5].sum() / len(NOUNS)
    assert claim_of("partly")["estimate"] == pytest.approx(expected)
    last = rscript(project.folder / "results/studies/partly", "paper/refit.R").splitlines()[-1]
    refitted = [float(number) for number in last.split()[-4:-2]]
    assert refitted == pytest.approx([expected, claim_of("partly")["se"]], rel=1e-4)
