"""Tables as people save them."""

import contextlib
import random
import unicodedata

import openpyxl
import pytest

from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.inputs.decoding import decode
from treeprobe._internal.inputs.stimuli import read_condition

ROWS = [
    ["sentence", "word", "frequency"],
    ["Well, the [s: café's] cat [v: sleeps].", "NA", "1.5"],
    ["The [s: élève] [v: works]?", "007", "12.25"],
    ["No [s: one] [v: knows].", "null", "3"],
]
TSV = "".join("\t".join(row) + "\n" for row in ROWS)
CSV = "".join(f'"{row[0]}",{row[1]},{row[2]}\n' for row in ROWS)
SEMICOLONS = TSV.replace("\t", ";").replace("1.5", "1,5").replace("12.25", "12,25")
VARIANTS = {
    "commas": CSV.encode(),
    "semicolons and decimal commas": SEMICOLONS.encode(),
    "Excel's sep line": f"sep=;\n{SEMICOLONS}".encode(),
    "BOM and CRLF": CSV.replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16": TSV.encode("utf-16"),
    "UTF-16 without BOM": TSV.encode("utf-16-le"),
    "Windows-1252": SEMICOLONS.replace("'", "’").encode("cp1252"),
    "blank rows": CSV.replace("\n", "\n,,\n\n").encode(),
    "title": f"My stimuli, version 2\n\n{CSV}".encode(),
    "header case and spaces": TSV.replace("sentence\tword", " Sentence \tWORD ").encode(),
    "padded cells": CSV.replace('",', '" , ').encode(),
    "trailing delimiters": CSV.replace("\n", ",,\n").encode(),
    "non-breaking spaces": TSV.replace(" ", "\u00a0").encode(),
    "full-width digits": TSV.replace("1.5", "１．５").encode(),
    "decomposed accents": unicodedata.normalize("NFD", TSV).encode(),
}


def read(path, data=None, **options):
    if data is not None:
        path.write_bytes(data if isinstance(data, bytes) else data.encode())
    return [(s.text, s.targets, s.covariates) for s in read_condition(path, "A", **options)]


EXPECTED = [
    ("Well, the café's cat sleeps.", {"s": 3, "v": 5}, {"word": "NA", "frequency": "1.5"}),
    ("The élève works?", {"s": 1, "v": 2}, {"word": "007", "frequency": "12.25"}),
    ("No one knows.", {"s": 1, "v": 2}, {"word": "null", "frequency": "3"}),
]


@pytest.mark.parametrize("name", VARIANTS)
def test_every_variant_gives_the_same_sentences(tmp_path, name):
    assert read(tmp_path / "t.csv", VARIANTS[name]) == EXPECTED


def test_a_workbook_gives_them_too(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes about the design"])
    sheet = book.create_sheet("Stimuli")
    for row in [["Title"], [], ROWS[0], *([a, b, float(c)] for a, b, c in ROWS[1:])]:
        sheet.append(row)
    sheet["B5"], sheet["B5"].number_format = 7, "000"
    book.save(tmp_path / "t.xlsx")
    assert read(tmp_path / "t.xlsx") == EXPECTED

    sheet["C4"] = "=1+1"
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(TreeprobeError, match="cell C4: the formula gives no value"):
        read(tmp_path / "t.xlsx")


def test_one_column_keeps_its_commas_and_quotes(tmp_path):
    found = read(tmp_path / "t.csv", 'sentence\nWell, yes; no.\n"Go," she said.\n')
    assert [text for text, _, _ in found] == ["Well, yes; no.", '"Go," she said.']


def test_an_ambiguous_number_needs_the_decimal_setting(tmp_path):
    table = "sentence;count\na;1.234\nb;7\n"
    with pytest.raises(
        TreeprobeError, match=r"row 2, column count: '1.234' could be 1.234 or 1234"
    ):
        read(tmp_path / "t.csv", table)
    assert read(tmp_path / "t.csv", decimal="comma")[0][2] == {"count": "1234"}


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("sentense,item\na,1\n", "no column is headed 'sentence'. Did you mean 'sentense'"),
        ("sentence,item,Item\na,1,2\n", "two columns are headed 'item'"),
        ('sentence,item\n"a,1\nb,2\n', "row 2: a quotation mark is unmatched"),
        ("sentence,condition\na,A\nb,a\n", "row 3: the condition 'a' is 'A' in an earlier row"),
        ("sentence\nКошка спит\n".encode("cp1251"), "line 2: the text is not in UTF-8"),
        ("sentence\n", "no sentences"),
        ("", "empty"),
    ],
)
def test_what_cannot_be_read_is_named(tmp_path, data, message):
    with pytest.raises(TreeprobeError, match=f"t.csv.*{message}"):
        read(tmp_path / "t.csv", data)


def test_all_problems_come_at_once_with_their_rows(tmp_path):
    with pytest.raises(TreeprobeError) as caught:
        read(tmp_path / "t.csv", "Title\nsentence,item\nfine,1\n\nwell, no,2\n[a: x,3\n,4\n")
    assert [p.split(": ")[0][-5:] for p in caught.value.problems] == ["row 5", "row 6", "row 7"]


def test_any_text_is_read_as_it_was_saved_or_refused():
    lines = [
        "Größe über Äpfel", "¿Qué comió él? ¡Sí!", "“What’s that?” – he said…", "a\x1b[31m\x07 b",
        "Кошка спит на окне.", "猫が寝ている。", "😀 🦄 ✓", "--,A,1.5", "ÉÈ à é",
    ]  # fmt: skip
    draw = random.Random(0)
    for _ in range(150):
        text = "sentence\n" + "\r\n".join(draw.choices(lines, k=draw.choice([1, 2, 9])))
        for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"):
            with contextlib.suppress(UnicodeEncodeError):
                assert decode(text.encode(encoding), "t") == text, encoding
    for data in ("él".encode() + "él".encode("cp1252"), "l'élève".encode("mac-roman")):
        with pytest.raises(TreeprobeError, match="Save the file as UTF-8"):
            decode(data, "t")
