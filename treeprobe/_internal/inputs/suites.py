"""Reads a SyntaxGym suite or a BLiMP file."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path
from typing import Any, get_args

from treeprobe._internal.design.predictions import WHOLE, parse_prediction
from treeprobe._internal.design.suites import ITEM, Metric, SuiteOutline
from treeprobe._internal.errors import TreeprobeError, raise_if_any, suggest
from treeprobe._internal.inputs.json_files import JSON_SUFFIXES, read_values
from treeprobe._internal.inputs.passages import Passage, Regions, region_names
from treeprobe._internal.language.words import clean_text
from treeprobe._internal.running.warnings import listed

SUITE_SUFFIXES = JSON_SUFFIXES
PAIR_CONDITIONS = "good", "bad"
PAIR_REGIONS = ["prefix", "critical", "rest"]
_RELATIONS = {"lessthan": "<", "greaterthan": ">", "equals": "="}  # of the first suites
_KINDS: dict[type, str] = {dict: "an object", list: "a list", str: "text"}
_PAIR_KEYS = ("sentence_good", "sentence_bad"), ("good_sentence", "bad_sentence")
_BLIMPS_OTHER_KEYS = re.compile(
    r"pair(ID|_id)|UID|(one|two)_prefix_\w+|simple_LM_method|field|linguistics_term"
    "|lexically_identical|dependency_length|crucial_item"
)


class NoSuiteError(TreeprobeError):
    """The file is JSON of some other kind."""


@dataclass
class Suite:
    outline: SuiteOutline
    passages: list[Passage]
    notes: list[str] = field(default_factory=list)  # on what was not read


def read_suite(path: Path) -> Suite:
    values = read_values(path)
    objects = [each for each in values.values() if isinstance(each, dict)]
    for keys in _PAIR_KEYS:
        if any(key in each for each in objects for key in keys):
            return _minimal_pairs(path, values, keys)
    if objects and objects[0].keys() & {"items", "region_meta"}:
        if len(values) > 1:
            raise TreeprobeError(f"{path}: more follows the suite. Give each a file of its own.")
        return _syntaxgym(path, objects[0])
    raise NoSuiteError(
        f"{path}: this is neither a SyntaxGym suite, which has 'items', nor a BLiMP file, whose "
        "lines have 'sentence_good' and 'sentence_bad'. If other keys hold the sentences, run "
        "'treeprobe init DIR --from FILE --conditions KEY KEY'."
    )


def _field(owner: Any, key: str, kind: type, default: Any = None) -> Any:
    """Raises ValueError. A whole number serves as text."""
    if not isinstance(owner, dict):
        raise ValueError(f"expected an object with '{key}', found {owner!r:.40}.")
    if (value := default if owner.get(key) is None else owner[key]) is None:
        raise ValueError(f"'{key}' is missing.")
    if kind is str and type(value) in (int, float) and value % 1 == 0:
        return str(int(value))
    if not isinstance(value, kind):
        raise ValueError(f"'{key}' must be {_KINDS[kind]}, and is {value!r:.40}.")
    return clean_text(value) if isinstance(value, str) else value


def _syntaxgym(path: Path, content: dict[str, Any]) -> Suite:
    try:
        meta, labels = _field(content, "meta", dict, {}), _field(content, "region_meta", dict)
        numbers = [str(number) for number in range(1, len(labels) + 1)]
        if set(labels) != set(numbers):
            raise ValueError(f"'region_meta' must number its regions from 1 to {len(labels)}.")
        outline = SuiteOutline(
            name=_field(meta, "name", str, path.stem),
            kind="SyntaxGym",
            reference=_field(meta, "reference", str, ""),
            metric=_metric(meta.get("metric") or "sum"),
            regions=region_names(_field(labels, number, str) for number in numbers),
            formulas=[],
        )
        predictions = _field(content, "predictions", list, [])
        if not (items := _field(content, "items", list)):
            raise ValueError("the suite has no items.")
    except ValueError as error:
        raise TreeprobeError(f"{path}: {error}") from error
    passages, problems, seen, broken = list[Passage](), [], set(), set()
    for position, item in enumerate(items, start=1):
        place, number = f"entry {position} of 'items'", ""
        try:
            place = f"item {(number := _field(item, 'item_number', str))}"
            if number in seen:
                raise ValueError("an earlier item has this number too.")
            seen.add(number)
            if not (conditions := _field(item, "conditions", list)):
                raise ValueError("it has no conditions.")
            for condition in conditions:
                place = f"item {number}"
                place += f", condition {(name := _field(condition, 'condition_name', str))}"
                regions = _regions(_field(condition, "regions", list), outline.regions)
                passages.append(Passage(name, place, {ITEM: number}, regions))
        except ValueError as error:
            problems.append(f"{path}, {place}: {error}")
            broken.add(number)
    whole = [each for each in passages if each.covariates[ITEM] not in broken]
    raise_if_any(problems + [f"{path}, {fault}" for fault in whole and _uneven_items(whole)])
    known = list(dict.fromkeys(passage.condition for passage in passages))
    for position, prediction in enumerate(predictions, start=1):
        try:
            outline.formulas.append(_formula(prediction, known, numbers))
        except ValueError as error:
            problems.append(f"{path}, prediction {position}: {error}")
    raise_if_any(problems)
    return Suite(outline, passages)


def _metric(given: object) -> Any:
    """Where a suite asks for several, its predictions are about the sum."""
    names = given if isinstance(given, list) else ["sum" if given == "all" else given]
    for name in names:
        if name not in get_args(Metric):
            raise ValueError(f"there is no metric '{name}'. {suggest(str(name), get_args(Metric))}")
    return "sum" if names[1:] else names[0]


def _regions(given: list[Any], names: list[str]) -> Regions:
    """With a space before each, even before a comma, as in the published results."""
    contents: dict[str, str] = {}
    numbers = {str(number): name for number, name in enumerate(names, start=1)}
    for region in given:
        if (number := _field(region, "region_number", str)) not in numbers:
            raise ValueError(f"'region_meta' has no region {number}.")
        if number in contents:
            raise ValueError(f"region {number} appears twice.")
        try:
            contents[number] = _field(region, "content", str)
        except ValueError as error:
            raise ValueError(f"in region {number}, {error}") from error
    if absent := [number for number in numbers if number not in contents]:
        raise ValueError(f'region {absent[0]} is missing. If it is empty, give it the content "".')
    return [(name, f" {contents[number]}".rstrip()) for number, name in numbers.items()]


def _uneven_items(passages: list[Passage]) -> Iterator[str]:
    """Each must have the conditions that most have, once."""
    items: dict[str, list[str]] = {}
    for passage in passages:
        items.setdefault(passage.covariates[ITEM], []).append(passage.condition)
    [(usual, _)] = Counter(frozenset(own) for own in items.values()).most_common(1)
    for number, own in items.items():
        for name in sorted(usual.union(own)):
            if name not in usual:
                yield f"item {number}: few have the condition '{name}'. {suggest(name, usual)}"
            elif (count := own.count(name)) != 1:
                fault = "appears twice" if count else "is missing"
                yield f"item {number}: the condition '{name}' {fault}."


def _formula(prediction: Any, conditions: list[str], numbers: list[str]) -> str:
    if isinstance(prediction, str):
        formula = clean_text(prediction)
    elif isinstance(prediction, dict) and "relation" in prediction:
        keys = "region_number", "l_operand", "relation", "r_operand"
        number, left, relation, right = (_field(prediction, key, str) for key in keys)
        if relation not in _RELATIONS:
            raise ValueError(f"there is no relation '{relation}'. {suggest(relation, _RELATIONS)}")
        formula = f"({number};%{left}%) {_RELATIONS[relation]} ({number};%{right}%)"
    elif (kind := _field(prediction, "type", str, "formula")) != "formula":
        raise ValueError(f"its type is '{kind}', and only 'formula' is known.")
    else:
        formula = _field(prediction, "formula", str)
    for comparison in parse_prediction(formula).comparisons():
        if not comparison.left.plus(comparison.right, -1).weights:
            raise ValueError("the two sides of a comparison have the same regions, or none.")
        for name, number in comparison.left.weights | comparison.right.weights:
            if name not in conditions:
                raise ValueError(f"there is no condition '{name}'. {suggest(name, conditions)}")
            if number not in (*numbers, WHOLE):
                raise ValueError(f"there is no region {number or 0}: they are 1 to {len(numbers)}.")
    return str(formula)


def _minimal_pairs(path: Path, lines: dict[str, Any], keys: tuple[str, str]) -> Suite:
    passages, problems, seen = [], [], set()
    kinds = {str(line.get("UID") or "") for line in lines.values() if isinstance(line, dict)}
    for position, (place, line) in enumerate(lines.items()):
        try:
            good, bad = (_field(line, key, str) for key in keys)
            item = _field(line, "pairID", str, _field(line, "pair_id", str, position))
            item = f"{_field(line, 'UID', str, '')} {item}" if len(kinds) > 1 else item
            if item in seen:
                raise ValueError(f"an earlier pair has the pairID {item} too.")
            seen.add(item)
            parts = _stated_parts(line, good, bad) or _differing_parts(good, bad)
        except ValueError as error:
            problems.append(f"{path}, {place}: {error}")
            continue
        for name, key, own in zip(PAIR_CONDITIONS, keys, parts, strict=True):
            regions = list(zip(PAIR_REGIONS, own, strict=True))
            passages.append(Passage(name, f"{place}, {key}", {ITEM: item}, regions))
    raise_if_any(problems)
    name = (kinds.pop() if len(kinds) == 1 else "") or path.stem
    formulas = ["(*;%good%) < (*;%bad%)"]
    outline = SuiteOutline(name=name, kind="BLiMP", regions=PAIR_REGIONS, formulas=formulas)
    others = {key: None for line in lines.values() for key in line if key not in keys}
    unread = [repr(key) for key in others if not _BLIMPS_OTHER_KEYS.fullmatch(key)]
    return Suite(outline, passages, [f"These keys are not read: {listed(unread)}."] * bool(unread))


def _stated_parts(line: dict[str, Any], *sentences: str) -> list[list[str]]:
    """By the file's one-prefix or two-prefix fields, if they fit its sentences."""
    parts = []
    for name, sentence in zip(PAIR_CONDITIONS, sentences, strict=True):
        prefix, word = (
            _field(line, one, str, "") or _field(line, two, str, "")
            for one, two in (
                ("one_prefix_prefix", f"two_prefix_prefix_{name}"),
                (f"one_prefix_word_{name}", "two_prefix_word"),
            )
        )
        rest = sentence.removeprefix(f"{prefix} {word}")
        if not word or rest == sentence or rest[:1].isalnum():
            return []
        parts.append([prefix, f" {word}", rest])
    return parts


def _differing_parts(*sentences: str) -> list[list[str]]:
    """What comes before the words that differ, those words, and what follows them."""
    words = [re.findall(r" ?\S+?(?=[.?!]*$)| ?\S+", sentence) for sentence in sentences]

    def alike(first: list[str], second: list[str]) -> int:
        return len(
            list(takewhile(lambda pair: pair[0] == pair[1], zip(first, second, strict=False)))
        )

    start = alike(*words)
    end = alike(*(own[start:][::-1] for own in words))
    return [
        list(map("".join, (own[:start], own[start : len(own) - end], own[len(own) - end :])))
        for own in words
    ]
