"""Plain implementations of what peers do, and the machine's best matrix product."""

from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import torch
import transformers
from measuring import CORES, seconds
from torch.nn.utils.rnn import pad_sequence

from treeprobe.core._language.sentences import Sentence
from treeprobe.neural.devices import single_threaded


class WholeModel:
    """Baseline A with a batch of 1, B with a batch of 32, and D. All use torch's own threads."""

    def __init__(self, folder: Path, device: str) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
        self.tokenizer.pad_token = self.tokenizer.pad_token or self.tokenizer.eos_token
        self.model = transformers.AutoModel.from_pretrained(folder).to(device).eval()
        self.model.config.use_cache = False

    def embed_well(self, sentences: Sequence[Sentence], layer: int) -> None:
        """Baseline D: BERT cut at the layer, in unpadded batches of one length."""
        by_length = defaultdict(list)
        pieces = self.tokenizer([s.text for s in sentences])["input_ids"]
        for sentence, ids in zip(sentences, pieces, strict=True):
            by_length[len(ids)].append(sentence)
        blocks = self.model.encoder.layer
        self.model.encoder.layer = blocks[:layer]
        for alike in by_length.values():
            self.embed(alike, layer, 64)
        self.model.encoder.layer = blocks

    @torch.inference_mode()
    def embed(self, sentences: Sequence[Sentence], layer: int, batch_size: int) -> np.ndarray:
        """Each word's mean piece, (words, width)."""
        words = []
        for start in range(0, len(sentences), batch_size):
            batch = sentences[start : start + batch_size]
            encoded = self.tokenizer([s.text for s in batch], padding=True, return_tensors="pt")
            output = self.model(**encoded.to(self.model.device), output_hidden_states=True)
            states = output.hidden_states[layer].cpu()
            for row, sentence in enumerate(batch):
                end = 0
                for word, gap in zip(sentence.words, sentence.spaced, strict=True):
                    begin, end = end + gap, end + gap + len(word)
                    first, last = (encoded.char_to_token(row, at) for at in (begin, end - 1))
                    words.append(states[row, first : (last or first or 0) + 1].mean(0))
        return torch.stack(words).numpy()


class PaddedTraining:
    """Baseline C: padded batches, with the difference of every pair of words in memory."""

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
