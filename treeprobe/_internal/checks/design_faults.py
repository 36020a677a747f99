"""The faults of a design that its sentences alone reveal."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache
from itertools import chain, combinations
from pathlib import Path
from typing import Any

from treeprobe._internal.design.columns import CONDITION, NODE_COUNT, SENTENCE, column_name
from treeprobe._internal.design.formula import Formula, Variable, parse_formula
from treeprobe._internal.design.plans import StudyDesign
from treeprobe._internal.errors import suggest
from treeprobe._internal.findings.design_check import Problem
from treeprobe._internal.inputs.numbers import (
    MISSING,
    MISSING_TEXT,
    are_labels,
    confused_labels,
    describe_merged,
    holds_numbers,
    stray_words,
)
from treeprobe._internal.language.sentences import Sentence
from treeprobe._internal.language.targets import count_targets, describe_unknown
from treeprobe._internal.running.warnings import listed

Conditions = Mapping[str, Sequence[Sentence]]
Marks = Sequence[str]  # a `Pair`'s two, or just the two names

THIN_CELL = 10
NOTABLE_PIECE_DIFFERENCE = 0.1


def duplicates(conditions: Conditions) -> list[str]:
    first_seen: dict[tuple[object, ...], Sentence] = {}
    repeats = []
    for sentence in (sentence for sentences in conditions.values() for sentence in sentences):
        first = first_seen.setdefault((sentence.key, *sentence.targets.items()), sentence)
        if first is not sentence:
            repeats.append(f"'{sentence.text}' ({first.place}, and {sentence.place})")
    return [
        f"Duplicate sentences ({len(repeats):,}): {listed(repeats)}. A model gives each the same "
        "value, so a repeat adds nothing. Remove them, unless they are meant."
    ] * bool(repeats)


def cells(conditions: Conditions, pair: Marks) -> dict[str, dict[int, int]]:
    """Each condition's number of sentences at each linear distance."""

    def distance(sentence: Sentence) -> int:
        return sentence.words_between(sentence.targets[pair[0]], sentence.targets[pair[1]])

    return {n: dict(sorted(Counter(map(distance, s)).items())) for n, s in conditions.items()}


def cell_faults(pair: str, counts: Mapping[str, Mapping[int, int]]) -> list[str]:
    distances = sorted({distance for own in counts.values() for distance in own})
    empty = [
        f"{name} at {', '.join(map(str, absent))}"
        for name, own in counts.items()
        if (absent := [distance for distance in distances if distance not in own])
    ]
    # Items that have their own distance in every condition are compared with themselves.
    first, *others = counts.values()
    is_matched = all(own == first for own in others) and sum(first.values()) >= THIN_CELL
    thin = [
        f"{name} at {distance} has {count}"
        for name, own in counts.items()
        for distance, count in own.items()
        if count < THIN_CELL and not (others and is_matched)
    ]
    apart = [f"{a} and {b}" for a, b in combinations(counts, 2) if not counts[a].keys() & counts[b]]
    templates = {
        "Some conditions lack some linear distances, the number of words between the targets of "
        "{}: {}. A claim uses only the distances that its conditions share. To use them all, add "
        "such sentences.": empty,
        f"Some conditions have under {THIN_CELL} sentences at a linear distance, the number of "
        "words between the targets of {}: {}. A comparison there is noisy. Add sentences with that "
        "many words between.": thin,
        "Conditions that share no linear distance, the number of words between the targets of {}: "
        "{}. Their difference may come from that alone. Put the same number of words between "
        "the targets in each.": apart,
    }
    return [text.format(pair, listed(items)) for text, items in templates.items() if items]


def _levels(conditions: Conditions) -> dict[str, dict[str, Counter[str]]]:
    """For each covariate and condition, how often each value occurs."""
    levels: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    for condition, sentences in conditions.items():
        for sentence in sentences:
            for name, value in sentence.covariates.items():
                if value:
                    levels[name][condition][value] += 1
    return levels


def nested_factors(
    conditions: Conditions, numbers: Collection[str] = (), meant: Collection[str] = ()
) -> list[str]:
    return [problem["message"] for problem in nested_columns(conditions, numbers, meant)]


def nested_columns(
    conditions: Conditions, numbers: Collection[str], meant: Collection[str]
) -> Iterator[Problem]:
    """`numbers` are the columns that the formulas take as they are. Those `meant` to be nested
    get no warning."""
    for name, by_condition in _levels(conditions).items():
        totals = sum(by_condition.values(), Counter())
        is_numbered = (  # as items 1, 2, 3 are
            name not in map(column_name, numbers)
            and min(map(len, by_condition.values())) > 1
            and (all(map(str.isdigit, totals)) or are_labels(totals))
        )
        if (
            name in meant
            or max(totals.values()) == 1
            or (holds_numbers(totals) and not is_numbered)
        ):
            continue  # an identifier or a measure, not a factor
        if max(map(len, by_condition.values())) == 1 and (
            len(totals) < len(by_condition)
            or len(by_condition) > 3
            or (totals.keys() == by_condition.keys() and name != "item")
        ):
            continue  # a factor of the design, or another name for the conditions
        apart = [
            [a, b]
            for a, b in combinations(by_condition, 2)
            if not by_condition[a].keys() & by_condition[b]
        ]
        if apart:
            message = (
                f"'{name}' is nested in condition: no level is shared by "
                f"{listed([' and '.join(pair) for pair in apart])}. A difference between them may "
                f"be an effect of '{name}'. To rule that out, use the same levels in each."
            )
            yield {"severity": "warning", "message": message, "nested": name, "between": apart}


def formula_faults(
    study_file: object,
    conditions: Conditions,
    design: StudyDesign | Mapping[str, Any],
    tables: Collection[str] = (),
) -> tuple[list[str], list[str]]:
    """Errors and warnings about the formulas' columns. `tables` are the conditions from tables."""
    design, levels = StudyDesign.model_validate(design), _levels(conditions)
    errors, warnings = [], []
    covariates = set(levels)
    for condition, predictors in design.predictors.items():
        for name, value in predictors.items():
            if name in covariates:
                errors.append(f"{study_file}: '{name}' is both a predictor and a covariate.")
            levels[name][condition][value] = len(conditions.get(condition, ()))
    for condition in design.trees:
        levels[NODE_COUNT][condition]["1"] = len(conditions.get(condition, ()))
    filled_in = (name for name in design.columns if name != NODE_COUNT)
    known = list(dict.fromkeys([*levels, CONDITION, SENTENCE, *filled_in]))
    errors += [
        f"{study_file}, key analysis.items: '{name}' is no covariate. {suggest(name, covariates)}"
        for name in dict.fromkeys([*design.units, *filter(None, [design.items])])
        if name not in covariates
    ]
    warnings += [
        f"{study_file}, key analysis.unit_labels: '{name}' is no slot or column. "
        + suggest(name, covariates)
        for name in design.labelled
        if name not in (*covariates, "frame")
    ]
    warnings += [
        f"{study_file}, key analysis.items: '{name}' has one level in each condition, so it is a "
        "factor of the design, and no sampled unit."
        for name in design.units
        if name in covariates and max(map(len, levels[name].values())) == 1
    ]

    unnumbered = [s for own in conditions.values() for s in own if not s.covariates.get("item")]
    if "item" in covariates and unnumbered:
        warnings.append(
            f"{len(unnumbered):,} sentences have no item, the first in {unnumbered[0].place}. If "
            "the column has merged cells, unmerge them and fill in each row."
        )

    for formula in map(parse_formula, design.formulas):
        if formula.response.function == "cbind":
            errors.append(f"{study_file}, key analysis: cbind() is for 'treeprobe fit' only.")
        for column in formula.columns:
            if (name := column_name(column)) not in known:
                errors.append(
                    f"{study_file}, key analysis: the formula names '{column}', which is no "
                    f"column. {suggest(column, known)}"
                )
            elif name in levels:
                errors += _stray_words(name, formula, conditions, levels[name])
                pair = confused_labels([value for own in levels[name].values() for value in own])
                if pair and column in formula.labels and column in formula.value_columns:
                    errors.append(
                        f"{study_file}: the levels {' and '.join(pair)} of '{name}' are one "
                        "number. Spell them alike, or start each level with a letter."
                    )
                elif pair and Variable(column) in formula.predictors:
                    warnings.append(describe_merged(name, pair))
                warnings += _gaps(name, formula, conditions, levels[name], tables)
    return errors, warnings


def _stray_words(
    name: str, formula: Formula, conditions: Conditions, levels: Mapping[str, Counter[str]]
) -> list[str]:
    """Words among numbers would silently turn a slope into a factor."""
    if name not in map(column_name, formula.value_columns):
        return []
    strays = set(stray_words([value for counts in levels.values() for value in counts.elements()]))
    return [
        f"{s.place}, column {name}: '{s.covariates[name]}' is not a number, as the others are. "
        f"Mend it, empty the cell, or use factor({name}) in the formula."
        for sentences in conditions.values()
        for s in sentences
        if s.covariates.get(name) in strays
    ]


def _gaps(
    name: str,
    formula: Formula,
    conditions: Conditions,
    levels: Mapping[str, Counter[str]],
    tables: Collection[str],
) -> list[str]:
    numeric = holds_numbers({value for counts in levels.values() for value in counts})
    totals: Counter[str] = Counter()
    for condition, counts in levels.items():
        absent = MISSING if numeric else MISSING_TEXT if condition in tables else ()
        totals.update({value: count for value, count in counts.items() if value not in absent})
    filled = totals.total()
    warnings = []
    if missing := sum(map(len, conditions.values())) - filled:
        warnings.append(f"{missing:,} sentences have no '{name}', so the model leaves them out.")
    crossed = any(
        {CONDITION, name} <= {column_name(c) for v in term for c in v.columns}
        for term in formula.fixed
    )
    empty = [f"{c} with {v}" for c in conditions for v in totals if v not in levels.get(c, ())]
    if crossed and not numeric and empty:
        warnings.append(f"Empty cells of condition by '{name}': {listed(empty)}.")
    return warnings


def piece_differences(
    conditions: Conditions, pairs: Mapping[str, Marks], folder: Path
) -> list[str]:
    tokenizer = _tokenizer(folder)
    warnings = []
    for target in dict.fromkeys(t for pair in pairs.values() for t in pair) if tokenizer else ():
        means = {}
        for condition, sentences in conditions.items():
            words = Counter(
                " " * s.spaced[s.targets[target]] + s.words[s.targets[target]] for s in sentences
            )
            pieces = sum(
                len(tokenizer.encode(word, add_special_tokens=False)) * count
                for word, count in words.items()
            )
            means[condition] = pieces / len(sentences)
        if max(means.values()) - min(means.values()) >= NOTABLE_PIECE_DIFFERENCE:
            listing = listed([f"{condition} {mean:.2f}" for condition, mean in means.items()])
            warnings.append(
                f"The word marked '{target}' has a different mean number of pieces by "
                f"condition: {listing}. That alone changes a word's vector. Use words that the "
                "model splits alike, or see whether the claim passes the report's check on pieces."
            )
    return warnings


def unknown_targets(conditions: Conditions, pairs: Mapping[str, Marks], folder: Path) -> list[str]:
    if not (tokenizer := _tokenizer(folder)):
        return []
    model = json.loads(tokenizer.to_str())["model"]
    unknown = (
        tokenizer.token_to_id(model.get("unk_token") or "")
        if "unk_id" not in model
        else model["unk_id"]
    )
    targets = count_targets(chain(*conditions.values()), list(chain(*pairs.values())))
    counts = {
        word: count
        for word, count in targets.items()
        if unknown in tokenizer.encode(word, add_special_tokens=False).ids
    }
    # A folder in the hub's cache is models--owner--name/snapshots/commit.
    name = (
        folder.parts[-3].rpartition("--")[2] if folder.parent.name == "snapshots" else folder.name
    )
    return [describe_unknown(counts, name)] if counts else []


@cache
def _tokenizer(folder: Path) -> Any:
    from tokenizers import BertWordPieceTokenizer, Tokenizer

    settings = folder / "tokenizer_config.json"
    try:
        if (folder / "tokenizer.json").is_file():
            tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
            tokenizer.no_padding()
            return tokenizer
        if (folder / "vocab.txt").is_file():
            given = json.loads(settings.read_bytes()) if settings.is_file() else {}
            lowercase = given.get("do_lower_case", True)  # transformers' default
            return BertWordPieceTokenizer(str(folder / "vocab.txt"), lowercase=lowercase)
    except Exception:  # the library's errors have no class; the embedding job names the fault
        pass
    return None
