from collections import Counter
from itertools import product

import pytest
from support import ROOT

from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.inputs.markup import parse_sentence
from treeprobe._internal.inputs.sampling import balanced_sample
from treeprobe._internal.inputs.stimuli import read_condition

TABLE_2 = {
    "BareVP": {4: 416, 5: 832, 6: 728, 7: 728, 8: 728, 9: 728, 10: 728},
    "SingTP": {5: 312, 6: 312, 7: 312, 8: 624, 9: 624, 10: 624},
    "SingCP": {4: 520, 5: 520, 6: 624, 7: 624, 8: 624, 9: 624, 10: 624},
    "DoubTP": {8: 702, 9: 702, 10: 702},
    "DoubCP": {6: 858, 7: 858, 8: 858, 9: 858, 10: 858},
}


@pytest.fixture
def expand(tmp_path):
    def read(text):
        (tmp_path / "c.yaml").write_text(text, encoding="utf-8")
        return read_condition(tmp_path / "c.yaml", "c")

    return read


def texts(sentences):
    return [sentence.text for sentence in sentences]


def test_the_wh_study_has_the_papers_cells_and_grammatical_pronouns():
    seen = set()
    for name, totals in TABLE_2.items():
        sentences = read_condition(ROOT / f"studies/wh-complements/{name}.yaml", name)
        counts = Counter((s.targets["verb"] - 1, s.covariates["verb"]) for s in sentences)
        assert len(counts) == 26 * len(totals)
        assert all(count * 26 == totals[distance] for (distance, _), count in counts.items())
        seen.update(texts(sentences))
        wrong_case = {"me", "him", "her", "them"} if "CP" in name else {"I", "he", "she", "they"}
        for words in (sentence.words for sentence in sentences):
            assert not wrong_case & set(words[3:])
            assert words.count("I") + words.count("me") < 2 > words.count("you")
    assert len(seen) == 18252


def test_rules_equal_a_plain_filter(expand):
    found = expand(
        """
        text: "{a} {b} {c?} end"
        slots: {a: [x, y, long z], b: [x, y, w], c: [p, q]}
        distinct: [a, b]
        exclude: [{a: x, c: [p, q]}, {b: w, c: q}]
        length: 4
        """
    )
    expected = [
        " ".join(f"{a} {b} {c} end".split())
        for a, b, c in product(["x", "y", "long z"], "xyw", ["", "p", "q"])
        if a != b and not (a == "x" and c) and (b, c) != ("w", "q") and len(f"{a} {c}".split()) == 2
    ]
    assert texts(found) == expected


def test_linked_slots_forms_and_covariates(expand):
    found = expand(
        """
        lists: {verbs: [{base: eat, past: ate}, cut]}
        slots: {Verb: verbs, food: [soup, bread], when: [today]}
        link: [Verb, food]
        templates:
          - {text: "I [v: {Verb.past}] {food} {when?}.", covariates: {Tense: past}}
        """
    )
    assert texts(found) == [
        "I ate soup.",
        "I ate soup today.",
        "I cut bread.",
        "I cut bread today.",
    ]
    expected = {"tense": "past", "verb": "eat", "verb_past": "ate", "food": "soup", "when": "today"}
    assert (found[1].covariates, found[1].targets) == (expected, {"v": 1})


def test_non_breaking_spaces_in_yaml_are_spaces(expand):
    assert texts(expand("text: '{w}'\nslots:\n  w: [a b, c]".replace(" ", "\u00a0"))) == [
        "a b",
        "c",
    ]


def test_yaml_words_stay_words(expand):
    words = ["no", "on", "null", "NA", "007", "1e3", "~", "yes", "12:30"]
    assert texts(expand(f"text: '{{w}}'\nslots: {{w: [{', '.join(words)}]}}")) == words


@pytest.mark.parametrize("size", [5, 12, 17, 30])
def test_samples_are_balanced_and_seeded(size):
    cells = [(a, b) for a, b, _ in product("abc", "wxyz", range(6))]
    chosen = balanced_sample(cells, size, 0)
    assert len(set(chosen)) == size
    assert chosen == balanced_sample(cells, size, 0) != balanced_sample(cells, size, 1)
    for levels in (cells, [cell[0] for cell in cells], [cell[1] for cell in cells]):
        counts = [[levels[index] for index in chosen].count(level) for level in set(levels)]
        assert max(counts) - min(counts) <= 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("text: '{vreb}'\nslots: {verb: [a]}", "no slot 'vreb'. Did you mean 'verb'"),
        ("text: '{v.pst}'\nslots: {v: [{base: a, past: b}]}", "no form 'pst'. Did you mean 'past'"),
        ("text: '{v'\nslots: {v: [a]}", "a brace is astray"),
        ("text: a\nslot: {}", "key slot: unknown key. Did you mean 'slots'"),
        ("text: a\ntext: b", "line 2: 'text' appears twice"),
        ("text: [wh: What] did", "line 1: not valid YAML"),
        ("text: '{v}'\nslots: {v: verbs}", "there is no list 'verbs'"),
        ("text: '{v}'\nslots: {v: [ab]}\nexclude: {v: abb}", "names 'abb', which 'v' never is"),
        ("text: '{v}'\nslots: {v: [a]}\nsample: {size: 2}", "2 sentences of only 1"),
        ("text: '{v} {w}'\nslots: {v: [a], w: [b, c]}\nlink: [v, w]", "lists of one length"),
        ("text: '{layer}'\nslots: {layer: [a]}", "'layer' is a column that treeprobe fills in"),
        ("text: &a [*a]", "refers to itself"),
    ],
)
def test_faults_are_named(expand, text, message):
    with pytest.raises(TreeprobeError, match=f"c.yaml.*{message}"):
        expand(text)


def test_an_oversized_design_is_refused_unexpanded(expand):
    lists = f"lists: {{w: {list(range(150))}}}\nslots: {{a: w, b: w, c: w, d: w}}\n"
    with pytest.raises(TreeprobeError, match="506,250,000 combinations"):
        expand(lists + "text: '{a} {b} {c} {d}'")
    with pytest.raises(TreeprobeError, match="at least 6,750,000 sentences"):
        expand(lists + "templates: ['{a} {b} {c}', '{a} {b} {d}']")


def test_yaml_tags_build_no_objects(expand, tmp_path):
    with pytest.raises(TreeprobeError):
        expand(f"text: !!python/object/apply:os.mkdir ['{tmp_path}/ran']")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Well,he said:(no)!", "Well , he said : ( no ) !"),
        ("Dr. Lee paid 1,000.50 at 9:30.", "Dr. Lee paid 1,000.50 at 9:30 ."),
        (
            "The teachers’ well-known friend isn’t “here.”",
            "The teachers' well-known friend isn't \" here . \"",
        ),
        ("He said 'go home.'", "He said ' go home . '"),
        ("Wait... in the U.S.", "Wait ... in the U.S."),
        ("Qui\u00a0voit l'[n: e\u0301le\u0300ve]\u202f?", "Qui voit l' élève ?"),
    ],
)
def test_words_are_split_as_a_reader_would(text, words):
    assert parse_sentence(text).words == words.split()


def test_marks_tell_repeated_words_apart():
    sentence = parse_sentence("The dog, I think, saw the [Object: dog.]")
    assert sentence.targets == {"object": 8}
    assert sentence.words_between(1, 8) == 4
    assert parse_sentence("[s: 猫] が [v: 寝る]。", spaces=False).text == "猫が寝る。"


@pytest.mark.parametrize("text", ["[a: x] [a: y]", "[a: open", ""])
def test_unclear_marks_are_refused(text):
    with pytest.raises(ValueError, match=r"mark|empty"):
        parse_sentence(text)


def test_a_mark_of_several_words_or_none_is_a_region_and_no_target():
    sentence = parse_sentence("[a: two words] [b: ] go[c: ?]")
    assert (sentence.targets, sentence.regions) == ({}, {"a": (0, 2), "b": (2, 2), "c": (3, 4)})
