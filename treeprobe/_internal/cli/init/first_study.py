"""A study's files from materials as they are, for `treeprobe init --from`."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from treeprobe._internal.cli.init.sheet_flags import Flags
from treeprobe._internal.cli.init.sheet_layout import conditions_in, settled
from treeprobe._internal.design import defaults
from treeprobe._internal.design.suites import ITEM
from treeprobe._internal.errors import TreeprobeError, suggest
from treeprobe._internal.findings.design_check import marked_text
from treeprobe._internal.inputs.suites import NoSuiteError, read_suite
from treeprobe._internal.inputs.typed_text import text_warnings
from treeprobe._internal.language.languages import (
    ENGLISH,
    LATIN,
    is_written_with_spaces,
    language_name,
    usual_scripts,
)
from treeprobe._internal.language.notation import without_notation
from treeprobe._internal.language.sentences import Sentence
from treeprobe._internal.language.writing_systems import has_added_spaces
from treeprobe._internal.project import paths
from treeprobe._internal.project.suites import find_suite, listed_suites
from treeprobe._internal.running.warnings import counted, joined, listed

MOST_SHOWN = 8
FOR_DISTANCE = """
# To measure single words, say where they are. A claim about surprisal can then have
# 'region: first'. For probe distance, make two of them a pair.
# targets:
#   first: {position: 2}         # or {text: WORD}, {region: NAME} or {column: NAME}
#   second: {position: -1}
# pairs:
#   first-second: {words: [first, second]}
"""
FOR_CLAIMS = """
# Without claims, each condition is compared with the first.
# hypotheses:
#   - A > B
#   - {claim: A > B, measure: surprisal, region: sentence}
"""


def study_from(
    source: Path, flags: Flags, command: Sequence[str], language: str | None = None
) -> tuple[str, dict[str, bytes], str]:
    """Its name, its files by name, and how it is read. `command` is the one that asked for it."""
    name = paths.slug(source.stem)
    if listed_suite := listed_suites().get(str(source)):
        _require_no_flags(source, flags)
        measures = {"surprisal": defaults.SURPRISAL_MODEL, "analysis": {"filter": "false"}}
        text = _spelled({"stimuli": str(source), **measures})
        shown = f"(once it is downloaded, in the conditions {', '.join(listed_suite.conditions)})"
        return name, {"study.yaml": f"{text}\n{FOR_DISTANCE}".encode()}, shown
    if not source.is_file():
        is_like_suite = source.parent.name in {each.collection for each in listed_suites().values()}
        mend = f" {suggest(str(source), listed_suites())}" * is_like_suite
        raise TreeprobeError(f"{source}: there is no such file.{mend}")
    if source.suffix.lower() in (".yaml", ".yml"):
        raise TreeprobeError(f"{source}: give a table or a suite. A template is one condition.")
    if is_suite := not flags.conditions and _is_suite(source):
        _require_no_flags(source, flags)
    else:
        flags = settled(source, flags, command)
    conditions, sources = conditions_in(source, flags)
    if len(conditions) < 2:
        raise TreeprobeError(f"{source}: a study needs two or more conditions, and this has one.")
    notation = _notation_in(conditions)
    # Regions are joined by spaces, which Chinese and Japanese should not get.
    spaces = is_suite or not any(
        len(each.regions) > 1 and has_added_spaces(each.text)
        for own in conditions.values()
        for each in own
    )
    spaces = spaces and is_written_with_spaces(language)
    if notation or not spaces:
        conditions, sources = conditions_in(source, flags, bool(notation), spaces)
    sentences = [each for own in conditions.values() for each in own]
    file = source.name if paths.is_plain_name(source.name) else f"stimuli{source.suffix}"
    keys: dict[str, object] = {"stimuli": file} | ({"language": language} if language else {})
    keys |= _reading_keys(flags, bool(notation), spaces) | _measure_keys(flags, sentences)
    other_language = _not_english(language, sentences)
    if other_language and "surprisal" in keys:
        keys["surprisal"] = defaults.MULTILINGUAL_MODEL
    elif other_language and not language:
        keys["probes"] = {
            "model": defaults.MULTILINGUAL_MODEL,
            "treebank": defaults.MULTILINGUAL_TREEBANK,
        }
    text = f"{_spelled(keys)}\n{FOR_CLAIMS * (not is_suite)}{FOR_DISTANCE * ('pairs' not in keys)}"
    warnings = [*sources[0].warnings_beside(()), *text_warnings(sentences, "pairs" in keys)]
    lines = [_shown(conditions), *sources[0].notes, *notation, *_unmarked(sentences)]
    lines += _model_notes(other_language, language, keys)
    shown = "\n".join([*lines, *(f"Warning: {warning}" for warning in warnings)])
    return name, {"study.yaml": text.encode(), file: source.read_bytes()}, shown


def _is_suite(source: Path) -> bool:
    with suppress(NoSuiteError):
        return bool(find_suite(str(source)) and read_suite(source))
    return False


def _require_no_flags(source: Path, flags: Flags) -> None:
    if words := list(flags.words()):
        raise TreeprobeError(f"{source}: a suite has its own layout. Leave out {words[0]}.")


def _notation_in(conditions: Mapping[str, Sequence[Sentence]]) -> list[str]:
    """A note, if any sentence has notation that can be removed."""
    texts = [each.text for own in conditions.values() for each in own]
    having = [text for text in texts if without_notation(text)[0] != text]
    return [
        f"The study removes notation from {counted(len(having), 'sentence')}, such as '{first}', "
        "as the model would read it as text. If it is text, delete 'remove_notation' in study.yaml."
        for first in having[:1]
    ]


def _reading_keys(flags: Flags, remove_notation: bool, spaces: bool) -> dict[str, object]:
    """Those that say how the file becomes sentences."""
    keys: dict[str, object] = {"layout": flags.layout_keys(), "factors": list(flags.factors)}
    keys["remove_notation"] = "true" if remove_notation else ""
    keys["spaces"] = "" if spaces else "false"
    if flags.decimal != "auto":
        keys["decimal"] = flags.decimal
    return {key: value for key, value in keys.items() if value}


def _measure_keys(flags: Flags, sentences: Sequence[Sentence]) -> dict[str, object]:
    """Distance, if every sentence has the same two marks; otherwise surprisal."""
    analysis = {"filter": "false"}
    if (flags.item or flags.conditions) and all(ITEM in each.covariates for each in sentences):
        analysis["items"] = ITEM
    words = _marks(sentences[0])
    if len(words) == 2 and all(set(_marks(each)) == set(words) for each in sentences):
        return {"pairs": {"-".join(words): {"words": words}}, "analysis": analysis}
    return {"surprisal": defaults.SURPRISAL_MODEL, "analysis": analysis}


def _not_english(language: str | None, sentences: Sequence[Sentence]) -> str:
    """How that shows, by the stated language or else by the script; or nothing."""
    if language:
        return f"in {language_name(language)}" * (language != ENGLISH)
    scripts = [name for name in usual_scripts(each.text for each in sentences) if name != LATIN]
    return f"in {joined(scripts)} script" * bool(scripts)


def _model_notes(
    other_language: str, language: str | None, keys: Mapping[str, object]
) -> list[str]:
    if not other_language:
        unstated = (
            "\nThe study's model knows only English. If your sentences are in another language, "
            "run init again in a new folder, with its code, as in --language de."
        )
        return [] if language else [unstated]
    notes = [f"\nThe sentences are {other_language}, so the study uses multilingual BERT."]
    if "surprisal" in keys:
        notes.append(
            "That model sees the words after a word too. For left-to-right surprisal, give "
            "'surprisal' the hub id of a GPT-like model of your language."
        )
    if not language:
        notes.append("Add the language's code to study.yaml, as in 'language: ru'.")
    return notes


def _marks(sentence: Sentence) -> list[str]:
    return [name for name in sentence.targets if name not in sentence.regions]


def _unmarked(sentences: Sequence[Sentence]) -> list[str]:
    """A note, if it is only some sentences that keep the study from measuring a distance."""
    words = next((own for own in map(_marks, sentences) if len(own) == 2), [])
    others = [each for each in sentences if words and set(_marks(each)) != set(words)]
    return [
        f"The study measures no distance, as {counted(len(others), 'sentence')} would need just "
        f"the marks {' and '.join(words)}. The first is in {first.place}."
        for first in others[:1]
    ]


def _shown(conditions: Mapping[str, Sequence[Sentence]]) -> str:
    """Each condition with its first sentence, and the other columns."""
    names = list(conditions)
    lines = [
        f"{name} ({counted(len(conditions[name]), 'sentence')}): {marked_text(conditions[name][0])}"
        for name in names[:MOST_SHOWN]
    ]
    if more := names[MOST_SHOWN:]:
        lines.append(f"And {counted(len(more), 'more condition')}: {listed(more)}.")
    if others := {c: None for own in conditions.values() for each in own for c in each.covariates}:
        lines.append(
            f"\nThese columns are kept, but the model does not read them: {', '.join(others)}."
        )
    return "\n".join(lines)


def _spelled(keys: Mapping[str, object], indent: str = "") -> str:
    """As lines of study.yaml."""

    def spelled(value: object) -> str:
        if isinstance(value, list):
            return f"[{', '.join(map(spelled, value))}]"
        is_plain = re.fullmatch(r"\w[\w.-]*", str(value))
        return str(value) if is_plain else json.dumps(value, ensure_ascii=False)

    return "\n".join(
        f"{indent}{spelled(key)}:\n{_spelled(value, indent + '  ')}"
        if isinstance(value, Mapping)
        else f"{indent}{spelled(key)}: {spelled(value)}"
        for key, value in keys.items()
    )
