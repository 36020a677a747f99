"""Reads CoNLL-U and CoNLL-X treebanks.

The format is ten tab-separated columns. It is read here, not by a library, because every
fault must be reported with its line, and CoNLL-X fills the last columns differently.
"""

import gzip
import re
import zlib
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.inputs.decoding import decode
from treeprobe._internal.language.sentences import Sentence
from treeprobe._internal.language.words import clean_text, is_punctuation
from treeprobe._internal.language.writing_systems import spacing_of_words
from treeprobe._internal.running.warnings import warn
from treeprobe._internal.storage.left_out import describe_left_out, require_few

PENN_PUNCTUATION = frozenset(["''", ",", ".", ":", "``", "-LRB-", "-RRB-"])
PENN_WORD_TAGS = frozenset(
    "CC CD DT EX FW IN JJ JJR JJS LS MD NN NNS NNP NNPS PDT POS PRP PRP$ RB RBR RBS RP SYM TO "
    "UH VB VBD VBG VBN VBP VBZ WDT WP WP$ WRB $ # HYPH NFP ADD AFX GW".split()
)
UNIVERSAL_TAGS = frozenset(
    "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X".split()
)
ID, FORM, UPOS, XPOS, HEAD, RELATION, MISC = 0, 1, 3, 4, 6, 7, 9
_FEATURES = 5
_WH_TAGS = frozenset(["WDT", "WP", "WP$", "WRB"])
_WH_FEATURE = re.compile(r"\bPronType=[\w,]*(Int|Rel)\b")
_ROW_ID = re.compile(r"([0-9]+)(?:([-.])([0-9]+))?")


@dataclass
class _Block:
    """The rows of one sentence."""

    line: int
    rows: list[list[str]] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    multiword: list[tuple[int, int, list[str]]] = field(default_factory=list)
    faults: list[tuple[int, str]] = field(default_factory=list)


def read_treebank(
    path: Path, punctuation_tags: Collection[str] = (), left_out: list[str] | None = None
) -> list[Sentence]:
    """A file's sentences. `punctuation_tags` overrides the guess from its tag set.

    A few faulty sentences are left out. Their faults go into `left_out`, or else into a warning.
    """
    blocks = [block for block in _blocks(_read_text(path)) if block.rows or block.faults]
    if not blocks:
        raise TreeprobeError(f"{path}: the file has no sentences.")
    faults = [
        [f"{path}, line {line}: {cause}" for line, cause in block.faults or _tree_faults(block)]
        for block in blocks
    ]
    firsts = [own[0] for own in faults if own]
    require_few([fault for own in faults for fault in own], len(firsts), len(blocks))
    if left_out is not None:
        left_out += firsts
    elif firsts:
        warn(describe_left_out(firsts))
    blocks = [block for block, own in zip(blocks, faults, strict=True) if not own]
    tags = punctuation_tags or _punctuation_tags([row for block in blocks for row in block.rows])
    return [_sentence(block, path, tags) for block in blocks]


def _sentence(block: _Block, path: Path, punctuation_tags: Collection[str]) -> Sentence:
    words, spaced = [row[FORM] for row in block.rows], _spaces_before(block)
    return Sentence(
        words=words,
        spaced=spaced,
        punctuation=[
            row[UPOS] in punctuation_tags or row[XPOS] in punctuation_tags
            if punctuation_tags
            else is_punctuation(row[FORM])
            for row in block.rows
        ],
        place=f"{path.name}, line {block.line}",
        heads=[int(row[HEAD]) - 1 for row in block.rows],
        relations=[row[RELATION] for row in block.rows],
        wh_words=[
            at
            for at, row in enumerate(block.rows)
            if row[XPOS] in _WH_TAGS or _WH_FEATURE.search(row[_FEATURES])
        ],
        spacing=spacing_of_words(words, spaced),
    )


def _read_text(path: Path) -> str:
    data = path.read_bytes()
    try:
        if data.startswith(b"\x1f\x8b"):
            data = gzip.decompress(data)
    except (OSError, EOFError, zlib.error) as error:
        raise TreeprobeError(f"{path}: the gzip file is damaged ({error}).") from error
    return decode(data, path)


def _blocks(text: str) -> Iterator[_Block]:
    block = _Block(1)
    # Not splitlines(), which also breaks at characters that may stand inside a word.
    for number, line in enumerate(re.split(r"\r\n|\n|\r", text), start=1):
        line = line.lstrip("\ufeff")  # files joined with cat keep their byte-order marks
        if not line.strip():
            yield block
            block = _Block(number + 1)
        elif not line.startswith("#"):
            _add_row(block, number, line.rstrip().split("\t"))
    yield block


def _add_row(block: _Block, number: int, row: list[str]) -> None:
    row_id = _ROW_ID.fullmatch(row[ID].strip())
    if not 8 <= len(row) <= 10:
        block.faults.append((number, f"expected 10 tab-separated columns, found {len(row)}."))
        return
    row += ["_"] * (10 - len(row))
    typed, row[FORM] = row[FORM], clean_text(row[FORM])
    if not row_id:
        block.faults.append((number, f"'{row[ID]}' is not a word number."))
    elif row_id[2] == "-":
        block.multiword.append((int(row_id[1]) - 1, int(row_id[3]), row))
    elif row_id[2] is None:  # a full stop marks an empty node, which is no word
        if int(row_id[1]) != len(block.rows) + 1 and not block.faults:
            cause = f"expected word {len(block.rows) + 1}, found {row[ID]}."
            block.faults.append((number, f"{cause} Is a row or a blank line missing?"))
        if not row[FORM]:
            block.faults.append((number, f"the word {typed!a} is empty or invisible."))
        block.rows.append(row)
        block.lines.append(number)


def _tree_faults(block: _Block) -> list[tuple[int, str]]:
    faults = []
    for row, line in zip(block.rows, block.lines, strict=True):
        if not re.fullmatch(r"-?[0-9]+", row[HEAD].strip()):
            faults.append((line, f"'{row[FORM]}' has no head (found '{row[HEAD]}')."))
        elif not 0 <= int(row[HEAD]) <= len(block.rows):
            cause = f"head {row[HEAD]} of '{row[FORM]}' is out of range"
            faults.append((line, f"{cause}: the sentence has {len(block.rows)} words."))
    if faults:
        return faults
    heads = [int(row[HEAD]) - 1 for row in block.rows]
    for word in range(len(heads)):
        seen = set()
        while word >= 0 and word not in seen:
            seen.add(word)
            word = heads[word]
        if word >= 0:
            return [(block.lines[word], f"'{block.rows[word][FORM]}' is in a cycle of heads.")]
    roots = [line for line, head in zip(block.lines, heads, strict=True) if head < 0]
    return [(line, "the sentence has a second root; a tree has one.") for line in roots[1:2]]


def _spaces_before(block: _Block) -> list[bool]:
    def space_after(row: list[str]) -> bool:
        return "SpaceAfter=No" not in row[MISC].split("|")

    after = [space_after(row) for row in block.rows]
    for start, stop, token in block.multiword:
        # "do" + "n't" spell their token; "de" + "le" (for "du") must stand apart.
        parts = [row[FORM] for row in block.rows[start:stop]]
        if parts:
            after[start:stop] = ["".join(parts) != token[FORM]] * (len(parts) - 1) + [
                space_after(token)
            ]
    return [False, *after[:-1]]


def _punctuation_tags(rows: list[list[str]]) -> frozenset[str]:
    """The tags of punctuation; none for an unknown tag set, where the characters decide."""

    def mostly(column: int, tags: frozenset[str]) -> bool:
        return sum(row[column] in tags for row in rows) >= 0.98 * len(rows)

    if mostly(XPOS, PENN_WORD_TAGS | PENN_PUNCTUATION):
        return PENN_PUNCTUATION
    return frozenset(["PUNCT"] if mostly(UPOS, UNIVERSAL_TAGS) else [])
