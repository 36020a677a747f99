"""The memory of a 7B model, cut at its middle. Its weights are random, and take 13.5 GB of disk."""

import json
import resource
import subprocess
import sys
from pathlib import Path

import material
import torch
import transformers
from measuring import CORES, Options, seconds, show
from safetensors.torch import save_file

from treeprobe._internal.models.embed import embed_corpus
from treeprobe._internal.project.project import Project
from treeprobe._internal.storage.encoding import Encoding
from treeprobe._internal.workflow.costs import needs

LLAMA_2_7B = {"hidden_size": 4096, "intermediate_size": 11008, "num_hidden_layers": 32}
LAYER = 16


def large(options: Options) -> None:
    _save(options.scratch)
    # In a process of its own, whose peak counts the mapped weights that it reads.
    subprocess.run([sys.executable, __file__, options.scratch, options.device], check=True)
    project = Project({"models": {"7b": str(options.scratch)}, "precision": "bf16"})
    job = {"model": "7b", "corpus": "treebanks/ewt/dev", "layer": str(LAYER)}
    show(
        "the memory that its job asks a cluster for",
        f"{needs(project, 'embed', job)[0] / 1e3:.1f} GB",
    )


def _save(folder: Path) -> None:
    """A shard at a time, in bf16, with SmolLM2's tokenizer and so a larger table than Llama's."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(material.model("smollm2-135m")[0])
    config = transformers.LlamaConfig(**LLAMA_2_7B, vocab_size=len(tokenizer), dtype="bfloat16")
    with torch.device("meta"):
        weights = list(transformers.LlamaForCausalLM(config).state_dict().items())
    noise, files = (0.02 * torch.randn(max(w.numel() for _, w in weights) + 999)).bfloat16(), {}
    for first in range(0, len(weights), 36):
        shard = {
            name: noise[at : at + empty.numel()].view(empty.shape) + (empty.dim() == 1)
            for at, (name, empty) in enumerate(weights[first : first + 36], start=first)
        }
        save_file(shard, folder / (file := f"model-{first}.safetensors"))
        files |= dict.fromkeys(shard, file)
    index = {"metadata": {}, "weight_map": files}
    (folder / "model.safetensors.index.json").write_text(json.dumps(index))
    config.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    show("weights", f"{sum(weight.numel() for _, weight in weights) / 1e9:.1f} billion")


def _embed(folder: Path, device: str) -> None:
    sentences, encoding = material.whole_frames(4), Encoding("7b", start_token=True)
    paths = {LAYER: folder / "vectors" / "layer"}
    options = {"device": device, "threads": CORES, "precision": "bf16"}
    took = seconds(lambda: embed_corpus(sentences, paths, folder, encoding, **options))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (
        1 if sys.platform == "darwin" else 1024
    )
    peak = torch.cuda.max_memory_allocated() if device == "cuda" else peak
    show(f"{len(sentences)} sentences to layer {LAYER} in bf16, with loading", f"{took:.0f} s")
    show("peak memory", f"{peak / 1e9:.1f} GB", "9 GB")


if __name__ == "__main__":
    _embed(Path(sys.argv[1]), sys.argv[2])
