"""What the design check found: the content of design.json."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import NotRequired

from typing_extensions import TypedDict

from treeprobe._internal.language.sentences import Sentence
from treeprobe._internal.storage.stamps import read_record, write_record

SAMPLES = 3

CONTEXT_END = "‖"  # where a sentence is shown with its context


class Problem(TypedDict):
    severity: str
    message: str
    about_text: NotRequired[bool]  # the report then shows it above the verdicts
    nested: NotRequired[str]  # the column, if it is about one that is nested in condition
    between: NotRequired[list[list[str]]]  # the pairs of conditions that share no level of that


class ConditionCount(TypedDict):
    sentences: int
    samples: list[str]
    covariates: list[str]


class ClaimForecast(TypedDict):
    claim: str
    detectable_sd: float | None
    df: float | None
    limited_by: str  # the unit that gives the estimate most of its variance
    needs_more: str  # the same in words
    left_aside: str  # the cells that have no match
    obstacle: str  # why it could not be tested


class Forecast(TypedDict):
    """Of one word pair."""

    formula: str
    override: str  # a formula that takes its place
    units: list[str]
    are_detected: bool
    claims: list[ClaimForecast]


@dataclass
class DesignCheck:
    sentences: int = 0
    words: int = 0
    problems: list[Problem] = field(default_factory=list)
    conditions: dict[str, ConditionCount] = field(default_factory=dict)
    cells: dict[str, dict[str, dict[int, int]]] = field(default_factory=dict)
    estimate: dict[str, float] = field(default_factory=dict)
    forecasts: dict[str, Forecast] = field(default_factory=dict)  # only from `treeprobe check`
    notes: list[str] = field(default_factory=list)  # on the sheets and rows that are not read

    def add(self, severity: str, messages: Sequence[str], about_text: bool = False) -> None:
        for message in dict.fromkeys(messages):
            self.problems.append({"severity": severity, "message": message})
            if about_text:
                self.problems[-1]["about_text"] = True

    def messages(self, severity: str) -> list[str]:
        return [problem["message"] for problem in self.problems if problem["severity"] == severity]

    def count(self, name: str, sentences: Sequence[Sentence]) -> None:
        self.sentences += len(sentences)
        self.words += sum(len(sentence.words) for sentence in sentences)
        picks = sorted({(len(sentences) - 1) * step // (SAMPLES - 1) for step in range(SAMPLES)})
        self.conditions[name] = {
            "sentences": len(sentences),
            "samples": [marked_text(sentences[index]) for index in picks if sentences],
            "covariates": list(dict.fromkeys(key for s in sentences for key in s.covariates)),
        }

    def save(self, path: Path) -> None:
        write_record(path, "design", asdict(self))

    @classmethod
    def load(cls, path: Path) -> "DesignCheck":
        return cls(**read_record(path, "design"))


def marked_text(sentence: Sentence) -> str:
    spans = {(at, at + 1): n for n, at in sentence.targets.items() if n not in sentence.regions}
    spans |= {span: name for name, span in sentence.regions.items() if span[0] < span[1]}
    words = list(sentence.words)
    for (start, stop), name in sorted(spans.items(), key=lambda each: each[0][1] - each[0][0]):
        words[start] = f"[{name}: {words[start]}"
        words[stop - 1] += "]"
    return " ".join([sentence.context, CONTEXT_END] * bool(sentence.context) + words)
