"""The catalog of published suites, and the names in `studies` that stand for several."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import yaml

from treeprobe._internal.errors import TreeprobeError, suggest
from treeprobe._internal.inputs.conditions import Source
from treeprobe._internal.inputs.suites import SUITE_SUFFIXES
from treeprobe._internal.project import paths
from treeprobe._internal.project.config import Config


@dataclass(frozen=True)
class ListedSuite:
    collection: str
    file: str
    sha256: str
    conditions: list[str]
    credit: str
    home: str  # its collection's address

    @property
    def path(self) -> Path:
        return Path(paths.SUITE_DOWNLOAD.format(sha256=self.sha256))

    @property
    def sources(self) -> dict[str | None, Source]:
        """With no rows, whether or not it has been downloaded."""
        return {name: Source(self.path) for name in self.conditions}

    def url(self, config: Config) -> str:
        return f"{config.mirrors.get(self.collection, self.home).rstrip('/')}/{self.file}"


@cache
def listed_suites() -> dict[str, ListedSuite]:
    """By names such as syntaxgym/cleft."""
    text = Path(__file__).with_name("suites.yaml").read_text(encoding="utf-8")
    return {
        f"{name}/{Path(file).stem}": ListedSuite(
            name, file, **entry, credit=own["credit"], home=own["url"]
        )
        for name, own in yaml.load(text, yaml.BaseLoader).items()
        for file, entry in own["files"].items()
    }


def suite_url(sha256: str, config: Config) -> str:
    return next(each for each in listed_suites().values() if each.sha256 == sha256).url(config)


def find_suite(name: str) -> Path | None:
    """A suite's file, or its name in the catalog."""
    if name in listed_suites():
        return Path(name)
    places = (Path(name), Path("studies") / name) if name.lower().endswith(SUITE_SUFFIXES) else ()
    return next(filter(Path.is_file, places), None)


def suites_under(name: str) -> list[str]:
    """Those in a folder, or else those of a collection."""
    for folder in filter(Path.is_dir, (Path("studies") / name, Path(name))):
        if files := [f for f in sorted(folder.iterdir()) if f.suffix.lower() in SUITE_SUFFIXES]:
            return list(map(str, files))
    return [key for key, each in listed_suites().items() if each.collection == name]


def require_known_mirrors(config: Config) -> None:
    known = {each.collection for each in listed_suites().values()} if config.mirrors else set()
    for name in config.mirrors.keys() - known:
        raise TreeprobeError(
            f"config.yaml, key mirrors: there is no collection '{name}'. {suggest(name, known)}"
        )
