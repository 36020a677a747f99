"""What an expert would write in its place, and the machine's best matrix product."""

from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import torch
import transformers
from measuring import CORES, seconds
from torch.nn.utils.rnn import pad_sequence

from treeprobe._internal.language.sentences import Sentence
from treeprobe._internal.models.devices import single_threaded

BATCH_PIECES = {"cpu": 1536, "cuda": 32768}


class CutModel:
    """Transformers, cut at the layer, in unpadded batches of one length.

    It tokenizes and runs the model, and is not charged for pooling or writing.
    """

    def __init__(self, folder: Path, layer: int, device: str, start_token: bool = False) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
        self.start = [self.tokenizer.bos_token_id] if start_token else []
        model = transformers.AutoModel.from_pretrained(
            folder, dtype=torch.float32, num_hidden_layers=layer, use_cache=False
        )
        for name in ("norm", "final_layer_norm", "ln_f"):  # a middle layer has none
            if hasattr(model, name):
                setattr(model, name, torch.nn.Identity())
        self.model, self.device = model.to(device).eval(), device

    def batches(self, sentences: Sequence[Sentence]) -> list[dict[int, list[int]]]:
        """Each has its sentences' pieces, by their positions."""
        by_length = defaultdict(list)
        for index, ids in enumerate(self.tokenizer([s.text for s in sentences])["input_ids"]):
            by_length[len(self.start + ids)].append((index, self.start + ids))
        return [
            dict(alike[first : first + size])
            for length, alike in sorted(by_length.items(), reverse=True)
            for size in [-(-len(alike) // -(-len(alike) * length // BATCH_PIECES[self.device]))]
            for first in range(0, len(alike), size)
        ]

    @torch.inference_mode()
    def states(self, sentences: Sequence[Sentence]) -> dict[int, np.ndarray]:
        """Each sentence's (pieces, width)."""
        found = {}
        torch.set_num_threads(CORES)  # loading CTranslate2 changes it
        for batch in self.batches(sentences):
            ids = torch.tensor(list(batch.values()), device=self.device)
            found |= zip(batch, self.model(ids).last_hidden_state.cpu().numpy(), strict=True)
        return found

    def words(self, sentences: Sequence[Sentence], states: dict[int, np.ndarray]) -> np.ndarray:
        """Each word's mean piece, (words, width)."""
        words = []
        for index, sentence in enumerate(sentences):
            spans = self.tokenizer(sentence.text, return_offsets_mapping=True)["offset_mapping"]
            ends = np.array([0] * len(self.start) + [end for _, end in spans])
            end = 0
            for word, gap in zip(sentence.words, sentence.spaced, strict=True):
                begin, end = end, end + gap + len(word)
                words.append(states[index][(ends > begin) & (ends <= end)].mean(axis=0))
        return np.array(words)


class Translated:
    """The same encoder and batches in CTranslate2, on all cores at once or one each."""

    def __init__(self, cut: CutModel, scratch: Path, precision: str, side_by_side: bool) -> None:
        import ctranslate2

        source, converted = scratch / "cut", scratch / "converted"
        if not converted.exists():
            cut.model.save_pretrained(source)
            cut.tokenizer.save_pretrained(source)
            ctranslate2.converters.TransformersConverter(str(source)).convert(str(converted))
        self.cut, self.workers = cut, CORES if side_by_side else 1
        self.encoder = ctranslate2.Encoder(
            str(converted), compute_type=precision,
            inter_threads=self.workers, intra_threads=CORES // self.workers,
        )  # fmt: skip

    def states(self, sentences: Sequence[Sentence]) -> dict[int, np.ndarray]:
        def run(batch: dict[int, list[int]]) -> dict[int, np.ndarray]:
            output = self.encoder.forward_batch(list(batch.values()))
            return dict(zip(batch, np.array(output.last_hidden_state), strict=True))

        batches = sorted(self.cut.batches(sentences), key=lambda b: -sum(map(len, b.values())))
        with ThreadPoolExecutor(self.workers) as pool:
            return {index: own for part in pool.map(run, batches) for index, own in part.items()}


class PaddedTraining:
    """Probe training in padded batches, with the difference of every pair of words in memory."""

    def __init__(self, projection: torch.Tensor) -> None:
        self.projection = projection.clone().requires_grad_()
        self.optimizer = torch.optim.Adam([self.projection], lr=0.001)

    def step(self, vectors: list[torch.Tensor], gold: list[np.ndarray]) -> None:
        points = pad_sequence(vectors, batch_first=True) @ self.projection
        predicted = (points[:, :, None] - points[:, None]).pow(2).sum(-1)
        target, weights = torch.zeros_like(predicted), torch.zeros_like(predicted)
        for row, distances in enumerate(gold):
            size = len(distances)
            target[row, :size, :size] = torch.from_numpy(distances)
            weights[row, :size, :size] = 1 / (size**2 * len(gold))
        self.optimizer.zero_grad()
        ((predicted - target).abs() * weights).sum().backward()
        self.optimizer.step()


def ceiling(device: str) -> float:
    """The best float32 FLOP/s: of torch or NumPy, with their threads or one product per core."""
    size = 8192 if device == "cuda" else 2048
    matrix = torch.randn(size, size, device=device)
    outputs = [torch.empty_like(matrix) for _ in range(CORES if device == "cpu" else 1)]
    ways = [lambda out: float(torch.mm(matrix, matrix, out=out)[0, 0])]
    if device == "cpu":
        other = matrix.numpy().copy()
        ways.append(lambda out: np.matmul(matrix.numpy(), other, out=out.numpy()))

    def best(way: object, outs: list[torch.Tensor]) -> float:
        with ThreadPoolExecutor(len(outs)) as pool:
            took = min(seconds(lambda: list(pool.map(way, outs))) for _ in range(4))
        return 2 * size**3 * len(outs) / took

    rates = [best(way, outputs[:1]) for way in ways]
    with single_threaded():
        return max(rates + [best(way, outputs) for way in ways])
