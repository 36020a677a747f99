"""A model and its probes, _model once."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast, get_args

import numpy as np
import pandas as pd
import pyarrow as pa

from treeprobe._internal.api.own_columns import as_table, find_targets, own_columns, with_own
from treeprobe._internal.api.parses import Parse, Parses
from treeprobe._internal.api.probe_choice import Choice, NoProbeError, choose, fetched, load_model
from treeprobe._internal.api.stimuli import (
    Pairs,
    Texts,
    read_pairs,
    read_relations,
    read_texts,
    texts_of,
)
from treeprobe._internal.api.surprisals import SURPRISAL_ORIGIN, surprisal_warnings
from treeprobe._internal.api.tables import PROVENANCE
from treeprobe._internal.design.columns import SENTENCE, SENTENCE_ID, TREE_COLUMNS
from treeprobe._internal.design.objectives import Task
from treeprobe._internal.errors import TreeprobeError, raise_if_any, suggest
from treeprobe._internal.inputs.typed_text import text_warnings
from treeprobe._internal.language.labels import LabelScores
from treeprobe._internal.language.sentences import Sentence
from treeprobe._internal.language.targets import describe_unknown, missing_targets
from treeprobe._internal.measures.distance.pairs import measure_pairs
from treeprobe._internal.measures.distance.relations import with_relations
from treeprobe._internal.measures.distance.settings import Labels
from treeprobe._internal.measures.distance.table import (
    describe_seen,
    joined_origins,
    unknown_targets_in,
)
from treeprobe._internal.measures.surprisal.tables import word_table
from treeprobe._internal.models.vectors import HeldVectors, word_offsets
from treeprobe._internal.probes.predictions import predict_corpus
from treeprobe._internal.probes.probe import Probe
from treeprobe._internal.running.progress import redrawn_progress
from treeprobe._internal.running.warnings import listed, warn
from treeprobe._internal.storage.encoding import Device, Precision

if TYPE_CHECKING:
    from treeprobe._internal.models.surprisal import SurprisalReader

WORD_COLUMNS = "position", "word", "region", "pieces", "surprisal"
WORDS_AT_A_TIME = 50_000  # their vectors are 200 MB in BERT-large


class Prober:
    """Measures and parses sentences with one model, and gives their surprisal.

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
        self._device, self._precision = device, precision
        self._chosen: Choice | NoProbeError
        try:
            self._chosen = choose(str(model) if model else None, files, layer, config or {})
        except NoProbeError as error:  # it is raised when a probe is needed
            self._chosen = error
        else:
            self._model = load_model(self._chosen, device, precision)

    @property
    def _choice(self) -> Choice:
        if isinstance(self._chosen, NoProbeError):
            raise TreeprobeError(*self._chosen.problems)
        return self._chosen

    def __repr__(self) -> str:
        probe = self._chosen.probe_name if isinstance(self._chosen, Choice) else "no probe"
        return f"<Prober of {self._chosen.model.name} with {probe}>"

    def measure(
        self,
        stimuli: Texts,
        pairs: Pairs | None = None,
        *,
        placebo: Sequence[str] | None = None,
        relations: str | Mapping[str, str] | None = None,
        targets: Mapping[str, Mapping[str, Any]] | None = None,
        spaces: bool = True,
        final_punctuation: bool = True,
        remove_notation: bool = False,
    ) -> pd.DataFrame:
        """One row per sentence and pair, with the columns of distances.parquet and the caller's.

        `relations` has the expected one of every pair, or of some by their names. `targets` is as
        in study.yaml.
        """
        own = own_columns(stimuli := as_table(stimuli))
        sentences = read_texts(
            texts_of(stimuli), spaces, final_punctuation, remove_notation=remove_notation
        )
        if not sentences:
            raise TreeprobeError("There are no sentences to measure.")
        find_targets(sentences, targets or {}, own)
        named = read_pairs(pairs, sentences)
        [stand_ins] = [p.words for p in read_pairs([placebo], ()).values()] if placebo else [()]
        marks = [name for pair in named.values() for name in pair.words]
        raise_if_any(missing_targets(sentences, [*marks, *stand_ins]))
        _warn_of_text(sentences, needs_words=True)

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
        measured = pa.concat_tables(part.table for part in parts).drop_columns(list(TREE_COLUMNS))
        table = with_own(measured, own, np.arange(len(measured)) // len(named))
        table.attrs[PROVENANCE] = {
            "probes": {choice.probe_name: origin.plain()},
            "pairs": {name: list(pair) for name, pair in named.items()},
            "placebo": list(stand_ins) or None,
            "final_punctuation": final_punctuation,
            **({"relations": expected} if expected else {}),
        }
        return table

    def parse(
        self, sentences: Texts, *, spaces: bool = True, remove_notation: bool = False
    ) -> list[Parse]:
        """One parse per row. Marks are optional, and are not words."""
        return self._parse(read_texts(texts_of(sentences), spaces, remove_notation=remove_notation))

    def surprisal(
        self,
        sentences: Texts,
        boundaries: bool = True,
        start_token: bool = True,
        *,
        spaces: bool = True,
        remove_notation: bool = False,
    ) -> pd.DataFrame:
        """One row per word, with its `surprisal` in bits, and the caller's columns.

        For a decoder, `boundaries` charges each word for the space after it and not for the one
        before it. Without a `start_token`, the first word has no surprisal. A piece that spans two
        words goes to the later one. `remove_notation` drops judgement marks, gaps and separators.
        """
        self._chosen.model.require_head("The model")
        own = own_columns(sentences := as_table(sentences), WORD_COLUMNS)
        corpus = read_texts(texts_of(sentences), spaces, remove_notation=remove_notation)
        _warn_of_text(corpus, needs_words=False)
        reader = self._reader
        start_token = start_token and self._chosen.model.config.start_token is not False
        with redrawn_progress("Surprisal", sum(len(s.words) for s in corpus), "words") as bar:
            found = reader.read(corpus, bool(boundaries), bool(start_token), advance=bar.update)
        origin = reader.origin(bool(boundaries), bool(start_token)).describing(corpus, found)
        for message in surprisal_warnings(corpus, found, origin):
            warn(message)
        words = word_table(corpus, found).select([SENTENCE_ID, *WORD_COLUMNS])
        rows = words[SENTENCE_ID].to_numpy() - 1
        texts = pa.array([each.text for each in corpus], pa.string()).take(rows)
        table = with_own(words.add_column(1, SENTENCE, texts), own, rows)
        table.attrs[SURPRISAL_ORIGIN] = origin.plain()
        return table

    @cached_property
    def _reader(self) -> "SurprisalReader":
        """The whole model, of which the probes need only a part."""
        from treeprobe._internal.models.surprisal import claimed_reader

        model = self._chosen.model
        remote_code = model.config.trust_remote_code
        with claimed_reader(*fetched(model), self._device, remote_code, self._precision) as reader:
            return reader

    def _parse(self, sentences: Sequence[Sentence]) -> Parses:
        probes = self._choice.probes
        _warn_of_text(sentences, needs_words=True)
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


def _warn_of_text(sentences: Sequence[Sentence], needs_words: bool) -> None:
    for message in text_warnings(sentences, needs_words):
        warn(message)


def parse(
    sentences: str | Iterable[str],
    model: str | None = None,
    *,
    distance_probe: str | Path | None = None,
    depth_probe: str | Path | None = None,
    label_probe: str | Path | None = None,
    device: str = "auto",
    config: Mapping[str, Any] | None = None,
    source: str = "The input",
) -> list[Parse]:
    """Parse each sentence, or each line of a text. Blank lines are skipped, and brackets are text.

    The probes are the shipped ones for `model`, unless their files are given. `config` is
    needed only to define a model that the catalog lacks; `source` names the text in errors.
    """
    if isinstance(sentences, pd.Series | pd.DataFrame):  # whose rows must not shift
        texts = texts_of(sentences)
    else:
        lines = sentences.splitlines() if isinstance(sentences, str) else sentences
        numbered = enumerate(lines, start=1)
        texts = [(f"{source}, line {n}", line) for n, line in numbered if str(line).strip()]
    if not (corpus := read_texts(texts, marks=False)):
        return Parses()
    prober = Prober(
        model,
        distance_probe,
        depth_probe=depth_probe,
        label_probe=label_probe,
        device=cast(Device, device),
        config=config,
    )
    return prober._parse(corpus)
