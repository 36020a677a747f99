"""Resolves the revisions or folders of one model, over its training, to models of their own."""

import re
from collections.abc import Sequence
from glob import glob
from pathlib import Path

from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.project.config import Config, ModelConfig, OverTraining
from treeprobe._internal.project.models import Model, key_for
from treeprobe._internal.project.paths import slug
from treeprobe._internal.storage.encoding import CHECKPOINT_MARK


def models_over(
    name: str, keys: OverTraining, config: Config, place: str, homes: Sequence[Path] = ()
) -> list[str]:
    """Their names, in order, which `config` then knows; or the model's own, if none is listed."""
    model = Model.named(name := key_for(name, config, place), config, place)
    if not (keys.revisions or keys.checkpoints):
        return [name]
    if model.config.hdf5 or (keys.revisions and model.folder):
        raise TreeprobeError(
            f"{place}: {model.base} is not on the hub, so it has no 'revisions'. List a local "
            "model's folders as 'checkpoints'."
        )
    changes: list[tuple[str, dict[str, object]]] = [(r, {"revision": r}) for r in keys.revisions]
    for folder in (f for text in keys.checkpoints for f in _folders(text, [*homes, Path()], place)):
        # A study must not run code by naming a folder: only the config can trust one.
        is_trusted = model.config.trust_remote_code and not homes
        own: dict[str, object] = {
            "source": str(folder),
            "revision": "",
            "depth": None,
            "width": None,
        }
        changes.append((folder.resolve().name, own | {"trust_remote_code": is_trusted}))
    entries: dict[str, ModelConfig] = {}
    for label, changed in changes:
        key, entry = (
            model.base + CHECKPOINT_MARK + slug(label),
            model.config.model_copy(update=changed),
        )
        if _origin(known := config.models.setdefault(key, entry)) != _origin(entry):
            raise TreeprobeError(
                f"{place}: {known.source} and {entry.source} are both the checkpoint '{label}' of "
                f"{model.base}. Rename one folder, or give each training run a model of its own."
            )
        entries[key] = entry
    return [Model(key, model.suffix, entry).name for key, entry in entries.items()]


def _origin(entry: ModelConfig) -> tuple[Path, str]:
    return Path(entry.source).resolve(), entry.revision


def _folders(text: str, homes: Sequence[Path], place: str) -> list[Path]:
    """The one that is named, or those that a pattern matches, in the order of their numbers."""
    text = str(Path(text).expanduser())
    for home in homes:
        if (home / text).is_dir():
            return [home / text]
        if found := [n for n in glob(text, root_dir=home) if (home / n).is_dir()]:  # noqa: PTH207
            found.sort(key=lambda name: re.sub(r"\d+", lambda digits: digits[0].zfill(20), name))
            return [home / name for name in found]
    where = "in the study's folder or the project's" if homes[1:] else "in the project's folder"
    raise TreeprobeError(f"{place}: 'checkpoints' has {text}, and no such folder is {where}.")
