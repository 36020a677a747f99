"""A model and its probes, loaded once."""

import sys
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast, get_args

import numpy as np
import pandas as pd
import pyarrow as pa

from treeprobe._internal.api.own_columns import (
    as_table,
    find_targets,
    keep_regions_apart,
    own_columns,
    with_own,
)
from treeprobe._internal.api.parses import Parse, Parses
from treeprobe._internal.api.patching import PATCH_ORIGIN, PLACE, read_keys, read_stimuli
from treeprobe._internal.api.probe_choice import (
    Choice,
    NoProbeError,
    choose,
    fetched,
    load_layers,
    load_model,
)
from treeprobe._internal.api.probe_scores import (
    describe_training,
    figures_of,
    layers_table,
    save_probes,
    scores_table,
)
from treeprobe._internal.api.stimuli import (
    Pairs,
    Texts,
    add_contexts,
    read_pairs,
    read_relations,
    read_texts,
    texts_of,
)
from treeprobe._internal.api.surprisals import CONTEXT_COLUMN, SURPRISAL_ORIGIN, surprisal_warnings
from treeprobe._internal.api.tables import PROVENANCE
from treeprobe._internal.api.training import CachedTraining
from treeprobe._internal.api.training_request import GivenTreebank, read_request
from treeprobe._internal.api.word_vectors import VECTOR_COLUMNS, vector_table
from treeprobe._internal.design.columns import SENTENCE, SENTENCE_ID, TREE_COLUMNS, column_name
from treeprobe._internal.design.language_fit import language_warnings
from treeprobe._internal.design.objectives import Loss, Task
from treeprobe._internal.errors import TreeprobeError, raise_if_any, suggest
from treeprobe._internal.findings.scores import DevScore
from treeprobe._internal.inputs.typed_text import text_warnings
from treeprobe._internal.language.labels import LabelScores
from treeprobe._internal.language.languages import is_written_with_spaces, stated_language
from treeprobe._internal.language.sentences import Sentence
from treeprobe._internal.language.targets import describe_unknown, missing_targets
from treeprobe._internal.measures.distance.pairs import measure_pairs
from treeprobe._internal.measures.distance.scoring import with_relations
from treeprobe._internal.measures.distance.settings import Labels
from treeprobe._internal.measures.distance.table import (
    describe_seen,
    joined_origins,
    unknown_targets_in,
)
from treeprobe._internal.measures.patching.design import design_of
from treeprobe._internal.measures.patching.effects import PatchedModel, fill_in, no_values, wanted
from treeprobe._internal.measures.patching.items import outcome_warnings
from treeprobe._internal.measures.patching.request import Shape, request_of
from treeprobe._internal.measures.patching.results import PatchOrigin
from treeprobe._internal.measures.patching.table import effects_table
from treeprobe._internal.measures.surprisal.tables import word_table
from treeprobe._internal.models.vectors import HeldVectors
from treeprobe._internal.probes.predictions import predict_corpus
from treeprobe._internal.probes.probe import Probe
from treeprobe._internal.running.progress import redrawn_progress
from treeprobe._internal.running.warnings import listed, warn
from treeprobe._internal.storage.encoding import Device, Precision

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from treeprobe._internal.models.loaded import LoadedModel
    from treeprobe._internal.models.surprisal import SurprisalReader

WORD_COLUMNS = "position", "word", "region", "pieces", "surprisal"


class Prober:
    """A language model with its probes, loaded once. It measures, parses and patches words.

    Args:
        model: A name such as "gpt2", a Hugging Face id, or a folder. The default is the
            probe's own model, or "bert-large-cased" if no probe is given.
        probe: The file of a distance probe, or the name of one that comes with treeprobe.
            The default is the model's usual probe. `surprisal` and most patching need none.
        depth_probe: The file of a depth probe, with which `parse` finds a tree's root.
        label_probe: The file of a label probe, which names each word's relation to its head.
        layer: Chooses among the probes that come with treeprobe. Layer 0 is the embeddings.
        language: That of your sentences, as an ISO 639 code such as "de". It chooses the probe,
            and the default model is then multilingual BERT for any language but English.
        loss: Chooses between "l1", the paper's loss and the default, and "head", whose probes
            find more edges.
        device: One of "auto", "cpu", "cuda" and "mps". "auto" takes any NVIDIA GPU.
        precision: Of the model's arithmetic: "float32", "int8", "bf16" or "tf32". The last
            three are faster, and change the results a little.
        config: A dict with the keys of config.yaml, as for a model that needs its own settings.

    Example:
        >>> prober = treeprobe.Prober("pythia-70m")
        >>> prober.parse(["The chef left."])[0].words
        ['The', 'chef', 'left', '.']
    """

    def __init__(
        self,
        model: str | Path | None = None,
        probe: str | Path | None = None,
        *,
        depth_probe: str | Path | None = None,
        label_probe: str | Path | None = None,
        layer: int | None = None,
        language: str | None = None,
        loss: Loss | None = None,
        device: Device = "auto",
        precision: Precision = "float32",
        config: Mapping[str, Any] | None = None,
    ) -> None:
        self._settle(language, loss, device, precision)
        given: dict[Task, str | Path | None] = {"distance": probe, "depth": depth_probe}
        given["labels"] = label_probe
        files = {task: Path(path).expanduser() for task, path in given.items() if path}
        name = str(model) if model else None
        self._chosen: Choice | NoProbeError
        try:
            self._chosen = choose(name, files, layer, config or {}, self._language, loss)
        except NoProbeError as error:  # it is raised when a probe is needed
            self._chosen = error
        else:
            self._model = load_model(self._chosen, device, precision)

    def _settle(
        self, language: str | None, loss: Loss | None, device: Device, precision: Precision
    ) -> None:
        choices = ("device", device, Device), ("precision", precision, Precision)
        for name, value, kind in (*choices, ("loss", loss or "l1", Loss)):
            if value not in get_args(kind):
                raise TreeprobeError(
                    f"There is no {name} '{value}'. {suggest(str(value), get_args(kind))}"
                )
        self._language, self._device, self._precision = stated_language(language), device, precision
        self._by_layer: dict[int, LoadedModel] = {}  # for vectors at other layers than a probe's

    @classmethod
    def train(
        cls,
        model: str | Path,
        treebank: GivenTreebank = None,
        layers: int | Iterable[int] | str | None = "best",
        *,
        language: str | None = None,
        loss: Loss = "l1",
        tasks: str | Iterable[str] = "distance",
        rank: int | None = None,
        seed: int = 0,
        device: Device = "auto",
        precision: Precision = "float32",
        config: Mapping[str, Any] | None = None,
    ) -> "Prober":
        """Finds a model's best layer, trains a probe there, and gives a `Prober` with that probe.

        The work is kept in your cache folder. So the same call again takes seconds, and a call
        that was interrupted goes on.

        Args:
            model: A Hugging Face id such as "distilbert/distilgpt2", a name such as "gpt2", or a
                folder.
            treebank: A name such as "ewt", a folder or a file in CoNLL-U, or a dict with the keys
                of a treebank in config.yaml. The default is "ewt", or one that suits `language`.
            layers: The layers to choose from, by default all. With one, there is no search.
            language: That of the treebank and of your sentences, as an ISO 639 code such as "de".
            loss: The paper's is "l1". With "head", the probe finds more edges.
            tasks: A distance probe is always trained. Add "labels" or "depth" for trees that have
                a root, and "labels" for relations.
            rank: The number of the probe's dimensions, by default 128.
            seed: Fixes the probe's random start, and the order of the sentences.
            device: One of "auto", "cpu", "cuda" and "mps". "auto" takes any NVIDIA GPU.
            precision: Of the model's arithmetic, as for `Prober`.
            config: A dict with the keys of config.yaml, such as `training` and `storage`.

        Example:
            >>> prober = treeprobe.Prober.train("distilbert/distilgpt2", "ewt")  # doctest: +SKIP
            >>> prober.save("distilgpt2.safetensors")  # doctest: +SKIP
        """
        prober = cls.__new__(cls)
        prober._settle(language, loss, device, precision)
        given = {**(config or {}), "device": device, "precision": precision}
        request = read_request(
            str(model), treebank, prober._language, given, layers=layers, loss=loss, tasks=tasks,
            rank=rank, seed=seed,
        )  # fmt: skip
        files = CachedTraining(request).probe_files()
        if len(languages := request.treebank.languages) == 1:
            prober._language = prober._language or languages[0]
        prober._chosen = choice = choose(str(model), files, None, given, adds_shipped=False)
        print(*describe_training(choice), sep="\n", file=sys.stderr)
        for message in DevScore(**choice.distance.provenance["dev_score"]).warnings(
            choice.probe_name
        ):
            warn(message)
        prober._model = load_model(choice, device, precision)
        return prober

    @property
    def layer(self) -> int:
        """The layer that the distance probe reads."""
        return self._choice.distance.encoding.layer

    @property
    def scores(self) -> pd.DataFrame:
        """How well the probe finds its treebank's trees, with a row per language and split.

        `uuas` is the share of edges that it finds, and `chain_uuas` the share that is found by
        joining each word to the next.
        """
        return scores_table(self._choice)

    @property
    def layer_scores(self) -> pd.DataFrame:
        """Each layer's score in the search for the best one. It is empty if there was no search."""
        return layers_table(self._choice)

    def figures(self) -> dict[str, "Figure"]:
        """Matplotlib figures by name. After a search, `layers` draws `layer_scores`.

        Example:
            >>> treeprobe.Prober("pythia-70m").figures()
            {}
        """
        return figures_of(self._choice)

    def save(self, path: str | Path) -> Path:
        """Saves the distance probe with its provenance, and gives its file, which a study can name.

        Its scores, and any depth or label probe, go into files beside it.

        Args:
            path: The file, or a folder that exists.

        Example:
            >>> import tempfile
            >>> treeprobe.Prober("pythia-70m").save(tempfile.mkdtemp()).suffix
            '.safetensors'
        """
        return save_probes(self._choice, Path(path))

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
        context: str | None = None,
        spaces: bool | None = None,
        final_punctuation: bool = True,
        remove_notation: bool = False,
    ) -> pd.DataFrame:
        """The probe's distance between marked words, in a table with a row per sentence and pair.

        Args:
            stimuli: Sentences with marked words, as in "The [subject: chef] [verb: left]."
                Give a list, or a DataFrame with a `sentence` column. Its other columns are kept.
            pairs: The marks to measure between, as in [("subject", "verb")]. A third value is
                the number of edges that you expect. Sentences with just two marks need no `pairs`.
            placebo: Two other marks, whose distance your manipulation should not change.
            relations: The relation that you expect between the two words, such as "nsubj". For
                several pairs, a dict by their names, such as "subject-verb".
            targets: Where a word is, if no mark says so, as in {"verb": {"column": "critical"}}.
            context: A column of text that the model reads before each sentence. None of its
                words is measured.
            spaces: False for text that has no spaces, such as Chinese, in which you have put
                spaces between the words. The model then reads it without them. That is the
                default if the prober's `language` is such a language.
            final_punctuation: False removes each sentence's last punctuation mark.
            remove_notation: True drops a linguist's judgement marks, gaps and separators, such
                as * and __, before the model reads the text.

        Example:
            >>> prober = treeprobe.Prober("pythia-70m")
            >>> table = prober.measure(["The [subject: chef] near the door [verb: left]."])
            >>> table[["first_word", "second_word", "linear_distance"]].values.tolist()
            [['chef', 'left', 3]]
            >>> bool(table["squared_distance"][0] > 0)
            True
        """
        own = own_columns(stimuli := as_table(stimuli))
        sentences = self._read(stimuli, context, spaces, remove_notation, final_punctuation)
        if not sentences:
            raise TreeprobeError("There are no sentences to measure.")
        find_targets(sentences, targets or {}, own)
        named = read_pairs(pairs, sentences)
        [stand_ins] = [p.words for p in read_pairs([placebo], ()).values()] if placebo else [()]
        marks = [name for pair in named.values() for name in pair.words]
        raise_if_any(missing_targets(sentences, [*marks, *stand_ins]))
        self._warn_of_text(sentences, needs_words=True)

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
            "language": self._language,
            "probe_languages": choice.learnt.languages,
        }
        return table

    def parse(
        self,
        sentences: Texts,
        *,
        context: str | None = None,
        spaces: bool | None = None,
        remove_notation: bool = False,
    ) -> list[Parse]:
        """The tree that the probes find in each sentence, as a list of `Parse`s.

        Args:
            sentences: A list of sentences, or a DataFrame with a `sentence` column. They may
                have marks.
            context: A column of text that the model reads before each sentence. None of its
                words is measured.
            spaces: False for text that has no spaces, such as Chinese, in which you have put
                spaces between the words. The model then reads it without them. That is the
                default if the prober's `language` is such a language.
            remove_notation: True drops a linguist's judgement marks, gaps and separators, such
                as * and __, before the model reads the text.

        Example:
            >>> [tree] = treeprobe.Prober("pythia-70m").parse(["The old chef left."])
            >>> tree.words[tree.heads[0]]
            'chef'
        """
        return self._parse(self._read(as_table(sentences), context, spaces, remove_notation))

    def vectors(
        self,
        sentences: Texts,
        layer: int | None = None,
        *,
        context: str | None = None,
        spaces: bool | None = None,
        remove_notation: bool = False,
    ) -> pd.DataFrame:
        """Each word's vector, and its projection by the probe, in a table with a row per word.

        The columns `vector` and `projection` hold NumPy arrays, which `numpy.stack` makes into a
        matrix. The squared distance between two words' projections is the probe's distance.

        Args:
            sentences: A list of sentences, or a DataFrame with a `sentence` column, whose other
                columns are kept. A marked word has its mark in the column `region`.
            layer: By default the probe's. Any other layer needs no probe, and has no `projection`.
            context: A column of text that the model reads before each sentence. None of its
                words is measured.
            spaces: False for text that has no spaces, such as Chinese, in which you have put
                spaces between the words. The model then reads it without them. That is the
                default if the prober's `language` is such a language.
            remove_notation: True drops a linguist's judgement marks, gaps and separators, such
                as * and __, before the model reads the text.

        Example:
            >>> import numpy as np
            >>> words = treeprobe.Prober("pythia-70m").vectors(["The chef left."])
            >>> np.stack(words["vector"]).shape, np.stack(words["projection"]).shape
            ((4, 512), (4, 128))
        """
        own = own_columns(sentences := as_table(sentences), VECTOR_COLUMNS)
        if not (corpus := self._read(sentences, context, spaces, remove_notation)):
            raise TreeprobeError("There are no sentences to read.")
        self._warn_of_text(corpus, needs_words=True)
        if layer is None or (isinstance(self._chosen, Choice) and layer == self.layer):
            layer, probe, model = self.layer, self._choice.distance, self._model
        else:
            probe, model = None, self._loaded_for(layer)
        blocks = [held for _, [held] in model.in_blocks(corpus, [layer], "Reading")]
        self._warn_of_unknown({word for each in blocks for word in each.unknown_words})
        return vector_table(corpus, blocks, probe, own)

    def _loaded_for(self, layer: int) -> "LoadedModel":
        if not isinstance(layer, Integral) or layer < 0:
            raise TreeprobeError(f"A layer is a number from 0 up, and not {layer!r}.")
        if layer not in self._by_layer:
            model = self._chosen.model
            layers = model.layers([int(layer)], "The layer")
            self._by_layer = {
                layer: load_layers(model, layers, self._device, self._precision, False)
            }
        return self._by_layer[layer]

    def surprisal(
        self,
        sentences: Texts,
        boundaries: bool = True,
        start_token: bool = True,
        *,
        leading_space: bool = False,
        targets: Mapping[str, Mapping[str, Any]] | None = None,
        context: str | None = None,
        spaces: bool | None = None,
        remove_notation: bool = False,
    ) -> pd.DataFrame:
        """How unexpected each word is, in bits, in a table with a row per word.

        Args:
            sentences: A list of sentences, or a DataFrame with a `sentence` column, whose other
                columns are kept. A marked word has its mark in the column `region`.
            boundaries: Whether a word is charged for the space after it, and not for the one
                before it (Pimentel and Meister, 2024). It matters only for models such as GPT-2.
            start_token: Whether the model reads its start token first. Without one, the first
                word has no surprisal.
            leading_space: Whether the model reads a space before the first word, as in some
                published work. A model such as GPT-2 then has other pieces for that word.
            targets: Regions that no mark gives, as in {"critical": {"position": "number"},
                "spillover": {"region": "critical", "offset": 1}}. No two may share a word.
            context: A column of text that the model reads before each sentence. None of its
                words is measured.
            spaces: False for text that has no spaces, such as Chinese, in which you have put
                spaces between the words. The model then reads it without them. That is the
                default if the prober's `language` is such a language.
            remove_notation: True drops a linguist's judgement marks, gaps and separators, such
                as * and __, before the model reads the text.

        Example:
            >>> prober = treeprobe.Prober("pythia-70m")
            >>> words = prober.surprisal(["The dogs [verb: are] in.", "The dogs [verb: is] in."])
            >>> right, wrong = words[words["region"] == "verb"]["surprisal"]
            >>> right < wrong
            True
        """
        self._chosen.model.require_head("The model")
        own = own_columns(sentences := as_table(sentences), WORD_COLUMNS)
        corpus = self._read(sentences, context, spaces, remove_notation)
        find_targets(corpus, targets or {}, own)
        keep_regions_apart(corpus, targets or ())
        self._warn_of_text(corpus, needs_words=False)
        reader = self._reader
        start_token = start_token and self._chosen.model.config.start_token is not False
        how = bool(boundaries), bool(start_token)
        with redrawn_progress("Surprisal", sum(len(s.words) for s in corpus), "words") as bar:
            found = reader.read(corpus, *how, advance=bar.update, leading_space=bool(leading_space))
        origin = reader.origin(*how, bool(leading_space)).describing(corpus, found)
        for message in surprisal_warnings(corpus, found, origin):
            warn(message)
        words = word_table(corpus, found).select([SENTENCE_ID, *WORD_COLUMNS])
        rows = words[SENTENCE_ID].to_numpy() - 1
        texts = pa.array([each.text for each in corpus], pa.string()).take(rows)
        table = with_own(words.add_column(1, SENTENCE, texts), own, rows)
        table.attrs[SURPRISAL_ORIGIN] = origin.plain()
        if context:
            table.attrs[CONTEXT_COLUMN] = column_name(context)
        return table

    def patch(
        self,
        stimuli: pd.DataFrame,
        swaps: Iterable[Sequence[str]] | None = None,
        sites: str | Iterable[str] | None = None,
        layers: int | Iterable[int] | None = None,
        part: str | Iterable[str] = "whole",
        *,
        continuation: str | None = None,
        region: str | None = None,
        pair: Sequence[str] | None = None,
        rank: int | None = None,
        learn_from: Sequence[str] | pd.DataFrame | None = None,
        items: str | Iterable[str] | None = None,
        targets: Mapping[str, Mapping[str, Any]] | None = None,
        start_token: bool = True,
        context: str | None = None,
        spaces: bool | None = None,
        remove_notation: bool = False,
    ) -> pd.DataFrame:
        """Gives a word the vector that it has in another condition, and measures what that changes.

        The table has a row for each item, swap, layer, site and part. Its `effect` is the patched
        outcome less the unpatched. Its `total` is the source sentence's outcome less the base's.
        Give one outcome: `continuation`, `region` or `pair`.

        Args:
            stimuli: A DataFrame with the columns `item`, `condition` and `sentence`. The sentences
                have marks, as in "The [subject: dog] near the [noun: cars]".
            swaps: Pairs of conditions, each a base and then its source. A vector goes from the
                source into the base. With a `continuation`, a table of two conditions is swapped
                both ways by default.
            sites: The marks to patch at, each at its last piece. The default is every mark that
                all the sentences have, before the outcome.
            layers: The default is all that come before the outcome. Layer 0 is the embeddings.
            part: What to take from the source, or a list of these: the "whole" vector, its part
                in the "probe"'s subspace, the "rest", or the "direction" between the conditions'
                means. "random" adds 400 random subspaces, to compare the probe or direction with.
            continuation: The column that has what would rightly come next, such as "is" or "are".
                The outcome is the odds of the source's continuation against the base's, in bits.
            region: The mark of some later words. The outcome is their surprisal, in bits.
            pair: Two marks. The outcome is their squared distance under the probe.
            rank: How many of the probe's directions make up its subspace. The default is all.
            learn_from: Another construction to learn the direction from. Give two of the table's
                conditions, or another DataFrame. By default, half of the items are used for that.
            items: The columns that say which rows are one item, if that is not `item` alone.
            targets: Where a word is, if no mark says so, as in {"verb": {"column": "critical"}}.
            start_token: Whether a decoder reads its start token first. A `pair` is always read as
                the probe needs it.
            context: A column of text that the model reads before each sentence. None of its
                words is measured.
            spaces: False for text that has no spaces, such as Chinese, in which you have put
                spaces between the words. The model then reads it without them. That is the
                default if the prober's `language` is such a language.
            remove_notation: True drops a linguist's judgement marks, gaps and separators, such
                as * and __, before the model reads the text.

        Example:
            >>> import pandas as pd
            >>> stimuli = pd.DataFrame({
            ...     "item": [1, 1],
            ...     "condition": ["one", "many"],
            ...     "sentence": ["The [subject: dog] near us", "The [subject: dogs] near us"],
            ...     "next": ["is", "are"],
            ... })
            >>> prober = treeprobe.Prober("pythia-70m")
            >>> table = prober.patch(stimuli, [("one", "many")], layers=0, continuation="next")
            >>> bool(abs(table["effect"][0] - table["total"][0]) < 0.01)
            True
        """
        reading = {"spaces": self._spaces(spaces), "remove_notation": remove_notation}
        given = read_stimuli(stimuli, targets or {}, context, **reading)
        others = None
        if isinstance(learn_from, pd.DataFrame):
            others, learn_from = read_stimuli(learn_from, targets or {}, context, **reading), None
        keys = read_keys(
            given, swaps=swaps, sites=sites, layers=layers, parts=part, continuation=continuation,
            region=region, pair=pair, rank=rank, learn_from=learn_from, items=items,
        )  # fmt: skip
        model, choice = self._chosen.model, self._choice if keys.needs_probe else None
        probe = choice.distance if choice else None
        shape = Shape(*model.shape, model.is_decoder)
        if probe:
            shape = shape._replace(
                probe_layer=probe.encoding.layer, probe_rank=probe.projection.shape[1]
            )
        request = request_of(keys, shape, given.conditions, PLACE)
        design = design_of(given.conditions, request, PLACE, others.conditions if others else None)
        self._warn_of_text(design.sentences, needs_words=bool(pair))
        for message in outcome_warnings(design.swaps, request):
            warn(message)
        start_token = bool(start_token) and model.config.start_token is not False
        if keys.pair and probe:
            patched = PatchedModel.for_distances(self._model.embedder, probe)
        else:
            model.require_head("The model")
            patched = PatchedModel.for_predictions(self._reader, start_token, probe)
        values = no_values(design)
        with redrawn_progress("Patching", int(wanted(design)[:, :-2].sum()), "patches") as bar:
            fill_in(values, design, patched, advance=bar.update)
        table = effects_table(design, values, model.name, given.own)
        table.attrs[PATCH_ORIGIN] = PatchOrigin(
            revision=patched.patcher.network.checkpoint.encoding.revision,
            precision=self._precision,
            start_token=start_token and not keys.pair,
            made_with=patched.patcher.library_versions,
            probe=choice.probe_name if choice else "",
            probe_layer=request.probe_layer,
        ).plain()
        return table

    @cached_property
    def _reader(self) -> "SurprisalReader":
        """The whole model, of which the probes need only a part."""
        from treeprobe._internal.models.surprisal import claimed_reader

        model = self._chosen.model
        remote_code = model.config.trust_remote_code
        with claimed_reader(*fetched(model), self._device, remote_code, self._precision) as reader:
            return reader

    def _spaces(self, given: bool | None) -> bool:
        return is_written_with_spaces(self._language) if given is None else given

    def _read(
        self,
        given: Texts,
        context: str | None,
        spaces: bool | None,
        remove_notation: bool,
        final_punctuation: bool = True,
    ) -> list[Sentence]:
        sentences = read_texts(
            texts_of(given), self._spaces(spaces), final_punctuation, True, remove_notation
        )
        add_contexts(sentences, given, context, remove_notation)
        return sentences

    def _warn_of_text(self, sentences: Sequence[Sentence], needs_words: bool) -> None:
        """It is a probe that needs words."""
        used = [self._chosen.model.learnt]
        used += [self._chosen.learnt] if needs_words and isinstance(self._chosen, Choice) else []
        languages = language_warnings(used, self._language, sentences)
        for message in (*text_warnings(sentences, needs_words), *languages):
            warn(message)

    def _parse(self, sentences: Sequence[Sentence]) -> Parses:
        probes = self._choice.probes
        self._warn_of_text(sentences, needs_words=True)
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
        self._warn_of_unknown(unknown)
        return parses

    def _warn_of_unknown(self, words: Collection[str]) -> None:
        if words:
            name = self._chosen.model.base
            warn(f"{name} reads an unknown token such as [UNK] in: {listed(sorted(words))}.")

    def _embedded(
        self, sentences: Sequence[Sentence], probes: Sequence[Probe], label: str
    ) -> Iterator[tuple[Sequence[Sentence], list[HeldVectors]]]:
        return self._model.in_blocks(sentences, [probe.encoding.layer for probe in probes], label)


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
    language: str | None = None,
) -> list[Parse]:
    """Loads a model, and parses some text. To parse more than once, make a `Prober`.

    Args:
        sentences: A list of sentences, or a text with one on each line. Blank lines are
            skipped, and square brackets are taken as text.
        model: A name such as "gpt2". The default is "bert-large-cased".
        distance_probe: The file of a probe that finds the edges, in place of the usual one.
        depth_probe: Likewise, for the probe that finds the root.
        label_probe: Likewise, for the probe that names the relations.
        device: One of "auto", "cpu", "cuda" and "mps".
        config: A dict with the keys of config.yaml, as for a model that needs its own settings.
        source: What an error message calls the text.
        language: That of the text, as an ISO 639 code such as "de". It chooses the probes.

    Example:
        >>> [tree] = treeprobe.parse("The old chef left.", "pythia-70m")
        >>> tree.edges
        [(0, 2), (1, 2), (2, 3)]
    """
    if isinstance(sentences, pd.Series | pd.DataFrame):  # whose rows must not shift
        texts = texts_of(sentences)
    else:
        lines = sentences.splitlines() if isinstance(sentences, str) else sentences
        numbered = enumerate(lines, start=1)
        texts = [(f"{source}, line {n}", line) for n, line in numbered if str(line).strip()]
    spaces = is_written_with_spaces(stated_language(language))
    if not (corpus := read_texts(texts, spaces, marks=False)):
        return Parses()
    prober = Prober(
        model,
        distance_probe,
        depth_probe=depth_probe,
        label_probe=label_probe,
        language=language,
        device=cast(Device, device),
        config=config,
    )
    return prober._parse(corpus)
