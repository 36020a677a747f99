"""Trains a probe in this process, by the functions of the workflow's jobs, in the user's cache."""

import os
from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path

import pooch

from treeprobe._internal.api.probe_choice import fetched
from treeprobe._internal.api.training_request import TrainingRequest
from treeprobe._internal.design.language_fit import language_warnings
from treeprobe._internal.design.objectives import Objective, Task, TrainSettings, has_rank
from treeprobe._internal.findings.scores import LayerSearch
from treeprobe._internal.inputs.download import download
from treeprobe._internal.inputs.treebank_selection import read_split
from treeprobe._internal.language.sentences import Sentence
from treeprobe._internal.models.descriptions import corrections
from treeprobe._internal.models.vector_store import Corpora, VectorStore
from treeprobe._internal.probes.evaluation import score_splits
from treeprobe._internal.probes.layer_search import search_layers, search_sample
from treeprobe._internal.probes.probe import Probe
from treeprobe._internal.probes.training_data import Corpus
from treeprobe._internal.probes.treebank_training import TreebankTraining
from treeprobe._internal.project import paths
from treeprobe._internal.project.probes import ProbeSpec
from treeprobe._internal.project.treebanks import Treebank
from treeprobe._internal.running.cores import usable_cores
from treeprobe._internal.running.locks import locked
from treeprobe._internal.running.progress import redrawing
from treeprobe._internal.running.warnings import warn
from treeprobe._internal.storage import versions
from treeprobe._internal.storage.hashes import digest_of

HOW_TO_MOVE = " To use another disk, set the variable TREEPROBE_CACHE to a folder there."


def cache_folder() -> Path:
    return Path(os.environ.get("TREEPROBE_CACHE") or pooch.os_cache("treeprobe")).expanduser()


class CachedTraining:
    """Each step leaves its result in the cache, where a later call finds it."""

    def __init__(self, request: TrainingRequest) -> None:
        self._request, self._bank, self._config = request, request.treebank, request.config
        self._scored = self._bank.scored_sets
        self._embedded = list(
            dict.fromkeys([*self._bank.training_corpora, *(own.corpus for own in self._scored)])
        )
        self._needed = list(dict.fromkeys([*self._embedded, *self._bank.added_held_out]))
        self._readings = {
            name: bank.reading(split)
            for name in self._needed
            for bank, split in [self._source(name)]
        }
        self._sentences: dict[str, list[Sentence]] = {}
        self._left_out: list[str] = []

    def probe_files(self) -> dict[Task, Path]:
        """The distance probe has its scores beside it."""
        request, store = self._request, self._store
        folder = store.folder.with_name("probes") / digest_of(self._made_from())
        store.folder.mkdir(parents=True, exist_ok=True)
        with locked(store.folder.with_name("lock")), redrawing():
            if not (done := next(folder.glob("*.json"), None)):
                done = self._train(folder)
        layer = Probe.load(done.with_suffix(".safetensors")).encoding.layer
        return {goal.task: self._file(folder, goal, layer) for goal in request.objectives}

    def _train(self, folder: Path) -> Path:
        request, store = self._request, self._store
        corpora = list(map(self._read, self._embedded))
        language = next(iter(self._bank.languages[-1:]), None)
        for message in language_warnings([request.model.learnt], language, corpora[0]):
            warn(message)
        search = self._search(corpora) if request.layers[1:] else None
        layer = search.best if search else request.layers[0]
        store.fill(corpora, [layer], f"Reading {self._bank.name} at layer {layer}")

        def with_vectors(name: str) -> Corpus:
            return self._read(name), store.vectors(self._read(name), layer)

        trained_on = list(map(with_vectors, self._bank.training_corpora))
        test = list(chain(*map(self._read, self._bank.test_corpus)))
        held_out = list(chain(*map(self._read, self._bank.added_held_out)))
        left_out = self._left_out + [why for _, own in trained_on for why in own.left_out.values()]
        files = [self._file(folder, goal, layer) for goal in request.objectives]
        for goal, file in zip(request.objectives, files, strict=True):
            if not file.is_file():
                training = TreebankTraining(self._settings(goal), trained_on, test, held_out)
                for message in training.warnings if goal.task == "distance" else ():
                    warn(message)
                probe = training.train(self._config.device, f"Training the {goal.task} probe")
                training.described(probe, list(dict.fromkeys(left_out)), search).save(file)
        names, splits, languages = zip(*self._scored, strict=True)
        scored = list(map(with_vectors, names))
        scores = score_splits(list(map(Probe.load, files)), scored, splits, languages)
        scores.save(done := files[0].with_suffix(".json"))
        return done

    def _search(self, corpora: Corpora) -> LayerSearch:
        sample = search_sample(
            list(map(self._read, self._bank.training_corpora)), self._settings(Objective()).dev_sets
        )
        layers = self._request.layers
        self._store.require_space(corpora, layers[:1])  # before the search has taken its time
        return search_layers(self._store, *sample, layers)

    @cached_property
    def _store(self) -> VectorStore:
        model, config = self._request.model, self._config
        folder, encoding = fetched(model)
        key = digest_of(
            [encoding.plain(), config.storage, config.precision, versions.EMBEDDING_VERSION,
             corrections(model.description)]
        )  # fmt: skip
        return VectorStore(
            cache_folder() / f"{paths.slug(model.base)}-{key}" / "vectors", folder, encoding,
            model.shape[1], config.storage, config.precision, config.device, usable_cores(),
            model.config.trust_remote_code, HOW_TO_MOVE,
        )  # fmt: skip

    def _made_from(self) -> object:
        request = self._request
        settings = [self._settings(goal).model_dump(mode="json") for goal in request.objectives]
        readings = [each.model_dump(mode="json") for each in self._readings.values()]
        code = versions.TREEBANK_VERSION, versions.TRAINING_VERSION, versions.SEARCH_VERSION
        return [request.layers, settings, readings, code]

    def _settings(self, goal: Objective) -> TrainSettings:
        return TrainSettings(
            task=str(goal),
            rank=self._request.rank if has_rank(goal.task) else 0,
            seed=self._request.seed,
            recipe=self._config.training,
            treebank=self._bank.provenance,
            dev_languages=self._bank.dev_languages,
        )

    def _file(self, folder: Path, goal: Objective, layer: int) -> Path:
        request = self._request
        point = ProbeSpec(request.model.name, self._bank.name, layer, request.rank, request.seed)
        return folder / Path(point.for_task(str(goal)).path()).name

    def _source(self, corpus: str) -> tuple[Treebank, str]:
        _, name, split = corpus.split("/")
        own = (part for part in self._bank.parts if part.name == name)
        return next(own, None) or Treebank.named(name, self._config), split

    def _read(self, corpus: str) -> list[Sentence]:
        if corpus not in self._sentences:
            bank, split = self._source(corpus)
            self._sentences[corpus], left_out = read_split(
                treebank_files(bank, split), self._readings[corpus]
            )
            self._left_out += left_out
        return self._sentences[corpus]


def treebank_files(bank: Treebank, split: str) -> Sequence[Path]:
    """The user's own, or downloads in the cache."""
    files = []
    for file, path in zip(bank.files(split), bank.file_paths(split), strict=True):
        if not isinstance(path, Path):
            path = cache_folder() / "treebanks" / Path(path).name
            download(file.url, file.sha256, path)
        files.append(path)
    return files
