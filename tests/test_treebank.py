import gzip

import conllu
import pytest
from support import row, shared_treebank, toy_treebank

from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.inputs.markup import parse_sentence
from treeprobe._internal.inputs.treebank import read_treebank
from treeprobe._internal.language.words import clean_text

AWKWARD = (
    "# text = I don't like # or New York.\n"
    + row(1, "I", 4, "PRON")
    + row("2-3", "don't", "_", "_")
    + row(2, "do", 4, "AUX")
    + row("2.1", "empty", "_")
    + row(3, "n't", 4, "PART")
    + row(4, "like", 0, "VERB")
    + row(5, "#", 4, "SYM")
    + row(6, "New York", 5, "PROPN", misc="SpaceAfter=No")
    + row(7, ".", 4, "PUNCT")
    + "\n"
    + row("1-2", "du", "_", "_")
    + row(1, "de", 3, "ADP")
    + row(2, "le", 3, "DET")
    + row(3, "café", 0)
)


def read(tmp_path, content, **options):
    path = tmp_path / "bank.conllu"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_treebank(path, **options)


@pytest.mark.parametrize(
    "content",
    [
        AWKWARD,
        AWKWARD.rstrip("\n"),
        AWKWARD + "\n\n\n",
        "\ufeff" + AWKWARD,
        AWKWARD.replace("\n", "\r\n"),
        AWKWARD.encode("utf-16"),
        gzip.compress(AWKWARD.encode(), mtime=0),
    ],
    ids=["plain", "no newline", "blank lines", "BOM", "CRLF", "UTF-16", "gzip"],
)
def test_awkward_rows_give_the_words_of_the_tree(tmp_path, content):
    english, french = read(tmp_path, content)
    assert english.words == ["I", "do", "n't", "like", "#", "New York", "."]
    assert english.heads == [3, 3, 3, -1, 3, 4, 3]
    assert english.text == "I don't like # New York."
    assert english.punctuation == [False] * 6 + [True]
    assert french.text == "de le café"


@pytest.mark.parametrize(
    ("tags", "options", "expected"),
    [
        ([("NN", "NN"), ("HYPH", "HYPH"), (".", ".")], {}, [False, False, True]),  # CoNLL-X
        ([("NOUN", "x"), ("PUNCT", "y"), ("PUNCT", "z")], {}, [False, True, True]),
        ([("N", "Nc"), ("F", "Fg"), ("F", "Fp")], {}, [False, True, True]),
        (
            [("N", "Nc"), ("F", "Fg"), ("F", "Fp")],
            {"punctuation_tags": ["Fg"]},
            [False, True, False],
        ),
    ],
)
def test_punctuation_follows_the_tag_set(tmp_path, tags, options, expected):
    text = "".join(row(i + 1, "a-."[i], min(i, 1), *pair) for i, pair in enumerate(tags))
    assert read(tmp_path, text, **options)[0].punctuation == expected


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([row(1, "a", 0), row(2, "b", 3), row(3, "c", 2)], "line 4: 'b' is in a cycle"),
        ([row(1, "a", 0), row(2, "b", 7)], "line 4: head 7 of 'b' is out of range"),
        ([row(1, "a", 0), row(2, "b", "_")], "line 4: 'b' has no head"),
        ([row(1, "a", 0), row(2, "b", 0)], "line 4: the sentence has a second root"),
        ([row(1, "a", 0), row(1, "b", 0)], "line 4: expected word 2"),
        ([row(1, "a", 0).replace("\t", " ")], "line 3: expected 10 tab-separated columns"),
    ],
)
def test_a_broken_tree_is_refused_with_its_line(tmp_path, rows, message):
    with pytest.raises(TreeprobeError, match=f"bank.conllu, {message}"):
        read(tmp_path, row(1, "fine", 0) + "\n" + "".join(rows))


def test_check_counts_a_treebank(tmp_path, cli):
    (tmp_path / "bank.txt").write_text(AWKWARD)
    found = cli("check", tmp_path / "bank.txt", "--json")
    assert (found["sentences"], found["words"], found["problems"]) == (2, 10, [])


@pytest.mark.parametrize("name", ["en_ewt-ud-dev", "fr_sequoia-ud-dev"])
def test_real_treebanks_read_as_the_conllu_library_reads_them(name):
    path = shared_treebank(name)
    theirs = [
        [
            (clean_text(token["form"]), token["head"] - 1)
            for token in sentence
            if isinstance(token["id"], int)
        ]
        for sentence in conllu.parse(path.read_text(encoding="utf-8"))
    ]
    assert [list(zip(s.words, s.heads, strict=True)) for s in read_treebank(path)] == theirs


def test_words_are_cleaned_as_stimuli_are(tmp_path):
    [sentence] = read(tmp_path, row(1, "Mum", 0) + row(2, "’s", 1) + row(3, "cafe\u0301\xad", 1))
    assert sentence.words == parse_sentence("Mum ’s cafe\u0301\xad").words == ["Mum", "'s", "café"]


def test_a_few_odd_sentences_are_left_out_and_many_are_an_error(tmp_path, capsys):
    odd = row(1, "\xad", 0) + "\n"
    assert len(read(tmp_path, odd + toy_treebank(40, 0))) == 40
    assert "1 sentence of the treebank left out" in capsys.readouterr().err
    with pytest.raises(TreeprobeError, match="10 of the treebank's 50 sentences cannot be used"):
        read(tmp_path, 10 * odd + toy_treebank(40, 0))
