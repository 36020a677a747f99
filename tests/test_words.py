"""Words and punctuation in any script."""

import random
import sys
import unicodedata

import pytest

from treeprobe._internal.inputs.markup import parse_sentence
from treeprobe._internal.language.words import clean_text, is_punctuation, word_spans


@pytest.mark.parametrize(
    "divided",
    [
        "EU:n lippu liehuu|.",
        'הרופא טס לארה"ב|.',
        "לארה״ב|?",
        "لڑکی کتاب پڑھتی ہے|۔",
        "Աղջիկը կարդում է|։",
        "ልጅቷ እያነበበች ነው|።",
        "少女 が 読ん だ|．",
        "《|바다|》|를 읽었다|.",
        "लड़की पढ़ती है|।",
        "¿|Qué comió|?",
        "„|Nein|,|»|doch|«",
        "The teacher's well-known Dr. Lee paid 1,000.50|, (|twice|)|.",
        "She said ``|hello|''|.",
        "col·lecció d'art|!",
    ],
)
def test_punctuation_is_detached_and_inner_marks_stay(divided):
    assert parse_sentence(divided.replace("|", "")).words == divided.replace("|", " ").split()


def test_a_target_may_have_a_colon_or_a_quote_in_it():
    sentence = parse_sentence('[owner: EU:n] lippu [place: לארה"ב].')
    assert [sentence.words[at] for at in sentence.targets.values()] == ["EU:n", 'לארה"ב']


def test_every_scripts_full_stop_leaves_the_last_word():
    names = {chr(code): unicodedata.name(chr(code), "") for code in range(sys.maxunicode)}
    stops = [c for c, name in names.items() if "FULL STOP" in name and is_punctuation(c)]
    assert len(stops) > 15
    for stop in stops:
        assert parse_sentence(f"one word{stop}").words == ["one", "word", stop]


def test_no_character_is_lost_or_repeated():
    draw = random.Random(0)
    for _ in range(2000):
        text = clean_text("".join(draw.choices("ab1 '\"-.:,?«۔`(\u200b\xad", k=draw.randrange(14))))
        words = [text[start:end] for start, end in word_spans(text)]
        assert all(words), text
        assert "".join(words) == text.replace(" ", "")
