"""What each job asks of a cluster, and a first guess at how long it takes."""

import math
from collections.abc import Hashable, Iterable, Mapping
from contextlib import suppress

from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.project.job_kind import Cost, JobKind, Wildcards
from treeprobe._internal.project.project import Project
from treeprobe._internal.workflow.job_kinds import job_kinds
from treeprobe._internal.workflow.resources import corpus_words, gpus_per_job

UNKNOWN_WORDS = 250_000  # for a request, a corpus that is not made yet is taken to be EWT's size
USUAL_WORDS = 5_000  # for a guess: a condition's sentences are made in the first seconds
SMALL = Cost(megabytes=2500, core_seconds=3)  # less work than importing torch
START_SECONDS = 2
GPU_SPEED = 100  # in cores


def needs(project: Project, rule: str, wildcards: Wildcards) -> tuple[float, float]:
    """A first attempt's megabytes and minutes, with room to spare on a slow CPU."""
    cost = _cost(project, rule, wildcards)
    return cost.megabytes, cost.minutes


def is_small(project: Project, rule: str, wildcards: Wildcards) -> bool:
    cost = _cost(project, rule, wildcards)
    return cost.core_seconds <= SMALL.core_seconds and cost.megabytes <= SMALL.megabytes


def _cost(project: Project, rule: str, wildcards: Wildcards) -> Cost:
    def words(*corpora: str) -> int:
        return sum(corpus_words(project, corpus) or UNKNOWN_WORDS for corpus in corpora)

    return job_kinds(project.measures).get(rule, JobKind(rule)).cost(project, wildcards, words)


def scaled(amount: float, attempt: int) -> int:
    """Each retry doubles the request."""
    return math.ceil(math.ldexp(amount, attempt - 1))


class Durations:
    def __init__(self, project: Project) -> None:
        self._project, self._kinds = project, job_kinds(project.measures)
        self._sizes: dict[str, int] = {}

    def guess(self, jobs: Iterable[tuple[str, Mapping[str, str], int]]) -> list[float]:
        """Seconds, for each rule, wildcards and threads. Those that have started come first."""
        done: set[Hashable] = set()
        return [START_SECONDS + self._work(*job, done) for job in jobs]

    def _work(self, rule: str, wildcards: Wildcards, threads: int, done: set[Hashable]) -> float:
        """A rule of the user's is taken to be short."""
        with suppress(TreeprobeError, KeyError):
            cost = (kind := self._kinds[rule]).cost(self._project, wildcards, self._words)
            if not cost.shared_work or cost.shared_work not in done:
                done.add(cost.shared_work)
                is_on_gpu = kind.uses_gpu and gpus_per_job(self._project)
                return cost.core_seconds / (GPU_SPEED if is_on_gpu else threads)
        return 0

    def _words(self, *corpora: str) -> int:
        for corpus in corpora:
            if corpus not in self._sizes and (words := corpus_words(self._project, corpus)):
                self._sizes[corpus] = words
        return sum(self._sizes.get(corpus, USUAL_WORDS) for corpus in corpora)
