"""Downloads a model into the Hugging Face cache, and records where it lies."""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from huggingface_hub import snapshot_download, try_to_load_from_cache

from treeprobe.core.errors import TreeprobeError
from treeprobe.core.files import sha256_of

TEXT_FILES = ["*.json", "*.txt", "*.model"]


def download_model(source: str, revision: str, remote_code: bool = False) -> Path:
    """The folder of a hub model, with only the files that PyTorch needs."""

    def download(patterns: list[str]) -> Path:
        try:
            folder = snapshot_download(
                source, revision=revision or None, allow_patterns=patterns, ignore_patterns="*/*"
            )
        except Exception as error:  # the hub client's errors share no base class
            raise TreeprobeError(
                f"The model {source} could not be downloaded ({str(error).splitlines()[0]}). "
                "Check its name, its revision and the network, or give a folder as its source."
            ) from error
        return Path(folder)

    patterns = [*TEXT_FILES, "*.safetensors", *(["*.py"] if remote_code else [])]
    folder = download(patterns)
    if not any(folder.glob("*.safetensors")):
        folder = download(patterns := [*patterns, "pytorch_model*.bin"])
    if _remove_corrupt(folder):
        print(
            f"A cached file of {source} fails its checksum; downloading it again.", file=sys.stderr
        )
        if _remove_corrupt(download(patterns)):
            raise TreeprobeError(f"The download of {source} fails its checksum. Run again.")
    return folder


def folders_at_hand(origins: Iterable[Sequence[str]]) -> list[Path]:
    """Of models given by source and revision, those that are local or already downloaded."""
    folders = []
    for source, revision in origins:
        if Path(source).is_dir():
            folders.append(Path(source))
        elif isinstance(
            file := try_to_load_from_cache(source, "config.json", revision=revision or None), str
        ):
            folders.append(Path(file).parent)
    return folders


def _remove_corrupt(folder: Path) -> bool:
    """The cache names each large file by its SHA-256."""
    blobs = {link: link.resolve() for link in folder.iterdir()}
    corrupt = [
        link
        for link, blob in blobs.items()
        if len(blob.name) == 64 and blob.is_file() and sha256_of(blob) != blob.name
    ]
    for link in corrupt:
        blobs[link].unlink()
        link.unlink()
    return bool(corrupt)


def describe_model(
    name: str, revision: str, folder: Path | None, remote_code: bool
) -> dict[str, Any]:
    """A model's manifest. With no `folder`, the model is downloaded first."""
    if folder is None:
        folder = download_model(name, revision, remote_code)
        revision = folder.name
    weights = [*folder.glob("*.safetensors"), *folder.glob("pytorch_model*.bin")]
    sizes = {path.name: path.stat().st_size for path in weights}
    return {"model": name, "revision": revision, "folder": str(folder), "sizes": sizes}
