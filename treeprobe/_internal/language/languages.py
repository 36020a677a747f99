"""Languages by their ISO 639 codes, and the script that a text is written in."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Annotated, NamedTuple

from pydantic import AfterValidator

from treeprobe._internal.errors import TreeprobeError

ENGLISH, LATIN, _HAN_OR_KANA = "en", "Latin", "Chinese or Japanese"


class _Known(NamedTuple):
    name: str
    script: str
    other_codes: tuple[str, ...]  # a country's too, where that is no language's


# Those of the catalog's treebanks.
_KNOWN = {
    "en": _Known("English", LATIN, ("eng",)),
    "fr": _Known("French", LATIN, ("fra", "fre")),
    "de": _Known("German", LATIN, ("deu", "ger")),
    "es": _Known("Spanish", LATIN, ("spa",)),
    "fi": _Known("Finnish", LATIN, ("fin",)),
    "ru": _Known("Russian", "Cyrillic", ("rus",)),
    "zh": _Known("Chinese", _HAN_OR_KANA, ("zho", "chi", "cmn", "cn")),
    "ja": _Known("Japanese", _HAN_OR_KANA, ("jpn", "jp")),
    "ko": _Known("Korean", "Hangul", ("kor",)),
}
# Japanese mixes these, and a sentence of it may have no kana.
_HAN_AND_KANA = ("CJK", "IDEOGRAPHIC", "HIRAGANA", "KATAKANA")
_WITHOUT_SPACES = ("zh", "yue", "lzh", "ja", "th", "lo", "km", "my")
_LEAST_SHARE = 0.02  # of a treebank's sentences, as a few may quote another script


def language_code(given: str) -> str:
    """As `de`, from any of `de`, `DE`, `de-AT`, `deu` and `German`."""
    code = re.split("[-_]", given.strip().lower())[0]
    for known, each in _KNOWN.items():
        if code in (each.name.lower(), *each.other_codes):
            return known
    if not re.fullmatch("[a-z]{2,3}", code):
        raise ValueError(f"'{given}' is not an ISO 639 code, such as nl for Dutch.")
    return code


Language = Annotated[str, AfterValidator(language_code)]


def stated_language(language: str | None) -> str | None:
    """The code of one that a call or a command gives, if it gives any."""
    try:
        return None if language is None else language_code(str(language))
    except ValueError as error:
        raise TreeprobeError(f"The language {error}") from error


def language_name(code: str) -> str:
    return _KNOWN[code].name if code in _KNOWN else f"the language '{code}'"


def is_written_with_spaces(code: str | None) -> bool:
    return code not in _WITHOUT_SPACES


def scripts_of(codes: Sequence[str]) -> list[str]:
    """None, unless each language's is known."""
    return sorted({_KNOWN[code].script for code in codes}) if _KNOWN.keys() >= set(codes) else []


def script_of(text: str) -> str:
    """That of most of its letters, such as "Cyrillic". Nothing if it has no letter."""
    if text.isascii():
        return LATIN if re.search("[A-Za-z]", text) else ""
    letters = filter(str.isalpha, unicodedata.normalize("NFKC", text))
    counts = Counter(map(_script_of_letter, letters))
    return max(counts, key=counts.__getitem__, default="")


def usual_scripts(texts: Iterable[str]) -> list[str]:
    counts = Counter(filter(None, map(script_of, texts)))
    return sorted(name for name, count in counts.items() if count >= _LEAST_SHARE * counts.total())


@cache
def _script_of_letter(letter: str) -> str:
    first_word = re.split("[ -]", unicodedata.name(letter, "CJK"))[0]
    return _HAN_OR_KANA if first_word in _HAN_AND_KANA else first_word.title()
