"""Published formats and wide sheets are read as they are."""

import json
import random
import re
from pathlib import Path

import pytest
import yaml
from suites import minimal_pairs, shared_stimuli, suite

from treeprobe._internal.design.materials import Layout
from treeprobe._internal.design.plans import Reading
from treeprobe._internal.design.predictions import parse_prediction
from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.inputs.conditions import load_sources
from treeprobe._internal.inputs.stimuli import sentences_of
from treeprobe._internal.inputs.suites import read_suite
from treeprobe._internal.project.config import load_config
from treeprobe._internal.project.project import Project
from treeprobe._internal.project.suites import listed_suites
from treeprobe._internal.storage.hashes import sha256_of

BY_CONDITION = "Item,Gram,Ungram\n" + "".join(
    f"{n},The {noun}s near it are late.,The {noun}s near it is late.\n"
    for n, noun in enumerate(["dog", "cat", "chef", "pilot"], start=1)
)
BY_REGION = "item,Wh,Gap,Intro,Comp,Subj,Verb,Obj,End\n" + "".join(
    f"{n},{wh},{gap},I know,{wh},the {noun},{verb},{'the cake' * (gap == 'no')},.\n"
    for n, (noun, verb) in enumerate([("dog", "ate"), ("cat", "took"), ("chef", "made")], start=1)
    for wh in ("what", "that")
    for gap in ("yes", "no")
)
WITH_ASIDES = "Item,Number,NP,Adverb,Verb,End,Rating,Notes\n" + "".join(
    f"{n},{number},The {noun}{s},-,is,here.,high,{'ask Ann' * (n == 2)}\n"
    for n, noun in enumerate(["dog", "cat", "chef"], start=1)
    for number, s in (("Singular", ""), ("Plural", "s"))
)
RENAMED = "id;Cond;Stimulus;Question\n" + "".join(
    f"{n};{name};The {noun} {verb} the ball.;Was it a {noun}?\n"
    for n, noun in enumerate(["dog", "cat", "chef"], start=1)
    for name, verb in (("a", "sees"), ("b", "see"))
)


def read(path, layout=None, **keys):
    reading = Reading(**keys)
    sources = load_sources(path, layout=layout and Layout(**layout), factors=reading.factors)
    return {name: sentences_of(source, reading, name) for name, source in sources.items()}


def saved(tmp_path, content, name="toy.json", encoding="utf-8"):
    text = content if isinstance(content, str) else json.dumps(content, indent=1)
    (tmp_path / name).write_text(text, encoding=encoding)
    return tmp_path / name


def regions(sentence):
    return {name: " ".join(sentence.words[slice(*span)]) for name, span in sentence.regions.items()}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_suite_gives_items_conditions_and_regions(tmp_path, encoding):
    found = read(saved(tmp_path, suite(), encoding=encoding))
    first = found["mismatch"][0]
    assert [len(own) for own in found.values()] == [8, 8]
    assert (first.text, first.covariates) == ("The chefs near the store is late.", {"item": "1"})
    assert regions(first) == {
        "subject": "The chefs",
        "pp": "near the store",
        "verb": "is",
        "adverb": "",
        "end": "late .",
    }
    assert first.targets == {"verb": 5, "end": 6}


def test_random_formulas_hold_just_when_python_says_so():
    draw = random.Random(0)
    values = {(c, r): draw.randint(0, 3) for c in ("a", "b-c") for r in ("1", "2", "*")}

    def bracketed(ours, python):
        return draw.choice(["({})", "[ {} ]"]).format(ours), f"({python})"

    def number(depth):
        if depth and draw.random() < 0.6:
            parts, signs = [number(depth - 1) for _ in range(3)], draw.choices("+-", k=2)
            return bracketed(
                *(f"{a}{signs[0]}{b} {signs[1]} {c}" for a, b, c in zip(*parts, strict=True))
            )
        condition, region = place = draw.choice(list(values))
        return draw.choice([(f"({region};%{condition}%)", values[place]), ("-1.5", "-1.5")])

    def truth(depth):
        if depth and draw.random() < 0.6:
            (a, x), (b, y), (c, z) = (truth(depth - 1) for _ in range(3))
            first, second = draw.choices("&|", k=2)
            return bracketed(f"{a} {first} {b}{second}{c}", f"({x} {first} {y}) {second} {z}")
        (a, x), (b, y), relation = number(2), number(2), draw.choice("<>=")
        return f"{a} {relation} {b}", f"({x} {relation.replace('=', '==')} {y})"

    outcomes = [(parse_prediction(a).holds(values.get), eval(b)) for a, b in map(truth, [2] * 300)]
    assert set(outcomes) == {(True, True), (False, False)}


def test_a_comparison_is_a_contrast_where_it_can_be_and_else_of_its_sides(tmp_path):
    content = suite(
        [
            "(3;%match%) + (5;%match%) < (5;%mismatch%) + (3;%mismatch%)",
            "(*;%mismatch%) - (*;%match%) > 0 | (3;%match%) + 1 < (2;%match%)",
        ]
    )
    content["predictions"].append(
        {"region_number": 3, "l_operand": "match", "relation": "equals", "r_operand": "mismatch"}
    )
    claims = [claim for claim, _ in read_suite(saved(tmp_path, content)).outline.claims()]
    assert [(c.condition, c.sign, c.baseline, c.site) for c in claims] == [
        ("match", -1, "mismatch", "verb + end"),
        ("mismatch", 1, "match", "sentence"),
        ("left side", -1, "right side", "(verb in match + 1) against pp in match"),
        ("match", 0, "mismatch", "verb"),
    ]


def third(content):
    return content["items"][2]


def its_region(content):
    return third(content)["conditions"][1]["regions"][1]


def predicting(formula):
    return lambda content: content["predictions"][0].update(formula=formula)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda s: third(s)["conditions"].pop(), "item 3: the condition 'mismatch' is missing"),
        (lambda s: third(s).update(item_number=1), "item 1: an earlier item has this number"),
        (lambda s: third(s).pop("item_number"), "entry 3 of 'items': 'item_number' is missing"),
        (
            lambda s: third(s)["conditions"][0].update(condition_name="mach"),
            "item 3: few .*'match'",
        ),
        (
            lambda s: third(s)["conditions"][1]["regions"].pop(1),
            "item 3, condition mismatch: region 2 is",
        ),
        (lambda s: its_region(s).update(region_number=9), "item 3, .*has no region 9"),
        (lambda s: its_region(s).update(region_number=1), "item 3, .*region 1 appears twice"),
        (
            lambda s: its_region(s).update(content=["a"]),
            "item 3, .*in region 2, 'content' must be text",
        ),
        (lambda s: s["meta"].update(metric="summ"), "no metric 'summ'. Did you mean 'sum'"),
        (lambda s: s["region_meta"].pop("2"), "must number its regions from 1 to 4"),
        (predicting("(3;%mach%) < 1"), "prediction 1: there is no condition 'mach'"),
        (predicting("(7;%match%) < 1"), "prediction 1: there is no region 7"),
        (predicting("[(3;%match%) < 1"), "prediction 1: expected '\\]' at the end"),
        (predicting("(3;%match%) < (3;%match%)"), "have the same regions"),
        (predicting("(3;%match%)"), "a number stands where a comparison"),
        (predicting("__import__('os').getpid() > 0"), "expected a number, or a region"),
        (predicting("(" * 2000), "nests too deeply"),
    ],
)
def test_a_broken_suite_is_answered_with_the_item_and_the_cause(tmp_path, damage, message):
    damage(content := suite())
    with pytest.raises(TreeprobeError, match=f"toy.json.*{message}"):
        read_suite(saved(tmp_path, content))


def test_minimal_pairs_are_cut_at_the_words_that_differ_or_that_the_file_names(tmp_path):
    stated = {
        "sentence_good": "The dog has left.",
        "sentence_bad": "The dogs has left.",
        "pairID": 9,
    }
    stated |= {"two_prefix_prefix_good": "The dog", "two_prefix_prefix_bad": "The dogs"}
    stated |= {"two_prefix_word": "has", "UID": "toy"}
    bad = read(saved(tmp_path, minimal_pairs() + "\n" + json.dumps(stated), "p.jsonl"))["bad"]
    assert regions(bad[0]) == {"prefix": "The chef", "critical": "have", "rest": "left ."}
    assert regions(bad[-1]) == {"prefix": "The dogs", "critical": "has", "rest": "left ."}
    for last, cause in (
        ('{"sentence_good": "A."}', "'sentence_bad' is missing"),
        ("{", "not valid"),
    ):
        with pytest.raises(TreeprobeError, match=f"line 9: {cause}"):
            read_suite(saved(tmp_path, minimal_pairs() + last, "p.jsonl"))


def test_the_catalog_has_the_published_files_checksums_and_conditions():
    for listed in listed_suites().values():
        path = shared_stimuli() / listed.collection / listed.file
        assert (sha256_of(path), list(load_sources(path))) == (listed.sha256, listed.conditions)


def test_blimps_sentences_come_out_as_they_were_written():
    for path in (shared_stimuli() / "blimp").iterdir():
        lines = list(map(json.loads, path.read_text().splitlines()))
        for name, own in read(path).items():
            assert [each.text for each in own] == [line[f"sentence_{name}"] for line in lines]


@pytest.mark.parametrize(
    ("table", "flags", "conditions", "first"),
    [
        (BY_CONDITION, "", ["Gram", "Ungram"], "The dogs near it are late ."),
        (
            BY_REGION,
            "--regions intro comp subj verb obj end --item item --factors wh gap",
            ["what & yes", "what & no", "that & yes", "that & no"],
            "[intro: I know] [comp: what] [subj: the dog] [verb: ate] [end: .]",
        ),
        (
            RENAMED,
            "--sentence stimulus --item id --factors cond",
            ["a", "b"],
            "The dog sees the ball .",
        ),
        (
            WITH_ASIDES,
            "--regions np adverb verb end --item item --factors number",
            ["Singular", "Plural"],
            "[np: The dog] [verb: is] [end: here .]",
        ),
    ],
)
def test_a_wide_sheet_is_read_by_flags_that_init_offers(
    tmp_path, cli, table, flags, conditions, first
):
    path = saved(tmp_path, table, "items.csv")
    assert "treeprobe init DIR --from FILE" in cli("check", path, fails=True)
    if flags:
        assert f"{flags}\n" in cli("init", tmp_path / "new", "--from", path, fails=True)
    cli("init", tmp_path / "new", "--from", path, *flags.split())
    found = cli("check", tmp_path / "new/studies/items", "--json")["conditions"]
    assert [name.lower() for name in found] == [name.lower() for name in conditions]
    assert next(iter(found.values()))["samples"][0] == first


def test_a_condition_may_take_its_regions_from_some_columns(tmp_path):
    path = saved(tmp_path, 'a,wh,c,d,seed\nI know,what,she ate,", sadly.",x\n', "s.csv")
    layout = {
        "regions": ["a", "comp", "c", "d"],
        "conditions": {"x": ["a", "wh", "c", "d"], "y": ["a", "", "c", "d"]},
    }
    [with_wh], [without] = read(path, layout).values()
    assert (with_wh.text, without.text) == ("I know what she ate, sadly.", "I know she ate, sadly.")
    assert (regions(without)["comp"], without.covariates) == ("", {"my_seed": "x", "item": "1"})


TARGETED = 'condition,sentence,word,at\nA,"Well, the old dog saw the cat.",old dog,5\n'


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({"position": 2}, [2]),
        ({"position": -1}, [7]),
        ({"position": "At"}, [5]),
        ({"position": {"A": 1, "B": 2}}, [0]),
        ({"column": "word", "vector": "first"}, [3]),
        ({"column": "word", "vector": "last"}, [4]),
        ({"column": "word", "vector": "mean"}, [3, 4]),
        ({"text": "Old dog", "vector": "mean"}, [3, 4]),
    ],
)
def test_a_target_is_found_without_a_mark(tmp_path, keys, expected):
    [sentence] = read(saved(tmp_path, TARGETED, "s.csv"), targets={"t": keys})["A"]
    assert sentence.vector_words("t") == expected


@pytest.mark.parametrize(
    ("word", "keys", "message"),
    [
        ("The", {"column": "word"}, "row 2: 'The', of the column word, is in the sentence 2 times"),
        ("do", {"column": "word"}, "row 2: 'do', of the column word, is not in the sentence"),
        ("old dog", {"column": "word"}, "row 2: 't' is several words.*vector: last"),
        ("dog", {"column": "wrd"}, "no row has anything in a column 'wrd'. Did you mean 'word'"),
        ("dog", {"position": 8}, "row 2: the position of 't' is '8'. The words are 1 to 7"),
        ("dog", {"position": {"C": 1}}, "key targets.t: there is no condition 'C'"),
        ("dog", {"position": 1, "column": "word"}, "one of 'region', 'column', 'text' and"),
        ("dog", {"text": "cow"}, "row 2: 'cow', of the target t, is not in the sentence"),
    ],
)
def test_a_target_that_cannot_be_found_names_its_row(tmp_path, cli, word, keys, message):
    saved(tmp_path, TARGETED.replace(",old dog", f",{word}"), "s.csv")
    study = {"stimuli": "s.csv", "targets": {"s": {"position": 1}, "t": keys}}
    study |= {"pairs": {"p": {"words": ["s", "t"]}}, "probes": {"model": "bert-tiny", "layers": 1}}
    saved(tmp_path, yaml.safe_dump(study), "study.yaml")
    assert re.search(message, cli("check", tmp_path, fails=True))


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (
            {"hypotheses": {"claim": "match < mismatch", "region": "vrb"}},
            "no region 'vrb'. Did you mean 'verb'",
        ),
        (
            {"hypotheses": {"claim": "match < mismatch", "measure": "distance"}},
            "distance needs pairs",
        ),
        ({"surprisal": "bert-tiny+untrained"}, "gives no surprisal, as that variant"),
        ({"surprisal": {"covariate": True}}, "as a 'covariate' it needs 'pairs'"),
        ({"surprisal": False}, "key pairs: this key is required"),
        (
            {"pairs": {"p": {"words": ["verb", "end"], "expected": {"match": 1}}}},
            "no value for mismatch",
        ),
        (
            {
                "pairs": {"p": {"words": ["verb", "end"]}},
                "analysis": {"formula": "squared_distance ~ condition + surprisal"},
            },
            "cannot enter the verdict",
        ),
    ],
)
def test_a_faulty_study_of_surprisal_is_refused_before_any_work(tmp_path, cli, keys, message):
    saved(tmp_path, suite())
    saved(tmp_path, yaml.safe_dump({"stimuli": "toy.json"} | keys), "study.yaml")
    assert re.search(message, cli("check", tmp_path, fails=True))


def test_check_gives_a_suite_its_power_and_warns_of_a_region_that_a_decoder_cannot_tell(
    tmp_path, cli
):
    found = cli("check", saved(tmp_path, suite(["(2;%match%) < (2;%mismatch%)"])), "--json")
    assert found["forecasts"]["surprisal in pp"]["claims"][0]["df"] == 7
    assert "differ only after the region pp" in found["problems"][0]["message"]


def test_studies_may_name_a_file_a_folder_or_a_collection(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine").mkdir()
    saved(tmp_path, suite(), "mine/one.json"), saved(tmp_path, minimal_pairs(), "two.jsonl")
    names = Project({"studies": ["mine", "two.jsonl", "syntaxgym", "blimp"]}).study_names
    assert (names[:3], len(names)) == (["one", "two", "center_embed"], 30)
    with pytest.raises(TreeprobeError, match="Did you mean 'syntaxgym/cleft'"):
        Project({"studies": "syntaxgym/clft"})
    assert load_config({"surprisal": {"models": "gpt2"}}).surprisal.models == ["gpt2"]
