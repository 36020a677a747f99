"""A full grid of patches, against an expert's batched hooks and against nnsight."""

import math
import resource
from collections import defaultdict
from collections.abc import Callable
from importlib.util import find_spec

import material
import numpy as np
import pandas as pd
import torch
import transformers
from measuring import CORES, ROOT, Options, best_times, show

import treeprobe
from treeprobe._internal.inputs.markup import parse_sentence
from treeprobe._internal.models.cutting import stacks_in

SITES = ["subject", "preposition", "article", "noun"]  # every word from the manipulated one on
Odds = Callable[[torch.Tensor, int, torch.Tensor, torch.Tensor], torch.Tensor]


class BatchedHooks:
    """Each cell is one pass over all sentences of one length, with logits for the last piece only.

    The sources' states are computed once. It is not charged for tokenizing.
    """

    def __init__(self, name: str, stimuli: pd.DataFrame, device: str) -> None:
        folder = material.model(name)[0]
        self.model = transformers.AutoModelForCausalLM.from_pretrained(
            folder, dtype=torch.float32, use_cache=False
        ).to(device)
        self.blocks = next(stacks_in(self.model, self.model.config.num_hidden_layers))
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
        by_length, rows = defaultdict(list), []
        for number, row in enumerate(stimuli.itertuples()):
            sentence = parse_sentence(row.sentence)
            ends = ("".join(sentence.parts[: sentence.targets[site] + 1]) for site in SITES)
            ids, [piece] = tokenizer([sentence.text, f" {row.next}"])["input_ids"]
            rows.append(
                ([tokenizer.bos_token_id, *ids], [len(tokenizer.encode(e)) for e in ends], piece)
            )
            by_length[len(ids)].append(number)
        self.batches = [
            (own, torch.tensor([rows[n][0] for n in own], device=device))
            for own in by_length.values()
        ]
        self.places = torch.tensor([places for _, places, _ in rows], device=device)
        self.pieces = torch.tensor([piece for _, _, piece in rows], device=device)
        self.partners = torch.arange(len(rows), device=device) ^ 1

    def reader_of(self, layer: int) -> torch.nn.Module:
        return self.blocks[layer] if layer < len(self.blocks) else self.model.lm_head

    def patched(
        self, ids: torch.Tensor, layer: int, places: torch.Tensor, vectors: torch.Tensor
    ) -> torch.Tensor:
        """The last piece's logits."""

        def put_in(_: object, args: tuple[torch.Tensor, ...]) -> None:
            args[0][torch.arange(len(ids)), places] = vectors

        with self.reader_of(layer).register_forward_pre_hook(put_in):
            return self.model(ids, logits_to_keep=1).logits[:, -1]

    @torch.no_grad()
    def effects(self, layers: range, patched: Odds | None = None) -> np.ndarray:
        """Shaped (sentences, layers, sites)."""
        torch.set_num_threads(CORES)
        size, width = len(self.places), self.model.config.hidden_size
        vectors = torch.empty(size, len(layers), len(SITES), width, device=self.places.device)
        found = torch.empty(vectors.shape[:-1], device=vectors.device)

        def odds(own: list[int], logits: torch.Tensor) -> torch.Tensor:
            rows = torch.arange(len(own))
            return logits[rows, self.pieces[self.partners[own]]] - logits[rows, self.pieces[own]]

        for own, ids in self.batches:
            output = self.model(ids, logits_to_keep=1, output_hidden_states=True)
            found[own] = -odds(own, output.logits[:, -1])[:, None, None]
            for at, layer in enumerate(layers):
                states = output.hidden_states[layer]
                vectors[own, at] = states[torch.arange(len(own))[:, None], self.places[own]]
        for own, ids in self.batches:
            for at, site in np.ndindex(len(layers), len(SITES)):
                sources = vectors[self.partners[own], at, site]
                logits = (patched or self.patched)(ids, layers[at], self.places[own, site], sources)
                found[own, at, site] += odds(own, logits)
        return found.cpu().numpy() / math.log(2)

    def through_nnsight(self) -> Odds:
        from nnsight import NNsight

        wrapped = NNsight(self.model)
        [path] = (name for name, each in self.model.named_modules() if each is self.blocks)
        blocks = wrapped.get(path)

        def patched(
            ids: torch.Tensor, layer: int, places: torch.Tensor, vectors: torch.Tensor
        ) -> torch.Tensor:
            with wrapped.trace(ids, logits_to_keep=1):
                blocks[layer].input[torch.arange(len(ids)), places] = vectors
                logits = wrapped.output.logits[:, -1].save()
            return logits

        return patched


def patching(options: Options) -> None:
    """The shipped agreement items whose verbs are one piece, at the input of every block."""
    every = pd.read_csv(ROOT / "studies/patch-agreement/items.csv")
    for name, count in (("gpt2", 20), ("smollm2-135m", 8)):
        tokenizer = transformers.AutoTokenizer.from_pretrained(material.model(name)[0])
        is_short = every["next"].map(lambda word, own=tokenizer: len(own.encode(f" {word}")) == 1)
        stimuli = every[is_short.groupby(every["item"]).transform("all")][
            : 2 * options.sized(count)
        ]
        _compare(name, stimuli, options)


def _compare(name: str, stimuli: pd.DataFrame, options: Options) -> None:
    ours = treeprobe.Prober(name, device=options.device)
    plain, found = BatchedHooks(name, stimuli, options.device), {}
    layers = range(len(plain.blocks))

    def patch() -> pd.DataFrame:
        return ours.patch(stimuli, sites=SITES, layers=layers, continuation="next")

    patch()  # it loads the model
    works = {
        "ours": lambda: found.update(ours=patch()),
        "hooks": lambda: found.update(hooks=plain.effects(layers)),
    }
    times = best_times(options.rounds, works)
    label = f"{name}, {len(stimuli)} sentences, {len(layers)} layers, {len(SITES)} sites"
    show(label, f"{times['ours']:.1f} s, {times['hooks'] / times['ours']:.1f} x hooks", "4 x")
    effects = found["ours"].sort_values("item", kind="stable")["effect"].to_numpy()
    show("  largest error", f"{np.abs(effects - found['hooks'].ravel()).max():.1e} bits", "0.01")
    if find_spec("nnsight") and name == "gpt2":
        patched = plain.through_nnsight()
        took = best_times(1, {"": lambda: found.update(peer=plain.effects(layers, patched))})[""]
        assert np.allclose(found["peer"], found["hooks"], atol=0.01)
        show("  over nnsight", f"{took / times['ours']:.1f} x")


def patch_memory(options: Options) -> None:
    """GPT-2's peak so far, as more and more of a long sentence's words are patched."""
    words = ("near the old house and " * 6).split()
    marked = " ".join(f"[w{at}: {word}]" for at, word in enumerate(words))
    stimuli = pd.read_csv(ROOT / "studies/patch-agreement/items.csv")[:16]
    stimuli["sentence"] += f" {marked}"
    prober = treeprobe.Prober("gpt2", device=options.device)
    for count in (3, 10, 30):
        sites = [f"w{at}" for at in range(count)]
        prober.patch(stimuli, sites=sites, layers=[10], continuation="next")
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
        show(f"{count} sites", f"{peak:.2f} GB", "no growth")
