"""What counts as a word, and as punctuation, in text that a user typed."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import chain, groupby

_TYPOGRAPHY = str.maketrans(
    {"\u2019": "'", "\u2018": "'", "\u02bc": "'", "\u201c": '"', "\u201d": '"'}
)
# Control characters, soft hyphens, zero-width spaces and direction marks. The two zero-width
# joiners stay, as Persian and the Indic scripts spell with them.
_INVISIBLE = re.compile(
    "[\0-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u061c\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]"
)
_SPOKEN = "&%#@§‰٪％＆＃＠"

# By their Unicode names, the marks that may end or begin a word, and those that may be inside one.
_CLINGS = re.compile(r"(?!FULLWIDTH).*(HYPHEN|MAQAF|APOSTROPHE|GERESH|TSHEG)")
_JOINS = re.compile(
    r"(?!FULLWIDTH).*(\bCOLON|QUOTATION|GERSHAYIM|MIDDLE DOT|SOLIDUS|ASTERISK|LOW LINE|GRAVE)"
    r"|FULL STOP|ARMENIAN .* MARK"
)
_GROUPS_DIGITS = ",٫٬"
_REPEATED = re.compile(r"\.+|-+|_+|\*+|``|''|.")
_INITIALS = re.compile(r"(?:\w\.){2,}")
# In '"Why?" Mary asked', a quotation ends and the sentence goes on.
_INNER_END = re.compile(r"""(?<![\w.])(\w[\w.]*?)["')]*(\.|[?!](?= ))["')]* (?=["'(¿¡]*(\w))""")
_INNER_FULL_WIDTH_END = re.compile(r"[。？！] ?\w")
_SHORT_FORMS = frozenset(
    "mrs prof rev gen sen gov col capt sgt mme mlle sra vs cf etc bzw ca v".split()
)

_Span = tuple[int, int]


def clean_text(text: str) -> str:
    """Undo what editors do to text: decomposed accents, curly quotes, odd and invisible spaces."""
    visible = _INVISIBLE.sub("", text)
    return " ".join(unicodedata.normalize("NFC", visible).translate(_TYPOGRAPHY).split())


def has_two_sentences(text: str) -> bool:
    """Whether a sentence seems to end inside it. A title or an initial ends none."""
    for before, stop, after in (match.groups() for match in _INNER_END.finditer(text)):
        is_short_form = stop == "." and (
            before.lower() in _SHORT_FORMS
            or (len(before) < 3 and before.istitle())
            or "." in before
        )
        if after.isupper() and not is_short_form:
            return True
    return _INNER_FULL_WIDTH_END.search(text) is not None


def look_of(name: str) -> str:
    """A key that is the same for names that a reader could take for one."""
    plain = unicodedata.normalize("NFKC", name).lower()
    return "".join(c for c in plain if unicodedata.category(c) != "Cf" and c not in "\ufe0e\ufe0f")


@cache
def _is_mark(character: str) -> bool:
    # Unicode calls the grave accent a symbol, but typists use it as an opening quote.
    is_listed = unicodedata.category(character).startswith("P") or character == "`"
    return is_listed and character not in _SPOKEN


@lru_cache(maxsize=65536)
def is_punctuation(word: str) -> bool:
    """Whether a word is all punctuation. Signs that are read aloud (& % # @ §) are words."""
    return all(map(_is_mark, word))


def word_spans(text: str) -> list[_Span]:
    """The start and end of each word and punctuation mark in clean text.

    Apostrophes, hyphens, colons and quotes inside a word belong to it (teacher's, well-known,
    EU:n), and so does a full stop inside the sentence (Dr.).
    """
    spans = [
        (chunk.start() + start, chunk.start() + end)
        for chunk in re.finditer(r"\S+", text)
        for start, end in _split_chunk(chunk[0])
    ]
    spans = _split_single_quotes(text, spans)
    for index in reversed(range(len(spans))):
        start, end = spans[index]
        word = text[start:end]
        if not is_punctuation(word) and word[-1] in ".-" and not _INITIALS.fullmatch(word):
            spans[index : index + 1] = [(start, end - 1), (end - 1, end)]
        if not all(c in "\"'" or unicodedata.category(c) in ("Pe", "Pf", "Pi") for c in word):
            break
    return _split_single_quotes(text, spans)


@lru_cache(maxsize=65536)
def _split_chunk(chunk: str) -> tuple[_Span, ...]:
    """The words and marks in text that has no space."""
    cuts: set[int] = set()
    start = 0
    for is_marks, characters in groupby(chunk, _is_mark):
        end = start + len(list(characters))
        if is_marks:
            cuts.update(_cuts(chunk, start, end))
        start = end
    return tuple(cut_spans([(0, len(chunk))], cuts))


def _cuts(chunk: str, start: int, end: int) -> Iterator[int]:
    """Where to cut a chunk at one run of marks."""
    before, after = chunk[start - 1 : start], chunk[end : end + 1]
    marks = _REPEATED.findall(chunk[start:end])
    if before and after:
        is_number = before.isdigit() and after.isdigit() and chunk[start:end] in _GROUPS_DIGITS
        is_inner = all(_is_named(_CLINGS, m) or _is_named(_JOINS, m) for m in marks)
        if is_number or (is_inner and (len(marks) == 1 or '"' not in marks)):
            return
    while before and marks and (marks[0] == "." or _is_named(_CLINGS, marks[0])):
        start += len(marks.pop(0))
    if after and marks and (_is_named(_CLINGS, marks[-1]) or marks[-1] == "." * after.isdigit()):
        marks.pop()
    yield start
    for mark in marks:
        yield (start := start + len(mark))


def _is_named(pattern: re.Pattern[str], mark: str) -> bool:
    return len(mark) == 1 and pattern.match(unicodedata.name(mark, "")) is not None


def _split_single_quotes(text: str, spans: list[_Span]) -> list[_Span]:
    """Detach apostrophes that pair up as quotation marks."""
    if "'" not in text:
        return spans
    cuts: set[int] = set()
    opening = None
    for start, end in spans:
        if text[start:end] in ("''", "``"):
            continue
        if opening is None and text[start] in "'`":
            opening = start
        if opening is not None and text[end - 1] == "'" and end - 1 > opening:
            cuts |= {opening + 1, end - 1}
            opening = None
    return cut_spans(spans, cuts)


def cut_spans(spans: list[_Span], cuts: set[int]) -> list[_Span]:
    """Split spans at the given character positions."""
    result = []
    cuts = cuts.difference(chain(*spans))  # most marks lie round a word already
    for start, end in spans:
        for cut in cuts and sorted(cut for cut in cuts if start < cut < end):
            result.append((start, cut))
            start = cut
        result.append((start, end))
    return result
