"""treeprobe import-probe: a .params file, with the conventions that it was trained under."""

from dataclasses import replace
from pathlib import Path

from treeprobe._internal.design.objectives import Task
from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.probes.imported import import_probe
from treeprobe._internal.project.config import load_config, local_config
from treeprobe._internal.project.models import Model


def main(source: Path, output: Path, task: Task, layer: int, model: str) -> int:
    if output.exists() or output.is_symlink():
        raise TreeprobeError(f"{output} exists. Remove it, or choose another name.")
    if layer < 0:
        raise TreeprobeError(f"--layer {layer}: layers count from 0.")
    resolved = Model.named(model, load_config(local_config()), "--model")
    if not resolved.config.hdf5:
        # The original counts BERT's blocks from 0, and leaves out the embedding layer.
        resolved, layer = replace(resolved, suffix="original"), layer + 1
    resolved.layers([layer], "--layer")
    encoding = replace(resolved.encoding, layer=layer, revision="")
    import_probe(source, task, encoding, resolved.shape[1]).save(output)
    print(
        f"{output}: a {task} probe for {encoding.model}, hidden_states[{layer}], "
        f"{encoding.tokenization} tokenization, token type {encoding.token_type}."
    )
    return 0
