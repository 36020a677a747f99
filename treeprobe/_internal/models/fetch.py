"""Downloads a model into the Hugging Face cache, and records where it lies."""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from huggingface_hub import snapshot_download, try_to_load_from_cache

from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.models.hub_errors import hub_errors

TEXT_FILES = ["*.json", "*.txt", "*.model"]
_TOKENIZER_FILES = ["config.json", "tokenizer.json", "tokenizer_config.json", "vocab.txt"]


def download_model(source: str, revision: str, remote_code: bool = False) -> Path:
    """The folder of a hub model, with only the files that PyTorch needs.

    The cache is shared with the user's other work, so only the hub's client changes it.
    """
    patterns = [*TEXT_FILES, "model.safetensors", "adapter_model.safetensors"]
    patterns += ["*.py", "*.safetensors"] if remote_code else []  # its code may read any of them
    folder = _download(source, revision, patterns)
    if not (folder / "model.safetensors").is_file():
        folder = _download(source, revision, [*patterns, *_other_weights(folder)])
    if not _weight_files(folder):
        raise TreeprobeError(
            f"The model {source} has no PyTorch weights (model.safetensors or pytorch_model.bin, "
            "whole or in shards). GGUF, ONNX, TensorFlow and Mistral's 'consolidated' files cannot "
            "be used: name a copy of the model that was saved for transformers."
        )
    return folder


def _other_weights(folder: Path) -> list[str]:
    """Those that transformers reads. A repository may have them all again, for another program."""
    with suppress(OSError, ValueError, KeyError):
        config = json.loads((folder / "config.json").read_bytes())
        name = config.get("transformers_weights") or "model.safetensors.index.json"
        if not name.endswith(".json"):
            return [name]
        return sorted(set(json.loads((folder / name).read_bytes())["weight_map"].values()))
    return ["pytorch_model*.bin"]


def _download(source: str, revision: str, patterns: list[str]) -> Path:
    with hub_errors(source, revision):
        return Path(
            snapshot_download(
                source, revision=revision or None, allow_patterns=patterns, ignore_patterns="*/*"
            )
        )


def _weight_files(folder: Path) -> list[Path]:
    return [*folder.glob("*.safetensors"), *folder.glob("pytorch_model*.bin")]


def tokenizer_folders(origins: Iterable[Sequence[str]]) -> tuple[list[Path], list[str]]:
    """Each model's folder, with its tokenizer if not yet its weights; and what could not be had."""
    folders, warnings = [], []
    for source, revision in origins:
        at_hand = folders_at_hand([(source, revision)])
        if not Path(source).is_dir() and not any(map(_weight_files, at_hand)):
            try:
                at_hand = [_download(source, revision, _TOKENIZER_FILES)]
            except (TreeprobeError, OSError) as error:
                warnings += [f"The targets' pieces were not checked. {error}"] * (not at_hand)
        folders += at_hand
    return folders, warnings


def folders_at_hand(origins: Iterable[Sequence[str]]) -> list[Path]:
    """Of models given by source and revision, those that are local or already downloaded."""
    folders = []
    for source, revision in origins:
        if Path(source).is_dir():
            folders.append(Path(source))
            continue
        with hub_errors(source, revision):
            file = try_to_load_from_cache(source, "config.json", revision=revision or None)
        if isinstance(file, str):
            folders.append(Path(file).parent)
    return folders


def describe_model(
    name: str, revision: str, folder: Path | None, remote_code: bool
) -> dict[str, Any]:
    """A model's manifest. With no `folder`, the model is downloaded first."""
    if folder is None:
        folder = download_model(name, revision, remote_code)
        revision = folder.name
    sizes = {path.name: path.stat().st_size for path in _weight_files(folder)}
    return {"model": name, "revision": revision, "folder": str(folder), "sizes": sizes}
