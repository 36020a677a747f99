"""What the planner, a cluster and the progress bar need to know of a rule's jobs."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from treeprobe._internal.project.project import Project

Wildcards = Mapping[str, str]

# Those of a cluster's profile, and what each one's batch takes for each dimension of a model.
THREADS, BATCH_BYTES_BY_WIDTH = 4, 100_000
SPARE_MEMORY = 1.15


class Cost(NamedTuple):
    """`megabytes` and `minutes` are a first attempt's request, with room to spare on a slow CPU."""

    megabytes: float = 2000
    minutes: float = 10
    core_seconds: float = 0  # a guess with no margin, for the progress bar
    shared_work: Hashable = None  # the same in jobs of which only the first spends those seconds


Words = Callable[..., int]  # of some corpora together


@dataclass(frozen=True)
class JobKind:
    doing: str  # for the progress bar, with the job's wildcards in braces
    cost: Callable[["Project", Wildcards, Words], Cost] = lambda *_: Cost()
    uses_gpu: bool = False
    # A costly job reruns when its version is raised, and any other when its code changes.
    version: str = ""
    script: Path | None = None  # by default, the one in scripts/ that has the rule's name
    measure_parts: tuple[str, ...] = ()  # the files that it loads from each measure's folder
    twin: str = ""  # a rule that also writes files of this one's names


def stimulus_words(project: "Project", wildcards: Wildcards, words: Words) -> int:
    """Those of the job's condition, or else of its whole study."""
    study = project.study(wildcards["study"])
    folders = [wildcards["condition"]] if "condition" in wildcards else study.folders
    return words(*map(study.corpus, folders))


def table_cost(rows: float, core_seconds: float = 0) -> Cost:
    """Of a job that holds a table of about this size."""
    return Cost(1000 + rows / 2000, 10 + rows / 500_000, core_seconds)
