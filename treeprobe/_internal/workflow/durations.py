"""A first guess at how long each job takes. Unlike a cluster's request, it has no margin."""

from collections.abc import Iterable, Mapping
from contextlib import suppress

from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.models.cost import cpu_core_seconds
from treeprobe._internal.project.project import Project
from treeprobe._internal.workflow.resources import corpus_words, gpus_per_job

START_SECONDS = 2
UNKNOWN_WORDS = 5_000  # until a condition's sentences are made, which is in the first seconds
_GPU_SPEED = 100  # in cores
_EPOCHS, _TRAINING_FLOPS = 20, 80e9
# Of the stimuli, for each probe.
_SECONDS_PER_WORD = {"score_pairs": 1e-4, "score_model": 1e-5, "fit_models": 4e-5}


class Durations:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._sizes: dict[str, int] = {}
        self._passes: set[tuple[str, str, int]] = set()

    def guess(self, jobs: Iterable[tuple[str, Mapping[str, str], int]]) -> list[float]:
        """Seconds, for each rule, wildcards and threads. Those that have started come first."""
        self._passes.clear()
        return [self._guess(*job) for job in jobs]

    def _guess(self, rule: str, wildcards: Mapping[str, str], threads: int) -> float:
        """A rule of the user's is taken to be short."""
        with suppress(TreeprobeError, KeyError):
            return START_SECONDS + self._work(rule, wildcards, threads)
        return START_SECONDS

    def _words(self, *corpora: str) -> int:
        for corpus in corpora:
            if corpus not in self._sizes and (words := corpus_words(self._project, corpus)):
                self._sizes[corpus] = words
        return sum(self._sizes.get(corpus, UNKNOWN_WORDS) for corpus in corpora)

    def _work(self, rule: str, own: Mapping[str, str], threads: int) -> float:
        project = self._project
        is_on_gpu = bool(gpus_per_job(project))
        cores = _GPU_SPEED if is_on_gpu else threads
        if rule == "embed":
            model, corpus, layer = own["model"], own["corpus"], int(own["layer"])
            size = project.config.layers_per_job or int(is_on_gpu) or None
            layers = project.layers_in_pass(model, corpus, layer, size)
            if (model, corpus, layers[-1]) in self._passes:  # its first job did the work of all
                return 0
            self._passes.add((model, corpus, layers[-1]))
            width = project.model(model).shape[1]
            return cpu_core_seconds(self._words(corpus), layers[-1], width) / cores
        if rule == "train_probe":
            words = self._words(*project.treebank(own["treebank"]).training_corpora)
            size = project.model(own["model"]).shape[1] * (int(own["rank"]) + 128)
            epochs = min(_EPOCHS, project.config.training.epochs)
            return 4 * words * size * epochs / _TRAINING_FLOPS / cores
        study = project.study(own["study"])
        folders = [own["condition"]] if "condition" in own else study.folders
        words = self._words(*map(study.corpus, folders))
        if rule == "measure_surprisal":
            return cpu_core_seconds(words, *project.model(own["model"]).shape) / cores
        if rule == "report_study":
            return 5 + words * 4e-5
        probes = [p for p in study.probes.values() if own.get("model") in (None, p.model)]
        return _SECONDS_PER_WORD.get(rule, 0) * words * (1 if "probe" in own else len(probes))
