"""Expands one template. Its slots span a grid, on which the rules act as masks."""

import math
import re
from collections.abc import Callable, Iterator
from itertools import chain, combinations

import numpy as np
from numpy.typing import NDArray

from treeprobe._internal.design.columns import column_name
from treeprobe._internal.errors import suggest
from treeprobe._internal.inputs.markup import parse_sentence
from treeprobe._internal.inputs.sampling import balanced_sample
from treeprobe._internal.inputs.template_keys import Rules, Sample

MOST_SENTENCES = 5_000_000
MOST_SLOTS = 32
_PLACEHOLDER = re.compile(r"\{ ?(\w+(?:\.\w+)?) ?(\??) ?\}")
_CONTEXT_END = "\0"  # a context and its sentence are filled in as one text


class Grid:
    """The combinations that a template allows. Raises ValueError for a faulty template."""

    def __init__(self, rules: Rules) -> None:
        if not rules.text:
            raise ValueError("the template has no 'text'.")
        whole = rules.text.replace(_CONTEXT_END, " ")
        if rules.context:
            whole = rules.context.replace(_CONTEXT_END, " ") + _CONTEXT_END + whole
        if re.search("[{}]", _PLACEHOLDER.sub("", whole)):
            raise ValueError("a brace is astray. Write {slot}, {slot.form} or {slot?}.")
        self.rules = rules
        self.literals = _PLACEHOLDER.split(whole)[::3]
        found = _PLACEHOLDER.findall(whole)
        self._in_context = len(_PLACEHOLDER.findall(rules.context))  # the first references
        self.references = [reference for reference, _ in found]
        self.entries = {
            slot: list(rules.slots[slot]) for slot in map(self._slot_of, self.references)
        }
        for slot in {self._slot_of(reference) for reference, optional in found if optional}:
            self.entries[slot].insert(0, {})
        self._require_named_slots()
        self.axes, self.shape = self._lay_out()
        if math.prod(self.shape) > MOST_SENTENCES or len(self.shape) > MOST_SLOTS:
            raise ValueError(
                f"its {len(self.shape)} slots give {math.prod(self.shape):,} combinations; the "
                f"limit is {MOST_SENTENCES:,}, in {MOST_SLOTS} slots. Shorten or link some lists."
            )
        self.fillers = [self._forms(reference) for reference in self.references]
        self.allowed = self._allowed()
        self.count = self._count()

    def _slot_of(self, reference: str) -> str:
        slot = reference.partition(".")[0]
        if slot not in self.rules.slots:
            raise ValueError(f"there is no slot '{slot}'. {suggest(slot, self.rules.slots)}")
        return slot

    def _require_named_slots(self) -> None:
        rules, sample = self.rules, self.rules.sample or Sample()
        named = {
            "link": chain(*rules.link),
            "distinct": chain(*rules.distinct),
            "exclude": chain(*rules.exclude),
            "sample.balance": sample.balance,
            "sample.complete": sample.complete,
        }
        for key, references in named.items():
            try:
                for reference in self._in_use(list(references)):
                    self._forms(reference)
            except ValueError as error:
                raise ValueError(f"in '{key}', {error}") from error

    def _in_use(self, references: list[str]) -> list[str]:
        """A file's rule may name slots that only its other templates use."""
        return [name for name in references if self._slot_of(name) in self.entries]

    def _lay_out(self) -> tuple[dict[str, int], list[int]]:
        """One axis per slot, or per set of linked slots."""
        leaders = {slot: slot for slot in self.entries}
        for group in map(self._in_use, self.rules.link):
            sizes = {slot: len(self.entries.get(slot, ())) for slot in group}
            if len(set(sizes.values())) > 1 or 0 in sizes.values():
                raise ValueError(f"linked slots need lists of one length, not {sizes}.")
            joined = {leaders[slot] for slot in group}
            leaders = {s: min(joined) if old in joined else old for s, old in leaders.items()}
        order = list(dict.fromkeys(leaders.values()))
        axes = {slot: order.index(leader) for slot, leader in leaders.items()}
        return axes, [len(self.entries[leader]) for leader in order] or [1]

    def _forms(self, reference: str) -> list[str]:
        """What `slot` or `slot.form` is for each entry. A plain word serves as every form."""
        slot, _, form = reference.partition(".")
        forms = []
        for entry in self.entries[slot]:
            first = next(iter(entry.values()), "")
            if form and entry and form not in entry and "" not in entry:
                raise ValueError(f"'{first}' has no form '{form}'. {suggest(form, entry)}")
            forms.append(entry.get(form, first))
        if form and not any(form in entry for entry in self.entries[slot]):
            raise ValueError(f"no entry of the slot '{slot}' has a form '{form}'.")
        return forms

    def _spread(
        self, reference: str, convert: Callable[[str], object] = str
    ) -> NDArray[np.generic]:
        """A value for each entry, shaped to broadcast over the grid."""
        shape = [1] * len(self.shape)
        shape[self.axes[self._slot_of(reference)]] = -1
        return np.array([convert(form) for form in self._forms(reference)]).reshape(shape)

    def _allowed(self) -> NDArray[np.bool_]:
        allowed = np.ones(self.shape, dtype=bool)
        for group in map(self._in_use, self.rules.distinct):
            for first, second in combinations(map(self._spread, group), 2):
                allowed &= (first != second) | (first == "")
        for rule in self.rules.exclude:
            if rule and len(self._in_use(list(rule))) == len(rule):
                matches = np.ones(self.shape, dtype=bool)
                for reference, words in rule.items():
                    forms = self._forms(reference)
                    if absent := [word for word in words if word not in forms]:
                        raise ValueError(
                            f"'exclude' names '{absent[0]}', which '{reference}' never is. "
                            + suggest(absent[0], forms)
                        )
                    matches &= np.isin(self._spread(reference), words)
                allowed &= ~matches
        if self.rules.length:
            allowed &= self._lengths() == self.rules.length
        return allowed

    def _lengths(self) -> NDArray[np.generic]:
        """The words in each sentence, punctuation aside."""

        def length(fillers: list[str]) -> int:
            return parse_sentence(
                self._join(fillers).rpartition(_CONTEXT_END)[2]
            ).punctuation.count(False)

        def added_by(form: str) -> int:
            return parse_sentence(form, marks=False).punctuation.count(False) - 1 if form else -1

        base = np.array(length(["x"] * len(self.references)))
        own = self.references[self._in_context :]
        return sum((self._spread(reference, added_by) for reference in own), base)

    def _frames(self, sample: Sample) -> tuple[NDArray[np.bool_], int]:
        """The combinations to sample from, and how many sentences each stands for."""
        complete = tuple({self.axes[self._slot_of(s)] for s in self._in_use(sample.complete)})
        frames = np.asarray(self.allowed.all(axis=complete, keepdims=True))
        return frames, math.prod(self.shape[axis] for axis in complete)

    def _count(self) -> int:
        sample = self.rules.sample or Sample()
        frames, each = self._frames(sample)
        available = int(frames.sum()) * each
        if not available:
            raise ValueError("its rules leave no sentence.")
        if sample.size and sample.size > available:
            raise ValueError(f"the sample asks for {sample.size} sentences of only {available}.")
        if sample.size and sample.size % each:
            raise ValueError(
                f"the sample's size must be a multiple of {each}, the combinations of "
                f"{', '.join(sample.complete)}."
            )
        return sample.size or available

    def _chosen(self) -> NDArray[np.intp]:
        """One row per sentence, holding its position on each axis."""
        sample = self.rules.sample or Sample()
        frames, each = self._frames(sample)
        if sample.size:
            factors = [
                np.broadcast_to(self._spread(name), frames.shape)[frames].tolist()
                for name in self._in_use(sample.balance)
                if frames.shape[self.axes[self._slot_of(name)]] > 1
            ]
            positions = np.flatnonzero(frames)
            cells = list(zip(*factors, strict=True)) or [()] * len(positions)
            drawn = positions[balanced_sample(cells, sample.size // each, sample.seed)]
            frames = np.zeros(frames.shape, dtype=bool)
            frames.flat[drawn] = True
        return np.argwhere(np.broadcast_to(frames, self.shape))

    def _join(self, fillers: list[str]) -> str:
        text = self.literals[0]
        for filler, literal in zip(fillers, self.literals[1:], strict=True):
            # A part that is left out takes its space with it: "eat {adverb?}?" gives "eat?".
            text = text + filler if filler or literal[:1].isalnum() else text.rstrip()
            text += literal
        return text

    def expand(self) -> Iterator[tuple[str, dict[str, str]]]:
        """Each marked sentence with its covariates."""
        return ((text, covariates) for text, _, covariates in self.with_contexts())

    def with_contexts(self) -> Iterator[tuple[str, str, dict[str, str]]]:
        """The same, with each one's context after its text."""
        covariates = {
            slot: [self._covariates(slot, entry) for entry in entries]
            for slot, entries in self.entries.items()
        }
        constants = {column_name(name): value for name, value in self.rules.covariates.items()}
        axes = [self.axes[self._slot_of(reference)] for reference in self.references]
        for row in self._chosen().tolist():
            values = dict(constants)
            for slot, of_entry in covariates.items():
                values |= of_entry[row[self.axes[slot]]]
            fillers = [forms[row[axis]] for forms, axis in zip(self.fillers, axes, strict=True)]
            context, _, text = self._join(fillers).rpartition(_CONTEXT_END)
            yield text, context, values

    @staticmethod
    def _covariates(slot: str, entry: dict[str, str]) -> dict[str, str]:
        names = [slot, *(f"{slot}_{form}" for form in list(entry)[1:])]
        return dict(zip(map(column_name, names), entry.values() or [""], strict=True))
