"""Resolves a treebank's split to a file on disk or a download."""

import gzip
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath

from treeprobe._project import paths
from treeprobe._project.config import SPLITS, Config, TreebankConfig, TreebankFile
from treeprobe.core._stored.hashes import file_digest
from treeprobe.core.errors import TreeprobeError, suggest


@dataclass
class Treebank:
    name: str
    config: TreebankConfig

    @classmethod
    def named(cls, name: str, config: Config, place: str = "config.yaml") -> "Treebank":
        if name not in config.treebanks:
            raise TreeprobeError(
                f"{place}: there is no treebank '{name}'. {suggest(name, config.treebanks)} "
                "Define others under 'treebanks' in config.yaml."
            )
        return cls(name, config.treebanks[name])

    def file(self, split: str) -> TreebankFile:
        file: TreebankFile | None = getattr(self.config, split)
        if file is None:
            raise TreeprobeError(f"config.yaml, key treebanks.{self.name}: '{split}' is needed.")
        return file

    @cached_property
    def scored_splits(self) -> list[str]:
        return [split for split in SPLITS[1:] if getattr(self.config, split)] or ["dev"]

    def local_path(self, split: str) -> Path | None:
        file, folder = self.file(split), self.config.folder
        path = file.path or (folder and Path(PurePosixPath(file.url).name))
        if not path:
            return None
        path = (folder or Path()).expanduser() / path.expanduser()
        if not path.is_file():
            raise TreeprobeError(f"config.yaml, key treebanks.{self.name}: no file {path} exists.")
        return path

    def sha256(self, split: str) -> str:
        pinned, path = self.file(split).sha256, self.local_path(split)
        if path and pinned not in ("", found := file_digest(path)):
            raise TreeprobeError(
                f"{path}: its SHA-256 is {found}, not the pinned {pinned}. Download it again, or "
                "list your own files as the treebank's 'train', 'dev' and 'test'."
            )
        return file_digest(path) if path else pinned

    @property
    def _provenance(self) -> dict[str, object]:
        """What a probe that is trained on it records."""
        sha256 = {split: self.sha256(split) for split in SPLITS[:2]}
        return {"name": self.name, "credit": self.config.credit, "sha256": sha256}

    def corpus(self, split: str) -> str:
        return paths.TREEBANK_CORPUS.format(treebank=self.name, split=split)

    def words(self, split: str) -> int | None:
        """Its size, if that is known before a download."""
        file = self.file(split)
        path = self.local_path(split) or Path(paths.DOWNLOAD.format(sha256=file.sha256))
        if file.words or not path.is_file():
            return file.words
        data = path.read_bytes()
        try:
            data = gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data
        except Exception:  # the job that reads the file says what is wrong with it
            return None
        return len(re.findall(rb"(?m)^\d+\t", data))
