"""A model and its probes, loaded once."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import numpy as np
import pandas as pd
import pyarrow as pa

from treeprobe._api.choice import Choice, choose
from treeprobe._api.parses import Parse, Parses
from treeprobe._api.stimuli import (
    Pairs,
    Texts,
    column_called,
    read_pairs,
    read_relations,
    read_texts,
    texts_of,
)
from treeprobe._api.tables import PROVENANCE
from treeprobe.core._design import columns
from treeprobe.core._design.columns import CONDITION, SENTENCE, SENTENCE_ID, TREE_COLUMNS
from treeprobe.core._language.labels import LabelScores
from treeprobe.core._language.sentences import Sentence
from treeprobe.core._language.targets import describe_unknown, missing_targets
from treeprobe.core._running.progress import redrawn_progress
from treeprobe.core._running.warnings import listed, warn
from treeprobe.core._stored.distances import (
    Distances,
    describe_seen,
    joined_origins,
    unknown_targets_in,
)
from treeprobe.core._stored.encoding import Device, Precision
from treeprobe.core._stored.probes import Probe, Task
from treeprobe.core._stored.vectors import HeldVectors, word_offsets
from treeprobe.core.errors import TreeprobeError, raise_if_any, suggest
from treeprobe.scoring._pairs import Labels, measure_pairs
from treeprobe.scoring._relations import with_relations
from treeprobe.scoring.batches import predict_corpus

if TYPE_CHECKING:
    from treeprobe.neural._loaded import LoadedModel

WORDS_AT_A_TIME = 50_000  # their vectors are 200 MB in BERT-large


class Prober:
    """Measures and parses sentences with one model.

    `model` is a catalog name, a hub id or a folder. Without `probe`, a distance probe's file or
    a shipped one's name, it takes the model's usual ones. `config` has the keys of config.yaml.
    """

    def __init__(
        self,
        model: str | Path | None = None,
        probe: str | Path | None = None,
        *,
        depth_probe: str | Path | None = None,
        label_probe: str | Path | None = None,
        layer: int | None = None,
        device: Device = "auto",
        precision: Precision = "float32",
        config: Mapping[str, Any] | None = None,
    ) -> None:
        for name, value, kind in (("device", device, Device), ("precision", precision, Precision)):
            if value not in get_args(kind):
                raise TreeprobeError(
                    f"There is no {name} '{value}'. {suggest(str(value), get_args(kind))}"
                )
        given: dict[Task, str | Path | None] = {"distance": probe, "depth": depth_probe}
        given["labels"] = label_probe
        files = {task: Path(path).expanduser() for task, path in given.items() if path}
        self._choice = choose(str(model) if model else None, files, layer, config or {})
        self._model = _load(self._choice, device, precision)

    def __repr__(self) -> str:
        return f"<Prober of {self._choice.model_name} with {self._choice.probe_name}>"

    def measure(
        self,
        stimuli: Texts,
        pairs: Pairs | None = None,
        *,
        placebo: Sequence[str] | None = None,
        relations: str | Mapping[str, str] | None = None,
        spaces: bool = True,
        final_punctuation: bool = True,
    ) -> pd.DataFrame:
        """One row per sentence and pair, with the columns of distances.parquet and the caller's.

        `relations` has the expected one of every pair, or of some by their names.
        """
        stimuli = pd.DataFrame(stimuli) if isinstance(stimuli, Mapping) else stimuli
        if isinstance(stimuli, pd.DataFrame) and CONDITION in stimuli.index.names:
            stimuli = stimuli.reset_index(CONDITION, drop=CONDITION in stimuli)
        own = _own_columns(stimuli)
        sentences = read_texts(texts_of(stimuli), spaces, final_punctuation)
        if not sentences:
            raise TreeprobeError("There are no sentences to measure.")
        named = read_pairs(pairs, sentences)
        [stand_ins] = [p.words for p in read_pairs([placebo], ()).values()] if placebo else [()]
        targets = [name for pair in named.values() for name in pair.words]
        raise_if_any(missing_targets(sentences, [*targets, *stand_ins]))

        choice, probe = self._choice, self._choice.distance
        labels = Labels(None, choice.probe_name, choice.model_name)
        expected = read_relations(relations, named, choice.labels)
        labeller, parts = choice.labels if expected else None, []
        for block, held in self._embedded(sentences, [probe, labeller or probe], "Measuring"):
            part = measure_pairs(block, held[0], probe, named, labels, stand_ins, choice.sha256)
            parts.append(
                with_relations(part, block, held[1], labeller, expected) if labeller else part
            )
        [origin] = joined_origins(parts).values()
        for message in origin.dev_score.warnings(choice.probe_name) if origin.dev_score else ():
            warn(message)
        if origin.seen_stimuli:
            warn(describe_seen(origin))
        if unknown := unknown_targets_in(parts):
            warn(describe_unknown(unknown, choice.model_name))
        table = _with_own(parts, own, len(named))
        table.attrs[PROVENANCE] = {
            "probes": {choice.probe_name: origin.plain()},
            "pairs": {name: list(pair) for name, pair in named.items()},
            "placebo": list(stand_ins) or None,
            "final_punctuation": final_punctuation,
            **({"relations": expected} if expected else {}),
        }
        return table

    def parse(self, sentences: Texts, *, spaces: bool = True) -> list[Parse]:
        """One parse per row. Marks are optional, and are not words."""
        return self._parse(read_texts(texts_of(sentences), spaces))

    def _parse(self, sentences: Sequence[Sentence]) -> Parses:
        probes = self._choice.probes
        parses, unknown = Parses(), set[str]()
        for block, vectors in self._embedded(sentences, [*probes.values()], "Parsing"):
            predicted = map(predict_corpus, probes.values(), [block] * len(probes), vectors)
            for sentence, *values in zip(block, *predicted, strict=True):
                own, labels = dict(zip(probes, values, strict=True)), None
                if "labels" in own:
                    labels = LabelScores(probes["labels"].provenance["relations"], own["labels"])
                number = len(parses) + 1
                parses.append(Parse(sentence, own["distance"], own.get("depth"), labels, number))
            unknown.update(vectors[0].unknown_words)
        if unknown:
            name = self._choice.model.base
            warn(f"{name} reads an unknown token such as [UNK] in: {listed(sorted(unknown))}.")
        return parses

    def _embedded(
        self, sentences: Sequence[Sentence], probes: Sequence[Probe], label: str
    ) -> Iterator[tuple[Sequence[Sentence], list[HeldVectors]]]:
        """Block by block, the sentences and each probe's vectors of them."""
        if not sentences:
            return
        pieces, offsets = self._model.split(sentences), word_offsets(sentences)
        starts = np.unique(offsets[:-1] // WORDS_AT_A_TIME, return_index=True)[1].tolist()
        layers = [probe.encoding.layer for probe in probes]
        with redrawn_progress(label, int(offsets[-1]), "words") as bar:
            for block in map(slice, starts, [*starts[1:], None]):
                vectors = self._model.embed(
                    sentences[block], pieces[block], set(layers), bar.update
                )
                with self._model.one_numpy_thread():
                    yield sentences[block], [vectors[layer] for layer in layers]


def _load(choice: Choice, device: Device, precision: Precision) -> "LoadedModel":
    from treeprobe.neural._loaded import LoadedModel  # torch takes seconds, so errors come first
    from treeprobe.neural.fetch import download_model

    model, own = choice.model, choice.model.config
    folder = model.folder or download_model(own.source, own.revision, own.trust_remote_code)
    encoding = model.encoding if model.folder else replace(model.encoding, revision=folder.name)
    layers = {probe.encoding.layer for probe in choice.probes.values()}
    return LoadedModel(folder, encoding, layers, device, precision, own.trust_remote_code)


def _own_columns(stimuli: Texts) -> pd.DataFrame | None:
    """The caller's index and columns, but for the sentences."""
    if isinstance(stimuli, pd.Series):
        return pd.DataFrame(index=stimuli.index)
    if not isinstance(stimuli, pd.DataFrame):
        return None
    headings = {column_called(name, stimuli): name for name in (SENTENCE, CONDITION)}
    own = stimuli.rename(columns=headings).drop(columns=SENTENCE, errors="ignore")
    names = {columns.column_name(str(heading)) for heading in own} - {CONDITION, *TREE_COLUMNS}
    raise_if_any(columns.reserved_names(sorted(names)))
    return own


def _with_own(parts: Sequence[Distances], own: pd.DataFrame | None, pairs: int) -> pd.DataFrame:
    measured = pa.concat_tables(part.table for part in parts).drop_columns(list(TREE_COLUMNS))
    rows = np.arange(len(measured)) // pairs
    numbers = rows
    if own is not None and CONDITION in own:  # as in a study, each condition counts its own
        numbers = own.groupby(own[CONDITION].to_numpy(), dropna=False).cumcount().to_numpy()[rows]
    at = measured.column_names.index(SENTENCE_ID)
    table = measured.set_column(at, SENTENCE_ID, pa.array(numbers + 1)).to_pandas(use_threads=False)
    if own is None:
        return table
    own = own.iloc[rows]
    table.index = own.index
    if CONDITION in own:
        table[CONDITION] = own.pop(CONDITION).array
    return pd.concat([table, own], axis=1)
