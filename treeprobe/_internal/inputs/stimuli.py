"""Makes a condition's sentences from its templates or its table."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from treeprobe._internal.design.columns import reserved_names
from treeprobe._internal.design.materials import Decimal, TargetKeys, in_condition
from treeprobe._internal.design.plans import QuickSample, Reading
from treeprobe._internal.errors import TreeprobeError, raise_if_any, suggest
from treeprobe._internal.inputs.conditions import Source, load_sources, pick_source
from treeprobe._internal.inputs.markup import parse_context, parse_regions, parse_sentence
from treeprobe._internal.inputs.passages import Regions
from treeprobe._internal.inputs.sampling import balanced_sample
from treeprobe._internal.inputs.targets import place_targets
from treeprobe._internal.inputs.template_keys import TemplateFile
from treeprobe._internal.inputs.templates import MOST_SENTENCES, Grid
from treeprobe._internal.language.sentences import Sentence
from treeprobe._internal.settings import validate


@dataclass
class Stimuli:
    """A condition that has been counted and can be expanded. Faults gather in `problems`."""

    source: Source
    spaces: bool = True
    problems: list[str] = field(default_factory=list)
    final_punctuation: bool = True
    targets: Mapping[str, TargetKeys] = field(default_factory=dict)
    condition: str = ""
    _remove_notation: bool = False
    _contexts: Mapping[str, str] = field(default_factory=dict)  # by condition, its column

    def __post_init__(self) -> None:
        self.problems += self.source.problems
        self._grids: dict[str, Grid] = {}
        if self.source.templates is not None:
            file = validate(TemplateFile, self.source.templates, self.source.path)
            for number, rules in enumerate(file.merged(), start=1):
                place = f"{self.source.path}, template {number}"
                try:
                    self._grids[place] = Grid(rules)
                except ValueError as error:
                    self.problems.append(f"{place}: {error}")
                require_size(self.count, self.source.path)

    @property
    def count(self) -> int:
        return len(self.source.rows) + sum(grid.count for grid in self._grids.values())

    @property
    def warnings(self) -> list[str]:
        """On a table that may not be read as it was meant."""
        return self.source.warnings_beside(self._contexts.values())

    def expand(self) -> list[Sentence]:
        sentences, column = [], in_condition(dict(self._contexts), self.condition) or ""
        faults: dict[str, str] = {}
        names: dict[str, None] = {}
        for place, text, context, covariates in self._texts():
            try:
                if isinstance(text, str):
                    sentence = parse_sentence(text, place, self.spaces, True, self._remove_notation)
                else:
                    sentence = parse_regions(text, place, self.spaces, self._remove_notation)
                sentence.covariates = covariates
                context = context or covariates.get(column, "")
                sentence.context = context and parse_context(context, self._remove_notation)
                place_targets(sentence, self.targets, self.condition)
            except ValueError as error:
                faults.setdefault(place, str(error))
                continue
            if not self.final_punctuation:
                drop_final_punctuation(sentence)
            names |= dict.fromkeys(covariates)
            sentences.append(sentence)
        self.problems += [f"{place}: {cause}" for place, cause in faults.items()]
        self.problems += [f"{self.source.path}: {cause}" for cause in reserved_names(names)]
        return sentences

    def _texts(self) -> Iterator[tuple[str, str | Regions, str, dict[str, str]]]:
        """Each sentence's place, its text, the context from its template, and its covariates."""
        for number, row in self.source.rows.items():
            covariates = {name: value for name, value in row.items() if name != "sentence"}
            if passage := self.source.passages.get(number):
                yield f"{self.source.path}, {passage.place}", passage.regions, "", covariates
            else:
                yield f"{self.source.path}, row {number}", row.get("sentence", ""), "", covariates
        for place, grid in self._grids.items():
            yield from ((place, *each) for each in grid.with_contexts())


def drop_final_punctuation(sentence: Sentence) -> None:
    least = max(sentence.targets.values(), default=0) + 1
    while len(sentence.words) > least and sentence.punctuation[-1]:
        del sentence.words[-1], sentence.spaced[-1], sentence.punctuation[-1]
    size = len(sentence.words)
    sentence.regions = {n: (min(a, size), min(b, size)) for n, (a, b) in sentence.regions.items()}


def require_size(count: int, name: object) -> None:
    if count > MOST_SENTENCES:
        raise TreeprobeError(
            f"{name}: the design has at least {count:,} sentences, and the limit is "
            f"{MOST_SENTENCES:,}. Shorten some lists, or add a 'sample'."
        )


def quick_sample(sentences: list[Sentence], per_cell: int, cells: Sequence[str]) -> list[Sentence]:
    """`per_cell` sentences for each combination of the covariates in `cells`.

    Besides covariates, `length` names the number of words.
    """
    known = {"length", *(name for sentence in sentences for name in sentence.covariates)}
    raise_if_any(
        [
            f"study.yaml, key quick.cells: '{name}' is no covariate. {suggest(name, known)}"
            for name in cells
            if name not in known
        ]
    )
    keys = [
        tuple(({"length": s.punctuation.count(False)} | s.covariates).get(name) for name in cells)
        for s in sentences
    ]
    return [sentences[index] for index in balanced_sample(keys, per_cell * len(set(keys)), 0)]


def read_condition(
    path: Path,
    condition: str,
    spaces: bool = True,
    decimal: Decimal = "auto",
    quick: Mapping[str, Any] | None = None,
    final_punctuation: bool = True,
    homes: Sequence[Path] = (),
    factors: Sequence[str] = (),
) -> list[Sentence]:
    source = pick_source(load_sources(path, decimal, list(map(Path, homes)), factors), condition)
    sample = QuickSample(**quick) if quick else None
    return sentences_of(
        source, Reading(spaces=spaces, final_punctuation=final_punctuation, quick=sample)
    )


def stimuli_of(source: Source, reading: Reading, condition: str) -> Stimuli:
    return Stimuli(
        source,
        spaces=reading.spaces,
        final_punctuation=reading.final_punctuation,
        targets=reading.targets,
        condition=condition,
        _remove_notation=reading.remove_notation,
        _contexts=reading.context,
    )


def sentences_of(source: Source, reading: Reading, condition: str = "") -> list[Sentence]:
    stimuli = stimuli_of(source, reading, condition)
    sentences = stimuli.expand()
    raise_if_any(stimuli.problems)
    quick = reading.quick
    return quick_sample(sentences, quick.per_cell, quick.cells) if quick else sentences
