"""`treeprobe init --from` reads what is certain, and otherwise shows the flags that settle it."""

import json
import re
import shlex

import openpyxl
import pytest
import yaml
from suites import minimal_pairs
from support import NOUNS, shared_fault

from treeprobe._internal.inputs.stimuli import Stimuli
from treeprobe._internal.project.config import load_config
from treeprobe._internal.project.study import Study


def design_of(project):
    """Each condition's sentences, as a run reads them."""
    [path] = project.glob("studies/*/study.yaml")
    return {n: Stimuli(own).expand() for n, own in Study(path, load_config({})).sources.items()}


def shape_of(design):
    """The number of conditions, and of the items that are in all of them."""
    items = [{each.covariates.get("item") for each in own} for own in design.values()]
    return len(design), len(set.intersection(*items) - {None})


def offers_in(message):
    return [shlex.split(line)[1:] for line in re.findall(r"^  treeprobe init .*", message, re.M)]


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("merged-factor.xlsx", (4, 24)),
        ("own-condition-column.csv", (4, 4)),
        ("wide-context.csv", (3, 12)),
        ("unspaced-wide.csv", (2, 4)),
        ("pair-keys.jsonl", (2, 4)),
    ],
)
def test_a_plain_layout_needs_no_flag(tmp_path, cli, name, shape):
    cli("init", tmp_path, "--from", shared_fault(f"sheets/{name}"))
    assert shape_of(design_of(tmp_path)) == shape


@pytest.mark.parametrize(
    ("name", "flag", "shape"),
    [
        ("merged-regions.xlsx", "--regions subject attractor verb end", (2, 12)),
        ("unspaced-pairs.csv", "--conditions bad_sentence good_sentence", (2, 6)),
        ("fillers.csv", "--leave-out condition=filler", (4, 24)),
        ("fillers-empty-factor.csv", "--factors between noun --leave-out between=filler", (4, 24)),
        ("latin-square.csv", "--factors between noun", (4, 24)),
        ("subitems.csv", "--subitems", (2, 12)),
        ("wide-question.csv", "--conditions statement negated question", (3, 12)),
        ("label-rows.csv", "--sentence 1 --factors 2", (2, 0)),
        ("items-and-fillers.xlsx", "--sheet Items", (2, 12)),
    ],
)
def test_a_doubtful_layout_writes_nothing_and_offers_the_right_command(
    tmp_path, cli, name, flag, shape
):
    message = cli("init", tmp_path / "my p", "--from", shared_fault(f"sheets/{name}"), fails=True)
    assert not list(tmp_path.iterdir())
    [command] = [words for words in offers_in(message) if flag in " ".join(words)]
    cli(*command)
    assert shape_of(design_of(tmp_path / "my p")) == shape


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for cells in rows:
            sheet.append(cells)
    book.save(path)
    return book


def test_a_merged_cell_holds_for_its_rows_and_only_once_across_columns(tmp_path, cli):
    rows = [["Agreement"], ["item", "condition", "subject", "verb", "end"]]
    rows += [[1, "good", "The key", "opens", "it."], [None, "bad", None, "open", None]]
    rows += [[2, "good", "It", "rains today.", None], [None, "bad", None, "rain", "today."]]
    book = workbook(path := tmp_path / "s.xlsx", Items=rows)
    for cells in ("A1:E1", "A3:A4", "C3:C4", "E3:E4", "A5:A6", "C5:C6", "D5:E5"):
        book["Items"].merge_cells(cells)
    book.save(path)
    output = cli("init", tmp_path / "p", "--from", path, "--regions", "subject", "verb", "end")
    assert "in row 1, is not read" in output
    texts = [each.text for own in design_of(tmp_path / "p").values() for each in own]
    assert texts == ["The key opens it.", "It rains today.", "The key open it.", "It rain today."]


def long_rows():
    rows = [["Nr", "Type", "Stimulus", "Question"]]
    for item, noun in enumerate(NOUNS):
        rows += [[item, v, f"The {noun} {v} late.", f"Was the {noun} late?"] for v in ("is", "are")]
    return [*rows, [90, "filler", "It rains a lot.", None], [91, "warm-up", "Press a key.", None]]


def test_all_that_is_left_out_is_named_by_init_and_by_check(tmp_path, cli):
    workbook(path := tmp_path / "s.xlsx", First=long_rows(), Second=long_rows())
    assert [words[-1] for words in offers_in(cli("init", "p", "--from", path, fails=True))] == [
        "First", "Second",
    ]  # fmt: skip
    flags = "--sheet second --item Nr --condition Type --sentence Stimulus"
    flags += " --leave-out Type=filler --leave-out Type=warm-up"
    made = cli("init", tmp_path / "p", "--from", path, *flags.split())
    assert shape_of(design_of(tmp_path / "p")) == (2, len(NOUNS))
    for output in (made, cli("check", tmp_path / "p/studies/s")):
        assert "and not 'First'" in output
        assert "leaves out 1 row where 'type' is 'warm-up' (row 19)" in output
        assert "does not read the text under 'question'" in output


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--sheet Third", "there is no sheet 'Third'. Choose from: First"),
        ("--sentence Stimulsu", "no column is headed 'stimulsu'. Did you mean 'Stimulus'"),
        ("--leave-out Type=filer", "no row to leave out.*Did you mean 'filler'"),
        ("--leave-out filler", "expected COLUMN=VALUE"),
        ("--sentence Stimulus --regions Type Question", "'sentence', or else"),
    ],
)
def test_a_wrong_flag_is_named(tmp_path, cli, flags, message):
    workbook(path := tmp_path / "s.xlsx", First=long_rows())
    assert re.search(
        message, cli("init", tmp_path / "p", "--from", path, *flags.split(), fails=True)
    )
    assert not (tmp_path / "p").exists()


def test_a_study_whose_items_pair_nothing_gets_a_warning(tmp_path, cli):
    keys = {"stimuli": str(shared_fault("sheets/subitems.csv")), "surprisal": "gpt2"}
    (tmp_path / "study.yaml").write_text(yaml.safe_dump(keys))
    assert "Warning: " in (output := cli("check", tmp_path)) and "subitems: true" in output


@pytest.mark.parametrize("joint", ["\r", "\r\n", ""])
def test_every_pair_is_read_however_the_lines_end(tmp_path, cli, joint):
    lines = minimal_pairs().splitlines()
    (path := tmp_path / "p.jsonl").write_bytes(joint.join(lines).encode())
    cli("init", tmp_path / "p", "--from", path)
    found = [each.text for each in design_of(tmp_path / "p")["good"]]
    assert found == [json.loads(line)["sentence_good"] for line in lines]


def sheet_of(tmp_path, heading, *rows):
    """The `rows` of one item, for each of four nouns."""
    lines = (row.format(n=n, noun=noun) for n, noun in enumerate(NOUNS[:4], 1) for row in rows)
    (tmp_path / "s.csv").write_text("\n".join([heading, *lines]), encoding="utf-8")
    return tmp_path / "s.csv"


@pytest.mark.parametrize(
    ("lines", "flag"),
    [
        (
            ["no,,sentence", "({n}),a.,The {noun} is late.", ",b.,The {noun} are late."],
            "--fill-down no",
        ),
        (
            ["item,cond,sentence", "{n},a,The {noun} is late.", ",b,The {noun} are late."],
            "--fill-down item",
        ),
        (
            ["no,sentence", "({n}a),The {noun} is late.", "({n}b),The {noun} are late."],
            "--condition no",
        ),
    ],
)
def test_items_that_are_numbered_as_in_a_paper_are_paired(tmp_path, cli, lines, flag):
    message = cli("init", tmp_path / "p", "--from", sheet_of(tmp_path, *lines), fails=True)
    command = offers_in(message)[0]
    assert flag in " ".join(command)
    cli(*command)
    assert shape_of(design_of(tmp_path / "p")) == (2, 4)
    assert not cli("check", tmp_path / "p/studies/s", "--json")["problems"]


def test_a_missing_sentence_is_not_scored(tmp_path, cli):
    path = sheet_of(tmp_path, "item,a,b", "{n},The {noun} is late.,The {noun} are late.")
    path.write_text(path.read_text().replace("The dog are late.", "n/a"))
    assert "row 5" in cli(
        "init", tmp_path / "p", "--from", path, "--conditions", "a", "b", fails=True
    )


def test_chinese_regions_are_joined_without_spaces(tmp_path, cli):
    path = sheet_of(
        tmp_path, "item,condition,r1,r2", "{n},a,我喜欢,这只猫。", "{n},b,我喜欢,这本猫。"
    )
    output = cli("init", tmp_path / "p", "--from", path, "--regions", "r1", "r2")
    assert "spaces: false" in output and "Warning" not in output
