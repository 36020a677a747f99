"""Patches a decoder on a device, and compares the effects with those of hooks on the CPU."""

import math
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
import transformers

from treeprobe._internal.language.sentences import Sentence
from treeprobe._internal.models.cutting import stacks_in
from treeprobe._internal.models.patcher import Patcher
from treeprobe._internal.models.readings import Patch, Reading, Side, Term
from treeprobe._internal.models.surprisal import SurprisalReader

POSITION = 3  # of the piece that is patched
Ids = tuple[int, ...]


def patch_error_and_speed(
    reader: SurprisalReader, folder: Path, sentences: Sequence[Sentence], compared: int
) -> tuple[float, float]:
    """The largest error as a share of the largest effect, and the sentences a second.

    Each sentence gets a vector of the one before it, at the middle layer. The outcome is the log
    probability of its last piece.
    """
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    texts = [tuple(ids) for ids in tokenizer([each.text for each in sentences])["input_ids"]]
    sides = [
        Side((Reading(ids[:-1], (Term(len(ids) - 2, 1, ids[-1]),)),), {"site": POSITION})
        for ids in texts
    ]
    pairs, layer = list(zip(sides[1:], sides, strict=False)), reader.network.depth // 2
    patch = Patch(layer, "site", lambda _, difference: difference, np.arange(len(pairs)))
    start = time.perf_counter()
    effects = Patcher.of_predictions(reader).run(pairs, [patch]).effects[:, 0]
    speed = len(pairs) / (time.perf_counter() - start)
    expected = _hooked_effects(folder, texts[: compared + 1], layer)
    return float(np.abs(effects[:compared] - expected).max() / np.abs(expected).max()), speed


@torch.inference_mode()
def _hooked_effects(folder: Path, texts: Sequence[Ids], layer: int) -> list[float]:
    model = transformers.AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
    block = next(stacks_in(model, model.config.num_hidden_layers))[layer]

    def read(ids: Ids) -> tuple[float, torch.Tensor]:
        output = model(torch.tensor([ids]), output_hidden_states=True, use_cache=False)
        bits = float(output.logits[0, -2].log_softmax(-1)[ids[-1]]) / math.log(2)
        return bits, output.hidden_states[layer][0, POSITION]

    def patched(ids: Ids, vector: torch.Tensor) -> float:
        def put_in(_: object, arguments: tuple[torch.Tensor, ...]) -> None:
            arguments[0][0, POSITION] = vector

        with block.register_forward_pre_hook(put_in):
            return read(ids)[0]

    bits, vectors = zip(*map(read, texts), strict=True)
    return [patched(texts[at], vectors[at - 1]) - bits[at] for at in range(1, len(texts))]
