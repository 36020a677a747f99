"""Finds the file of a probe: one that ships, one that the user has, or one to train."""

import json
from dataclasses import asdict, dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from treeprobe._project import paths
from treeprobe._project.config import Config, Training
from treeprobe._project.models import Model
from treeprobe._project.treebanks import Treebank
from treeprobe.core._stored.encoding import Encoding
from treeprobe.core._stored.stamps import STAMP_KEY, read_stamp
from treeprobe.core.errors import TreeprobeError

MOST_HEADER_BYTES = 10_000_000


@dataclass(frozen=True)
class Point:
    """One probe that the workflow can train."""

    model: str
    treebank: str
    layer: int
    rank: int
    seed: int
    task: str = "distance"

    def path(self, pattern: str = paths.PROBE, **more: str) -> str:
        return pattern.format(**asdict(self), **more)


@dataclass(frozen=True)
class StudyProbe:
    model: str
    layer: int
    point: Point | None = None
    file: Path | None = None  # None: the workflow trains it

    @property
    def name(self) -> str:
        if self.point:
            return self.point.path(paths.PROBE_NAME)
        return paths.slug(self.file.stem if self.file else "")


def read_header(path: Path) -> dict[str, Any]:
    """A probe's stamp and rank, read without NumPy."""
    if not path.is_file():
        raise TreeprobeError(f"There is no probe file {path}.")
    with path.open("rb") as file:
        size = min(int.from_bytes(file.read(8), "little"), MOST_HEADER_BYTES)
        try:
            header = json.loads(file.read(size))
            rank = header["projection"]["shape"][1]
            record = read_stamp(header["__metadata__"][STAMP_KEY], "probe", path)
        except (ValueError, KeyError, TypeError) as error:
            raise TreeprobeError(
                f"{path}: not a treeprobe probe. Convert a .params file with "
                "'treeprobe import-probe'."
            ) from error
    return record | {"rank": rank, "encoding": Encoding(**record["encoding"])}


@cache
def shipped_probes() -> dict[Path, dict[str, Any]]:
    files = sorted((paths.WORKFLOW / "probes").glob("*.safetensors"))
    return {path: read_header(path) for path in files}


def find_shipped(point: Point, config: Config) -> Path | None:
    """The shipped probe that training at this point would make again, if there is one."""
    if not config.shipped_probes or config.training != Training():
        return None
    encoding = replace(Model.named(point.model, config).encoding, layer=point.layer)
    treebank = Treebank.named(point.treebank, config)
    for path, header in shipped_probes().items():
        found = header["encoding"], header["task"], header["rank"], header["seed"]
        if found == (encoding, point.task, point.rank, point.seed) and all(
            treebank.sha256(split) == sha256
            for split, sha256 in header["treebank"]["sha256"].items()
        ):
            return path
    return None
