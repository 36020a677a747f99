"""Text that the model reads first, regions at an offset, and one claim repeated."""

import math

import numpy as np
import pandas as pd
import pytest
import torch
import transformers
from support import Project, jobs_in, warning

from treeprobe import Prober, TreeprobeError, judge
from treeprobe._internal.design.materials import TargetKeys
from treeprobe._internal.inputs.markup import parse_sentence
from treeprobe._internal.inputs.stimuli import read_condition
from treeprobe._internal.inputs.targets import place_targets
from treeprobe._internal.language.words import has_two_sentences
from treeprobe._internal.measures.distance.planning import distance_of
from treeprobe._internal.project.config import load_config
from treeprobe._internal.project.study import Study

BEFORE = 'Dr. Müller said, "Nobody\'s here."'
PLAIN = "It was late, as Müller's dog knew."  # no piece of it spans two words
STIMULI = pd.DataFrame(
    {
        "Before": [BEFORE, None, f"  {BEFORE} "],
        "sentence": ["The [a: chef], unflappable, [b: left]."] * 2 + ["[a: Chefs] [b: leave]"],
    }
)


@pytest.fixture(scope="module")
def pythia():
    return Prober("pythia-70m")


def plain(hub_model, name, head=transformers.AutoModel):
    folder = hub_model(name)[0]
    model = head.from_pretrained(folder, dtype=torch.float32)
    return transformers.AutoTokenizer.from_pretrained(folder), model


@pytest.mark.parametrize("leading_space", [False, True])
@torch.no_grad()
def test_surprisal_is_that_of_the_joined_text_without_the_contexts_words(
    leading_space, pythia, hub_model
):
    words = pythia.surprisal(STIMULI, False, context="before", leading_space=leading_space)
    assert words["word"].tolist()[:3] == ["The", "chef", ","] and words["position"].iloc[0] == 0
    tokenizer, model = plain(hub_model, "pythia-70m", transformers.AutoModelForCausalLM)

    def bits(text):
        ids = torch.tensor([[0, *tokenizer(" " * leading_space + text)["input_ids"]]])
        return float(model(ids, labels=ids).loss) * (ids.shape[1] - 1) / math.log(2)

    sentence = "The chef, unflappable, left."
    expected = [
        bits(f"{BEFORE} {sentence}") - bits(BEFORE),
        bits(sentence),
        bits(f"{BEFORE} Chefs leave") - bits(BEFORE),
    ]
    assert words.groupby(level=0)["surprisal"].sum().tolist() == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize("name", ["bert-tiny", "pythia-70m"])
def test_a_context_is_the_start_of_one_long_sentence_that_has_no_rows(name):
    prober = Prober(name)
    joined = [f"{PLAIN} {STIMULI['sentence'][0]}"]
    for call, column in ((prober.surprisal, "surprisal"), (prober.vectors, "vector")):
        options = {"layer": 2} if column == "vector" else {}
        own = call(STIMULI[:1].assign(Before=PLAIN), context="before", **options)
        whole = call(joined, **options)[-len(own) :]
        assert own["word"].tolist() == whole["word"].tolist()
        assert np.allclose(np.stack(own[column]), np.stack(whole[column]), atol=2e-3)


def test_distances_trees_and_patches_leave_the_context_out(pythia):
    own = pythia.measure(STIMULI.replace(BEFORE, PLAIN), context="before")
    whole = pythia.measure([f"{PLAIN} {STIMULI['sentence'][0]}"])
    assert own["squared_distance"][0] == pytest.approx(whole["squared_distance"][0], rel=1e-3)
    assert abs(own["squared_distance"][0] - own["squared_distance"][1]) > 0.01
    assert own["first_position"].tolist() == [1, 1, 0] and own["sentence"][2] == "Chefs leave"
    assert pythia.parse(STIMULI, context="before")[2].words == ["Chefs", "leave"]

    items = pd.DataFrame(
        {
            "item": 1, "condition": ["one", "many"], "next": ["is", "are"], "before": BEFORE,
            "sentence": ["The [subject: dog] near us", "The [subject: dogs] near us"],
        }
    )  # fmt: skip
    joined = items.assign(sentence=f"{BEFORE} " + items["sentence"])
    found, expected = (
        pythia.patch(table, layers=[0, 3], continuation="next", **options)[["effect", "total"]]
        for table, options in ((items, {"context": "before"}), (joined, {}))
    )
    assert np.allclose(found, expected, atol=0.01)


def test_a_decoder_computes_a_shared_context_once(saved, monkeypatch):
    folder, _ = saved("gpt2", transformers.AutoModelForCausalLM)
    prober, rows = Prober(folder), []
    layer_norm = torch.nn.functional.layer_norm

    def counted(values, *arguments, **options):
        rows.append(values.shape[:-1].numel())
        return layer_norm(values, *arguments, **options)

    table = pd.DataFrame(
        {"before": "the old dog " * 30, "sentence": [f"cat {n}" for n in range(8)]}
    )
    prober.surprisal(table[:1], context="before")
    monkeypatch.setattr(torch.nn.functional, "layer_norm", counted)
    prober.surprisal(table, context="before")
    assert 90 < max(rows) < 120 and rows.count(max(rows)) <= 8, rows


def test_a_context_longer_than_the_window_slides_past(saved):
    folder, _ = saved("gpt2", transformers.AutoModelForCausalLM, n_positions=16)
    table = pd.DataFrame({"before": ["the old dog saw a cat and " * 6], "sentence": ["it ran off"]})
    own = (prober := Prober(folder)).surprisal(table, context="before")
    whole = prober.surprisal([table["before"][0] + table["sentence"][0]])
    assert own["surprisal"].tolist() == pytest.approx(whole["surprisal"][-3:].tolist(), abs=1e-4)


def test_sentences_that_differ_only_in_their_context_are_not_taken_as_alike(pythia):
    table = pd.DataFrame(
        {"item": noun, "condition": name, "before": text, "sentence": f"The [n: {noun}] fell."}
        for noun in ("walrus", "lamp", "pianist", "fig", "tower", "crate")
        for name, text in (("new", "It was late."), ("given", f"I saw a {noun}."))
    )
    words = pythia.surprisal(table, context="before")
    for rows in (words, words.drop(columns="before")):
        found = judge(rows, {"claim": "new > given", "region": "n"}, "item", "surprisal").verdicts
        assert found["verdict"][0] == "supported" and found["estimate"][0] > 3


@pytest.mark.parametrize(
    ("context", "message"),
    [("befor", "Did you mean 'Before'"), ("marked", r"Row 0: the context has the mark \[a: one\]")],
)
def test_a_faulty_context_is_named(context, message, pythia):
    with pytest.raises(TreeprobeError, match=message):
        pythia.surprisal(STIMULI.assign(marked="Just [a: one]."), context=context)


@pytest.mark.parametrize(
    ("text", "has_two"),
    [
        ("I saw John. He left.", True),
        ('She said, "Leave." Then he left.', True),
        ('She said "no". Then he left.', True),
        ("Who left? Mary did.", True),
        ("猫が寝た。犬が来た。", True),
        ("Dr. Lee met Mrs. Hill and J. K. Smith in the U.S. Senate.", False),
        ('"Who left?" Mary asked.', False),
        ("It costs 3.50 dollars, approx. twice that of Paris.", False),
        ("猫が寝た。", False),
    ],
)
def test_two_sentences_in_a_cell_are_noticed(text, has_two):
    assert has_two_sentences(text) == has_two


def test_the_warning_about_two_sentences_points_to_the_context(pythia):
    with warning("looks like two sentences.*'context'"):
        pythia.surprisal(["I saw John. He left."])


def test_a_template_fills_its_context_from_the_same_slots(tmp_path):
    (file := tmp_path / "a.yaml").write_text(
        'context: "I saw a {adjective?} {noun}."\ntext: "The [n: {noun}] fell."\nlength: 3\n'
        "slots: {noun: [dog, old cat], adjective: [big]}"
    )
    found = [(each.context, each.text) for each in read_condition(file, "a")]
    assert found == [("I saw a dog.", "The dog fell."), ("I saw a big dog.", "The dog fell.")]


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"region": "np", "offset": 1}, "left"),
        ({"region": "np", "offset": 2, "words": 2}, "the town"),
        ({"region": "np", "offset": -1}, "Today"),
        ({"region": "other", "offset": 1}, "town"),
        ({"position": "0", "counts_from": 0}, "Today"),
        ({"position": "at", "counts_from": 0, "offset": 1}, "chef"),
        ({"position": "-1", "counts_from": 0}, "town"),
        ({"region": "np", "offset": 4}, "would lie after the last word"),
        ({"region": "np", "offset": -2}, "would lie before the first word"),
        ({"position": "0"}, "add 'counts_from: 0'"),
        ({"region": "own"}, "depends on itself"),
    ],
)
def test_a_region_lies_at_an_offset_that_skips_punctuation(keys, words):
    sentence = parse_sentence("Today, [np: the chef], left the town.")
    sentence.covariates = {"at": "1"}
    targets = {"own": TargetKeys(**keys), "other": TargetKeys(region="np", offset=2)}
    try:
        place_targets(sentence, targets, "")
    except ValueError as error:
        assert " " in words and words in str(error)
    else:
        assert " ".join(sentence.words[slice(*sentence.regions["own"])]) == words


def test_no_part_of_a_region_passes_for_the_whole_in_a_table_of_words(pythia, capsys):
    text, after = ["The dog [verb: ate] it all up."], {"region": "verb", "offset": 1}
    with pytest.raises(TreeprobeError, match="'next' and 'both' share a word"):
        pythia.surprisal(text, targets={"next": after, "both": after | {"words": 2}})
    words = pythia.surprisal(["We [verb: ate] [object: the cake]."], targets={"next": after})
    assert "no region 'object'" in capsys.readouterr().err
    assert words["region"].fillna("").tolist() == ["", "verb", "next", "", ""]


def test_a_claim_about_the_sentence_is_about_the_sum_of_its_words(pythia):
    stimuli = pd.DataFrame(
        {"item": noun, "condition": name, "sentence": f"The {noun} [verb: {verb}] in."}
        for noun in ("dog", "chef", "pilot", "old judge")
        for name, verb in (("good", "is"), ("bad", "have been"))
    )
    words = pythia.surprisal(stimuli)
    claim = {"claim": "bad > good", "for_each": {"region": ["sentence", "verb"]}}
    found = judge(words, claim, "item", "surprisal").verdicts["estimate"]
    sums = [own.groupby("condition")["surprisal"].sum() / 4 for own in (words, words.dropna())]
    assert found.tolist() == pytest.approx([own["bad"] - own["good"] for own in sums])


@pytest.fixture
def by_region():
    draw = np.random.default_rng(0)
    return pd.DataFrame(
        {"item": item, "kind": kind, "gap": gap, "region": region, "rt": draw.normal(size, 1)}
        for item in range(12)
        for kind in ("wh", "relative")
        for gap in ("long", "short")
        for region in ("verb", "next", "end")
        for size in [5 * (gap == "long" and (kind, region) == ("wh", "next"))]
    )


def test_a_repeated_claim_is_each_claim_on_its_own_rows(by_region):
    claim = {"claim": "long > short", "for_each": {"region": ["verb", "next"], "kind": []}}
    found = judge(by_region, claim, "item", "rt", factors=["kind", "gap"]).verdicts
    assert found["region"].tolist() == ["verb", "verb", "next", "next"]
    assert found["claim"][3] == "relative & long > relative & short"
    for row, kind in zip(found.itertuples(), ["wh", "relative"] * 2, strict=True):
        rows = by_region[(by_region["kind"] == kind) & (by_region["region"] == row.region)]
        alone = judge(rows, "long > short", "item", "rt", factors="gap").verdicts.iloc[0]
        assert (row.estimate, row.lower) == pytest.approx((alone["estimate"], alone["lower"]))
        if row.verdict == "supported":  # corrected for all four
            assert (row.region, kind, row.p) == ("next", "wh", pytest.approx(4 * alone["p"]))
    assert found["verdict"].tolist().count("supported") == 1


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"for_each": {"region": ["verbs"]}}, "no region 'verbs'. Did you mean 'verb'"),
        ({"for_each": ["region", "kinds"]}, "'kinds' is neither. Did you mean 'kind'"),
        ({"region": "verb", "for_each": {"kind": "who"}}, "no level 'who'"),
        ({"region": "verb", "for_each": "gap"}, "for long, there is no condition 'long'|short"),
        ({"region": ["verb", "next"]}, "takes one 'region'"),
        ({}, "for_each"),
    ],
)
def test_a_faulty_repeat_is_named(keys, message, by_region):
    with pytest.raises(TreeprobeError, match=message):
        judge(by_region, {"claim": "long > short"} | keys, "item", "rt", factors=["kind", "gap"])


def test_a_study_repeats_a_claim_over_its_pairs(tmp_path):
    project = Project.create(tmp_path)
    pairs = {"a": {"words": ["subject", "verb"]}, "b": {"words": ["verb", "object"]}}
    project.study(pairs=pairs, hypotheses=[{"claim": "Near > Behind", "for_each": "pair"}])
    study = Study(tmp_path / "studies/toy/study.yaml", load_config({}))
    assert [each.site for each in distance_of(study).claims] == ["a", "b"]


@pytest.mark.slow
def test_a_study_reads_contexts_and_reports_the_items_that_fail(tmp_path, pythia):
    project, nouns = Project(tmp_path), ["walrus", "lamp", "pianist", "fig", "tower", "crate"]
    table = pd.DataFrame(
        {"item": noun, "condition": name, "before": text, "sentence": f"The [n: {noun}] fell down."}
        for noun in nouns
        for name, text in (("new", "It was late."), ("given", f"I saw a {noun}."))
    )
    table.loc[table["item"] == "fig", "condition"] = ["given", "new"]
    project.write("config.yaml", "studies: [toy]")
    project.write("studies/toy/items.csv", table.to_csv(index=False))
    project.write(
        "studies/toy/study.yaml",
        "stimuli: items.csv\ncontext: before\nsurprisal: pythia-70m\nanalysis: {items: item}\n"
        "targets: {next: {region: n, offset: 1}}\n"
        "hypotheses: [{claim: new > given, for_each: {region: [n, next]}}]",
    )
    output = project.run()
    assert "does not read" not in output and "differ only after" not in output
    found = project.table("surprisal").query("region == 'sentence'").set_index("before")
    expected = pythia.surprisal(table, context="before").groupby(["before", "item"])["surprisal"]
    assert found.set_index("item", append=True)["surprisal"].to_dict() == pytest.approx(
        expected.sum().to_dict(), abs=0.01
    )
    page = (tmp_path / "results/studies/toy/report.html").read_text()
    assert "5 of 6" in page and "<dt>fig</dt>" in page and "It was late. ‖" in page

    project.write("studies/toy/items.csv", table.replace("I saw a lamp.", "Lamps!").to_csv())
    output = project.run()
    assert "1 of 12 sentences went" in output and jobs_in(output)
