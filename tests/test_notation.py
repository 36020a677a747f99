"""A linguist's notation is never read by the model in silence."""

import pandas as pd
import pytest
import yaml
from support import NOUNS, ROOT, Project, shared_fault, warning

import treeprobe
from treeprobe._internal.inputs.markup import parse_sentence
from treeprobe._internal.inputs.typed_text import text_warnings
from treeprobe._internal.language.notation import find_notation

PLAIN = "The [noun: key] near the doors [verb: is] old."


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        *((mark + PLAIN, PLAIN) for mark in ["*", "* ", "?", "??", "#", "%", "?*", "(?) ", "✗ "]),
        ("The [noun: key] | near the doors | [verb: is] old.", PLAIN),
        ("The [noun: key] / near the doors / [verb: is] old.", PLAIN),
        ("The*[noun: key]*near*the*doors*[verb: is]*old.", PLAIN),
        ("I know what she [verb: ate] __ at noon.", "I know what she [verb: ate] at noon."),
        ("What did she eat ____?", "What did she eat?"),
        ('"What did she eat __," he asked.', '"What did she eat," he asked.'),
        ("＊猫が／寝る。", "猫が寝る。"),
    ],
)
def test_without_its_notation_a_sentence_is_the_plain_one(typed, plain):
    assert list(find_notation(parse_sentence(typed).text))
    assert parse_sentence(typed, remove_notation=True) == parse_sentence(plain)


@pytest.mark.parametrize(
    "text",
    [
        "Rents fell by 8%.",
        "#1 is the best, isn't it?",
        "Add 1/2 cup and/or 2 * 3 eggs.",
        "See https://example.org/a__b/c for my_file.",
        "¿Qué?",
        "A. B. Smith [sic] drank H₂O in Østfold -- twice!",
    ],
)
def test_ordinary_text_is_no_notation(text):
    assert not list(find_notation(text))


@pytest.mark.parametrize(
    "text",
    [
        "Who do you think (*that) left?",
        "The key **is** old.",
        "The key is/*are old.",
        "*Sigh* he left.",
        '"*The key are old."',
        "I know what she ate _ at noon.",
        "Which key_i did he lose t_i?",
        "John₁ hopes PRO to win.",
        "(1a) The key is old.",
        "He said [CP that he left].",
        "The key {is/are} old.",
        "n/a",
    ],
)
def test_a_sign_that_may_be_text_is_named_and_kept(text):
    sentence = parse_sentence(text, remove_notation=True)
    assert sentence.text == text
    assert "a sign that may be notation" in text_warnings([sentence], False)[0]


def starred():
    return pd.DataFrame(
        [
            (item, condition, f"{star}The {noun} near the doors {verb} old.")
            for item, noun in enumerate(NOUNS)
            for condition, star, verb in [("good", "", "is"), ("bad", "*", "are")]
        ],
        columns=["item", "condition", "sentence"],
    )


def test_python_warns_and_so_does_the_report(tmp_path):
    prober = treeprobe.Prober("bert-tiny")
    with warning(r"a judgement mark \(\*\). So have 7 others"):
        words = prober.surprisal(starred())
    table = words.groupby(["item", "condition", "sentence"], as_index=False)["surprisal"].sum()
    result = treeprobe.judge(table, ["bad > good"], items=["item"], response="surprisal")
    assert "a judgement mark" in result.notes[0]
    page = result.report(tmp_path / "r.html").read_text("utf-8")
    assert page.index("a judgement mark") < page.index('id="answers"')
    plain = starred().assign(sentence=lambda rows: rows["sentence"].str.lstrip("*"))
    removed = prober.surprisal(starred(), remove_notation=True)
    pd.testing.assert_frame_equal(removed, prober.surprisal(plain))


@pytest.mark.parametrize("kind", ["bar", "chunks", "gap", "hash", "qm", "slash", "star", "plain"])
def test_check_warns_and_init_removes_it(tmp_path, cli, kind):
    source = shared_fault(f"text/notation-{kind}.csv")
    problems = cli("check", source, "--json")["problems"]
    found = [each["severity"] for each in problems if "remove_notation" in each["message"]]
    assert found == ["warning"] * (kind != "plain")
    cli("init", tmp_path, "--from", source)
    study = tmp_path / "studies" / source.stem
    keys = yaml.safe_load((study / "study.yaml").read_text())
    assert keys.get("remove_notation", False) == (kind != "plain")
    checked = cli("check", study, "--json")
    samples = [text for own in checked["conditions"].values() for text in own["samples"]]
    assert not checked["problems"] and not set("".join(samples)) & set("*?#|/_")


def test_the_studies_that_ship_have_no_notation():
    for table in (ROOT / "studies").glob("*/*.csv"):
        cells = pd.read_csv(table, dtype=str).stack().dropna()
        assert not [cell for cell in cells if list(find_notation(cell))]


@pytest.mark.slow
def test_a_run_warns_until_the_notation_is_removed(tmp_path):
    project, keys = Project(tmp_path), {"stimuli": "s.csv", "surprisal": "bert-tiny"}
    project.write("config.yaml", "studies: toy")
    project.write("studies/toy/study.yaml", yaml.safe_dump(keys))
    project.write("studies/toy/s.csv", starred().to_csv(index=False))
    page = tmp_path / "results/studies/toy/report.html"
    assert "a judgement mark" in project.run()
    assert "a judgement mark" in page.read_text("utf-8")
    project.study(remove_notation=True)
    assert "a judgement mark" not in project.run() + page.read_text("utf-8")
    plain = treeprobe.Prober("bert-tiny").surprisal(starred()["sentence"].str.lstrip("*"))
    expected = plain.groupby("sentence_id")["surprisal"].sum()
    assert sorted(project.table("surprisal")["surprisal"]) == pytest.approx(sorted(expected), 1e-4)
