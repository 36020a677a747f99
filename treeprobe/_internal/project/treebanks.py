"""Resolves a treebank to its sources, and their splits to files on disk or downloads."""

import gzip
import hashlib
import re
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from treeprobe._internal.design.materials import Choosing, Share, TreebankSettings
from treeprobe._internal.errors import TreeprobeError, suggest
from treeprobe._internal.project import paths
from treeprobe._internal.project.config import SPLITS, Config, TreebankConfig, TreebankFile, catalog
from treeprobe._internal.storage.hashes import file_digest


class ScoredSet(NamedTuple):
    corpus: str
    split: str
    language: str


@dataclass
class Treebank:
    """One with `sources` has no files of its own. It is scored on the first of them, or on all.

    A source that is selected from is a treebank too, called `<treebank>+<its number>`.
    """

    name: str
    config: TreebankConfig
    _sources: list["Treebank"] = field(default_factory=list)  # each with files
    _chosen: Choosing = field(default_factory=Choosing)
    _key: str = ""  # in the config, of the treebank that has its files
    called: str = ""  # in messages, if it is in no config file

    @classmethod
    def named(cls, name: str, config: Config, place: str = "config.yaml") -> "Treebank":
        whole = _resolve(name.partition("+")[0], config, place, ())
        if found := [each for each in (whole, *whole._sources) if each.name == name]:
            return found[0]
        raise TreeprobeError(f"{place}: there is no treebank '{name}'.")

    @property
    def parts(self) -> list["Treebank"]:
        return self._sources or [self]

    def file(self, split: str) -> TreebankFile:
        """The first, if the split has several."""
        return self.files(split)[0]

    def files(self, split: str) -> list[TreebankFile]:
        if not (files := (base := self.parts[0]).config.files(split)):
            mend = " Or give 'dev_share: 0.1', to hold out a tenth of 'train'." * (split == "dev")
            raise TreeprobeError(f"{base._place}: '{split}' is needed.{mend}")
        return files

    @property
    def _place(self) -> str:
        return self.called or f"config.yaml, key treebanks.{self._key or self.name}"

    @cached_property
    def scored_splits(self) -> list[str]:
        return self._held_out_splits or ["dev"]

    @property
    def _held_out_splits(self) -> list[str]:
        return [split for split in SPLITS[1:] if self.parts[0].config.files(split)]

    def local_path(self, split: str) -> Path | None:
        return self._on_disk(self.file(split))

    def _on_disk(self, file: TreebankFile) -> Path | None:
        folder = (base := self.parts[0]).config.folder
        path = file.path or (folder and Path(PurePosixPath(file.url).name))
        if not path:
            return None
        path = (folder or Path()).expanduser() / path.expanduser()
        if not path.is_file():
            raise TreeprobeError(f"{base._place}: no file {path} exists.")
        return path

    def file_paths(self, split: str) -> list[Path | str]:
        """A file of the user's, or else where its download will be."""
        return [
            self._on_disk(file) or paths.DOWNLOAD.format(sha256=file.sha256)
            for file in self.files(split)
        ]

    def checksums(self, split: str) -> list[str]:
        checksums = []
        for file in self.files(split):
            found = file_digest(path) if (path := self._on_disk(file)) else file.sha256
            if file.sha256 not in ("", found):
                raise TreeprobeError(
                    f"{path}: its SHA-256 is {found}, not the pinned {file.sha256}. Download it "
                    "again, or list your own files as the treebank's 'train', 'dev' and 'test'."
                )
            checksums.append(found)
        return checksums

    def choosing(self, split: str) -> Choosing:
        """A cap is on training alone."""
        own = self.parts[0]._chosen
        cap, place = own.cap if split == "train" else None, own.place and f"{own.place} ({split})"
        return own.model_copy(update={"cap": cap, "place": place})

    def share(self, split: str) -> Share | None:
        dev_share = self.parts[0].config.dev_share if split != "test" else None
        return Share(dev_share=dev_share, is_dev=split == "dev") if dev_share else None

    def reading(self, split: str) -> TreebankSettings:
        return TreebankSettings(
            sha256=self.checksums(split),
            punctuation=self.config.punctuation,
            choosing=self.choosing(split),
            share=self.share(split),
        )

    def sha256(self, split: str) -> str:
        """Its file's; or else a hash of all the files and choices that make it up."""
        made_of = self.checksums(split)
        if share := self.share(split):
            made_of.append(share.model_dump_json())
        if (
            chosen := self.choosing(split)
            .model_dump_json(exclude={"place"}, exclude_defaults=True)
            .strip("{}")
        ):
            made_of.append(chosen)
        for added in self.parts[1:] if split == "train" else ():
            made_of += map(added.sha256, ["train", *added._held_out_splits])
        if split != "train":
            made_of += (part.sha256(split) for part in self._scored_in(split)[1:])
        return hashlib.sha256(" ".join(made_of).encode()).hexdigest() if made_of[1:] else made_of[0]

    @property
    def full_credit(self) -> str:
        own = dict.fromkeys(part.config.credit for part in self.parts)
        return self.config.credit or ". ".join(filter(None, own))

    @property
    def provenance(self) -> dict[str, object]:
        """What a probe that is trained on it records."""
        sha256 = {split: self.sha256(split) for split in SPLITS[:2]}
        sources = [
            {"name": each._key, "credit": each.config.credit, "sha256": each.checksums("train")}
            | each._chosen.model_dump(exclude={"place"}, exclude_defaults=True)
            | each._recorded_language
            for each in self._sources
        ]
        own = {"name": self.name, "credit": self.full_credit, "sha256": sha256}
        return own | ({"sources": sources} if sources else self._recorded_language)

    @property
    def _recorded_language(self) -> dict[str, object]:
        """Not one that the catalog gives: a change to the record would train a probe again."""
        language = self.config.language
        is_known = language == catalog_language(self._key, self.config.credit)
        return {} if is_known or not language else {"language": language}

    def corpus(self, split: str) -> str:
        return paths.TREEBANK_CORPUS.format(treebank=self.parts[0].name, split=split)

    @property
    def training_corpora(self) -> list[str]:
        """Train, each dev set, and the train of each added source."""
        dev = (part.corpus("dev") for part in self._scored_in("dev"))
        return [self.corpus("train"), *dev, *(part.corpus("train") for part in self.parts[1:])]

    @property
    def dev_languages(self) -> list[str]:
        """Of each dev set, if there are several."""
        parts = self._scored_in("dev")
        return [part.config.language or "" for part in parts] if parts[1:] else []

    @property
    def languages(self) -> list[str]:
        """None, unless every source states its own."""
        own = [part.config.language or "" for part in self.parts]
        return list(dict.fromkeys(own)) if all(own) else []

    @property
    def scored_sets(self) -> list[ScoredSet]:
        return [
            ScoredSet(part.corpus(split), split, part.config.language or "")
            for split in self.scored_splits
            for part in self._scored_in(split)
        ]

    def _scored_in(self, split: str) -> list["Treebank"]:
        """The parts whose dev or test sets are this treebank's."""
        first, *others = self.parts if self.config.score_on == "all" else self.parts[:1]
        return [first, *(part for part in others if split in part._held_out_splits)]

    @property
    def test_corpus(self) -> list[str]:
        return [self.corpus("test")] if "test" in self._held_out_splits else []

    @property
    def added_held_out(self) -> list[str]:
        """Whole, as a selection may leave one of them empty."""
        return [
            paths.TREEBANK_CORPUS.format(treebank=source._key, split=split)
            for source in self.parts[1:]
            for split in source._held_out_splits
        ]

    def words(self, split: str) -> int | None:
        """Its size before any selection, if that is known before a download."""
        sizes = [
            file.words or _words_in(Path(path))
            for file, path in zip(self.files(split), self.file_paths(split), strict=True)
        ]
        share = self.share(split)
        part = (share.dev_share if share.is_dev else 1 - share.dev_share) if share else 1
        return None if None in sizes else round(part * sum(filter(None, sizes)))


def catalog_language(name: str, credit: str) -> str | None:
    """That of the catalog's treebank, unless a config has given its name to another."""
    entry = catalog()["treebanks"].get(name, {})
    return entry.get("language") if entry.get("credit") == credit else None


def _resolve(name: str, config: Config, place: str, above: tuple[str, ...]) -> Treebank:
    if name not in config.treebanks:
        raise TreeprobeError(
            f"{place}: there is no treebank '{name}'. {suggest(name, config.treebanks)} "
            "Define others under 'treebanks' in config.yaml."
        )
    if name in above:
        raise TreeprobeError(f"{place}: '{name}' leads back to this treebank. Give it a new name.")
    parts: list[Treebank] = []
    for number, source in enumerate(config.treebanks[name].sources, start=1):
        place = f"config.yaml, key treebanks.{name}.sources[{number}]"
        found = _resolve(source.treebank, config, place, (*above, name)).parts
        if source.select or source.cap:
            if len(found) > 1:
                raise TreeprobeError(
                    f"{place}: '{source.treebank}' has several sources. List them here, each with "
                    "its own 'select' and 'cap'."
                )
            earlier = found[0]._chosen
            chosen = Choosing(
                selections=[*earlier.selections, *filter(None, [source.select])],
                cap=min(filter(None, [earlier.cap, source.cap]), default=None),
                place=place,
            )
            found = [replace(found[0], name=f"{name}+{number}", _chosen=chosen)]
        for each in found:
            if any(_are_alike(each, other) for other in parts):
                raise TreeprobeError(f"{place}: '{each._key}' is there twice.")
        parts += found
    return Treebank(name, config.treebanks[name], parts, _key=name)


def _are_alike(first: Treebank, second: Treebank) -> bool:
    """A cap's draw is fixed, so two caps of one selection share their sentences."""
    return (first._key, first._chosen.selections) == (second._key, second._chosen.selections)


def _words_in(path: Path) -> int | None:
    return _count_words(path.absolute(), path.stat().st_mtime_ns) if path.is_file() else None


@cache
def _count_words(path: Path, date: int) -> int | None:
    data = path.read_bytes()
    try:
        data = gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data
    except Exception:  # the job that reads the file says what is wrong with it
        return None
    return len(re.findall(rb"(?m)^\d+\t", data))
