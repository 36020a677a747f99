"""The faults of a design that its sentences alone reveal."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations
from pathlib import Path
from typing import Any

from treeprobe.core.columns import BUILT_IN
from treeprobe.core.errors import suggest
from treeprobe.core.formula import Formula, parse_formula
from treeprobe.core.numbers import MISSING, confused_labels, holds_numbers, stray_words
from treeprobe.core.sentences import Sentence
from treeprobe.core.sheets import column_name

Conditions = Mapping[str, Sequence[Sentence]]
Pair = tuple[str, str]

THIN_CELL = 10
NOTABLE_PIECE_DIFFERENCE = 0.1
MOST_NAMED = 8


def _listed(items: Sequence[str]) -> str:
    more = f" and {len(items) - MOST_NAMED} more" if len(items) > MOST_NAMED else ""
    return "; ".join(items[:MOST_NAMED]) + more


def duplicates(conditions: Conditions) -> list[str]:
    first_seen: dict[tuple[object, ...], Sentence] = {}
    repeats = []
    for sentence in (sentence for sentences in conditions.values() for sentence in sentences):
        first = first_seen.setdefault((sentence.key, *sentence.targets.items()), sentence)
        if first is not sentence:
            repeats.append(f"'{sentence.text}' ({first.place}, and {sentence.place})")
    return [f"Duplicate sentences ({len(repeats):,}): {_listed(repeats)}."] if repeats else []


def cells(conditions: Conditions, pair: Pair) -> dict[str, dict[int, int]]:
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
    thin = [
        f"{name} at {distance} has {count}"
        for name, own in counts.items()
        for distance, count in own.items()
        if count < THIN_CELL
    ]
    apart = [f"{a} and {b}" for a, b in combinations(counts, 2) if not counts[a].keys() & counts[b]]
    templates = {
        "Empty cells by linear distance, for {}: {}. Conditions can be compared only at the "
        "distances that they share.": empty,
        f"Thin cells by linear distance, of under {THIN_CELL} sentences, for {{}}: {{}}.": thin,
        "Conditions that share no linear distance, for {}: {}. Their difference cannot be told "
        "from an effect of distance.": apart,
    }
    return [text.format(pair, _listed(items)) for text, items in templates.items() if items]


def _levels(conditions: Conditions) -> dict[str, dict[str, Counter[str]]]:
    """For each covariate and condition, how often each value occurs."""
    levels: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    for condition, sentences in conditions.items():
        for sentence in sentences:
            for name, value in sentence.covariates.items():
                if value:
                    levels[name][condition][value] += 1
    return levels


def nested_factors(conditions: Conditions) -> list[str]:
    warnings = []
    for name, by_condition in _levels(conditions).items():
        totals = sum(by_condition.values(), Counter())
        if max(totals.values()) == 1 or holds_numbers(totals):
            continue  # an identifier or a measure, not a factor
        apart = [
            f"{a} and {b}"
            for a, b in combinations(by_condition, 2)
            if not by_condition[a].keys() & by_condition[b]
        ]
        if apart:
            warnings.append(
                f"'{name}' is nested in condition: no level is shared by {_listed(apart)}. A "
                f"difference between them may be an effect of '{name}'."
            )
    return warnings


def formula_faults(
    study_file: object, conditions: Conditions, design: Mapping[str, Any]
) -> tuple[list[str], list[str]]:
    """Errors and warnings about the columns that the formulas name."""
    levels = _levels(conditions)
    errors, warnings = [], []
    covariates = set(levels)
    for condition, predictors in design["predictors"].items():
        for name, value in predictors.items():
            if name in covariates:
                errors.append(f"{study_file}: '{name}' is both a predictor and a covariate.")
            levels[name][condition][value] = len(conditions.get(condition, ()))
    for condition in design["trees"]:
        levels["node_count"][condition]["1"] = len(conditions.get(condition, ()))
    known = [*levels, *(name for name in BUILT_IN if name != "node_count")]
    if (items := design.get("items")) and items not in covariates:
        errors.append(
            f"{study_file}, key analysis.items: '{items}' is no covariate. "
            + suggest(items, covariates)
        )

    for formula in map(parse_formula, design["formulas"]):
        for column in formula.columns:
            if (name := column_name(column)) not in known:
                errors.append(
                    f"{study_file}, key analysis: the formula names '{column}', which is no "
                    f"column. {suggest(column, known)}"
                )
            elif name in levels:
                errors += _stray_words(name, formula, conditions, levels[name])
                values = [value for own in levels[name].values() for value in own]
                if column in formula.labels and (pair := confused_labels(values)):
                    errors.append(
                        f"{study_file}: the levels {' and '.join(pair)} of '{name}' are one "
                        "number. Spell them alike, or start each level with a letter."
                    )
                warnings += _gaps(name, formula, conditions, levels[name])
    return errors, warnings


def _stray_words(
    name: str, formula: Formula, conditions: Conditions, levels: Mapping[str, Counter[str]]
) -> list[str]:
    """Words among numbers would silently turn a slope into a factor."""
    if not any(
        column_name(v.column) == name and v.function != "factor" for v in formula.predictors
    ):
        return []
    strays = set(stray_words([value for values in levels.values() for value in values]))
    return [
        f"{s.place}, column {name}: '{s.covariates[name]}' is not a number, as the others are. "
        f"Mend it, empty the cell, or use factor({name}) in the formula."
        for sentences in conditions.values()
        for s in sentences
        if s.covariates.get(name) in strays
    ]


def _gaps(
    name: str, formula: Formula, conditions: Conditions, levels: Mapping[str, Counter[str]]
) -> list[str]:
    totals = sum(levels.values(), Counter())
    numeric = holds_numbers(totals)
    filled = sum(count for value, count in totals.items() if not (numeric and value in MISSING))
    warnings = []
    if missing := sum(map(len, conditions.values())) - filled:
        warnings.append(f"{missing:,} sentences have no '{name}', so the model leaves them out.")
    crossed = any(
        {"condition", name} <= {column_name(v.column) for v in term} for term in formula.fixed
    )
    empty = [f"{c} with {v}" for c in conditions for v in totals if v not in levels.get(c, ())]
    if crossed and not numeric and empty:
        warnings.append(f"Empty cells of condition by '{name}': {_listed(empty)}.")
    return warnings


def piece_differences(conditions: Conditions, pairs: Mapping[str, Pair], folder: Path) -> list[str]:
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
            listing = _listed([f"{condition} {mean:.2f}" for condition, mean in means.items()])
            warnings.append(
                f"The word marked '{target}' has a different mean number of pieces by "
                f"condition: {listing}. Pooling more pieces changes a word's vector."
            )
    return warnings


def _tokenizer(folder: Path) -> Any:
    from tokenizers import BertWordPieceTokenizer, Tokenizer

    if (folder / "tokenizer.json").is_file():
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        tokenizer.no_padding()
        return tokenizer
    if (folder / "vocab.txt").is_file():
        cased = "The" in (folder / "vocab.txt").read_text(encoding="utf-8").split()
        return BertWordPieceTokenizer(str(folder / "vocab.txt"), lowercase=not cased)
    return None
