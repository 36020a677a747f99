"""Resolves a model's name in the config to its origin, conventions and shape."""

import contextlib
import json
import re
from dataclasses import dataclass, replace
from functools import cached_property
from importlib.util import find_spec
from itertools import product
from pathlib import Path
from typing import Any

from treeprobe._internal.design.language_fit import Learnt
from treeprobe._internal.errors import TreeprobeError, suggest
from treeprobe._internal.language.languages import scripts_of
from treeprobe._internal.models.descriptions import Described, is_decoder, shape_of, why_no_head
from treeprobe._internal.models.hub_errors import hub_errors
from treeprobe._internal.project.config import Config, ModelConfig, catalog
from treeprobe._internal.project.paths import slug
from treeprobe._internal.settings import validate
from treeprobe._internal.storage.atomic import write_text
from treeprobe._internal.storage.encoding import (
    CHECKPOINT_MARK,
    UNTRAINED,
    Encoding,
    split_checkpoint,
)
from treeprobe._internal.storage.hashes import SCRATCH, digest_of, folder_digest

_HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)
# What `+suffix` after a model's name changes.
SUFFIXES: dict[str, dict[str, Any]] = {
    "": {},
    "original": {"tokenization": "wordpiece", "token_type": 1},
    **{name: {"variant": name} for name in UNTRAINED},
    "decay0": {"variant": "decay0"},
    "proj0": {"variant": "proj0"},
}
# A decoder's probes from before it read a start token need the vectors that they were trained on.
_AS_IS = "asis"
SUFFIXES |= {
    f"{name}+{_AS_IS}".lstrip("+"): own | {"start_token": None} for name, own in SUFFIXES.items()
}
# Likewise for a probe whose treebank had spaces put between its words.
_RESPACED = "respaced"
SUFFIXES |= {
    f"{name}+{_RESPACED}".lstrip("+"): own | {"respaced": True} for name, own in SUFFIXES.items()
}


@dataclass
class Model:
    base: str  # its key in the config
    suffix: str
    config: ModelConfig

    @classmethod
    def named(cls, name: str, config: Config, place: str = "config.yaml") -> "Model":
        base, _, suffix = name.partition("+")
        if base not in config.models:
            raise TreeprobeError(
                f"{place}: there is no model '{base}'. {suggest(base, config.models)} "
                "Name any other by its hub id, as owner/name, or define it under 'models' in "
                "config.yaml."
            )
        if suffix not in SUFFIXES or (suffix and config.models[base].hdf5):
            raise TreeprobeError(f"{place}: the model '{base}' has no variant '{suffix}'.")
        return cls(base, suffix, config.models[base])

    @cached_property
    def folder(self) -> Path | None:
        """Where a local model lies; None for one from the hub."""
        source = self.config.source
        if source and (folder := Path(source).expanduser()).is_dir():
            if not (folder / "config.json").is_file():
                raise TreeprobeError(f"{folder}: a model's folder must hold its config.json.")
            return folder
        if source.startswith((".", "/", "~")):
            raise TreeprobeError(f"config.yaml, key models.{self.base}: no folder {source} exists.")
        return None

    @cached_property
    def encoding(self) -> Encoding:
        config = self.config
        name, revision = config.source or self.base, config.revision
        if self.folder:
            name, revision = self.folder.resolve().name, folder_digest(self.folder)
        plain = Encoding(name, revision, 0, config.pooling, config.tokenization, config.token_type)
        start = config.start_token if config.start_token is not None else self.is_decoder or None
        return replace(replace(plain, start_token=start), **SUFFIXES[self.suffix])

    @property
    def name(self) -> str:
        return f"{self.base}+{self.suffix}" if self.suffix else self.base

    @property
    def is_decoder(self) -> bool:
        known = {own["source"]: "start_token" in own for own in catalog()["models"].values()}
        source = self.config.source
        return known[source] if source in known else is_decoder(self.description)

    @property
    def learnt(self) -> Learnt:
        own = [self.config.language] if self.config.language else []
        return Learnt(model=split_checkpoint(self.base)[0], languages=own, scripts=scripts_of(own))

    @property
    def pretrained(self) -> str:
        """The name of the trained model behind a baseline, with this one's way of reading."""
        kept = (part for part in self.suffix.split("+") if part in ("original", _AS_IS, _RESPACED))
        return "+".join([self.base, *kept])

    def variant(self, name: str) -> str:
        """Such as `untrained`, with this one's way of reading a sentence."""
        kept = [part for part in self.suffix.split("+") if part in (_AS_IS, _RESPACED)]
        return "+".join([self.base, name, *kept])

    def for_probe(self, probe: Encoding, respaced: bool = False) -> "Model":
        """The variant that reads a sentence as the probe's treebank was read."""
        parts = [part for part in self.suffix.split("+") if part and part != _RESPACED]
        parts += [_AS_IS] * (probe.start_token is None and self.encoding.start_token is not None)
        parts += [_RESPACED] * bool(respaced or self.encoding.respaced)
        return replace(self, suffix="+".join(parts))

    @cached_property
    def description(self) -> Described:
        """Its config.json; or only its shape, where that is all that planning needs or can have."""
        config = self.config
        is_listed = any(own["source"] == config.source for own in catalog()["models"].values())
        has_shape = config.depth is not None and config.width
        can_read = self.folder or find_spec("huggingface_hub")
        if config.hdf5 or (has_shape and (is_listed or not can_read)):
            return dict(zip(("num_hidden_layers", "hidden_size"), self.shape, strict=True))
        return self._described()

    @cached_property
    def shape(self) -> tuple[int, int]:
        """The last layer's number and the vectors' width."""
        if self.config.depth is not None and self.config.width:
            return self.config.depth, self.config.width
        if self.config.hdf5:
            return self._hdf5_shape()
        depth, width = shape_of(self._described())
        if not depth or not width:
            raise TreeprobeError(
                f"config.yaml, key models.{self.base}: the model's config.json does not say its "
                "size in a known way. If it is a language model, set 'depth' and 'width'."
            )
        return depth, width

    def layers(self, wanted: list[int] | None, place: str) -> list[int]:
        """The layers asked for, or all of them."""
        depth = 0 if self.suffix.startswith(("decay0", "proj0")) else self.shape[0]
        if beyond := [layer for layer in wanted or () if layer > depth]:
            raise TreeprobeError(
                f"{place}: {self.base} has no layer {beyond[0]}: its layers are 0 to {depth}."
            )
        return list(dict.fromkeys(wanted or range(depth + 1)))

    def require_head(self, place: str) -> None:
        cause = why_no_head(self.description)
        if self.config.hdf5:
            cause = "it is a file of vectors"
        elif self.encoding.variant != "pretrained":
            cause = "that variant has no trained head"
        if cause:
            raise TreeprobeError(
                f"{place}: {self.name} gives no surprisal, as {cause}. Use a causal or masked "
                "language model."
            )

    def require_rank(self, rank: int, place: str) -> None:
        if rank > self.shape[1]:
            raise TreeprobeError(
                f"{place}: rank {rank} is more than the {self.shape[1]} dimensions of {self.base}."
            )

    def require_fit(self, probe: Encoding, file: Path) -> None:
        """Refuse a probe that was trained on other vectors than this model makes."""
        self.layers([probe.layer], str(file))
        revision = self.encoding.revision or probe.revision  # unpinned: known after the download
        own = replace(self.encoding, layer=probe.layer, revision=revision)
        probe.require_same(own, str(file), f"the model {self.base}")

    def _described(self) -> dict[str, Any]:
        """The model's config.json, which in a project is fetched once."""
        if self.folder:
            path = self.folder / "config.json"
        else:
            source, revision = self.config.source, self.config.revision
            if not (path := SCRATCH / f"{digest_of([source, revision])}.json").is_file():
                from huggingface_hub import hf_hub_download

                with hub_errors(source, revision, f"config.yaml, key models.{self.base}"):
                    fetched = Path(
                        hf_hub_download(source, "config.json", revision=revision or None)
                    )
                if SCRATCH.is_dir():
                    write_text(path, fetched.read_text(encoding="utf-8"))
                path = fetched
        try:
            return dict(json.loads(path.read_bytes()))
        except ValueError as error:
            raise TreeprobeError(f"{path}: not valid JSON ({error}).") from error

    def _hdf5_shape(self) -> tuple[int, int]:
        from treeprobe._internal.inputs.hdf5 import hdf5_shape

        return hdf5_shape(next(iter(self.config.hdf5.values())))


def key_for(name: str, config: Config, place: object, **settings: Any) -> str:
    """A model's own name, or what the config calls one that is named by its hub id.

    The config learns of a hub model that it does not have yet, with the `settings`.
    """
    if not _HUB_ID.fullmatch(name):
        return name
    for key, entry in config.models.items():
        if entry.source == name and CHECKPOINT_MARK not in key:
            return key
    if (key := slug(name.partition("/")[2])) in config.models:
        key = slug(name.replace("/", "-"))
    entry = validate(ModelConfig, {"source": name, **settings}, place)
    if config.models.setdefault(key, entry) != entry:
        raise TreeprobeError(f"{place}: config.yaml has another model called {key}. Rename it.")
    return key


def model_for(encoding: Encoding, config: Config, place: object) -> str:
    """The name of the configured model that makes the vectors that a probe file needs."""
    if encoding.revision and not encoding.revision.startswith("sha256:"):  # it is on the hub
        parts = "revision", "pooling", "tokenization", "token_type", "start_token"
        key_for(encoding.model, config, place, **{part: getattr(encoding, part) for part in parts})
    for suffix, (base, entry) in product(SUFFIXES, config.models.items()):
        if encoding.model in (entry.source, base, Path(entry.source).resolve().name):
            name = f"{base}+{suffix}" if suffix else base
            with contextlib.suppress(TreeprobeError):
                Model.named(name, config).require_fit(encoding, Path())
                return name
    start = f", and 'start_token: {str(encoding.start_token).lower()}'"
    start *= encoding.start_token is not None
    raise TreeprobeError(
        f"{place}: the probe needs {encoding.model} at revision '{encoding.revision}', with "
        f"{encoding.pooling} pooling, {encoding.tokenization} tokenization and token type "
        f"{encoding.token_type}{start}. Define that under 'models' in config.yaml."
    )
