"""Finds the file of a probe: one that ships, one that the user has, or one to train."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from treeprobe._internal.design import defaults
from treeprobe._internal.design.language_fit import Learnt
from treeprobe._internal.design.objectives import Loss, Objective, Task, Training, has_rank
from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.findings.scores import DevScore, dev_score_beside
from treeprobe._internal.language.languages import scripts_of
from treeprobe._internal.project import paths
from treeprobe._internal.project.config import Config, catalog
from treeprobe._internal.project.layers import Layer
from treeprobe._internal.project.models import Model
from treeprobe._internal.project.treebanks import Treebank, catalog_language
from treeprobe._internal.storage.encoding import Encoding
from treeprobe._internal.storage.stamps import MOST_HEADER_BYTES, STAMP_KEY, read_stamp


@dataclass(frozen=True)
class ProbeSpec:
    """One probe that the workflow can train."""

    model: str
    treebank: str
    layer: Layer
    rank: int
    seed: int
    task: str = "distance"

    def path(self, pattern: str = paths.PROBE, **more: str) -> str:
        return pattern.format(**asdict(self), **more)

    def for_task(self, task: str) -> "ProbeSpec":
        return replace(self, task=task, rank=self.rank if has_rank(task) else 0)


@dataclass(frozen=True)
class StudyProbe:
    model: str
    layer: Layer
    point: ProbeSpec | None = None
    file: Path | None = None  # None: the workflow trains it

    @property
    def name(self) -> str:
        if self.point:
            return self.point.path(paths.PROBE_NAME)
        return paths.slug(self.file.stem if self.file else "")

    @property
    def path(self) -> str | Path:
        """Of one that ships or that the study names, or else of the one that is trained."""
        return self.file or (self.point.path() if self.point else "")

    @cached_property
    def dev_score(self) -> DevScore | None:
        return dev_score_beside(self.file) if self.file else None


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


def usual_probe(
    task: Task,
    model: Model,
    layer: int | None,
    language: str | None = None,
    loss: Loss | None = None,
    treebank: str = "",
    beside: Path | None = None,
) -> Path | None:
    """Of those that ship for the model, the one that suits best. A `treebank` is only preferred.

    A probe to use `beside` another that ships must share a source with it, as treebanks differ in
    their labels and their roots.
    """
    other = shipped_probes().get(beside) if beside else None
    treebank = other["treebank"]["name"] if other else treebank
    fitting = {
        path: _suitability(header, language, treebank)
        for path, header in shipped_probes().items()
        if header["task"] == task
        and layer in (None, header["encoding"].layer)
        and loss in (None, "head" if objective_of(header).head_weight else "l1")
        and replace(header["encoding"], layer=0) == model.encoding
        and (not other or _sources_of(header) & _sources_of(other))
    }
    return max(fitting, key=fitting.__getitem__, default=None)


def _sources_of(header: Mapping[str, Any]) -> set[str]:
    return {each["name"] for each in header["treebank"].get("sources") or [header["treebank"]]}


def _suitability(header: Mapping[str, Any], language: str | None, treebank: str) -> tuple[int, ...]:
    """The most important first. The last three keep the probes that were the defaults."""
    languages = languages_of(header)
    has_language = not language or language in languages
    return (
        header["treebank"]["name"] == treebank,
        has_language,
        -len(languages) if has_language else len(languages),  # its own, or else the most
        not objective_of(header).head_weight,
        -len(header["treebank"].get("sources", ())),
        header["rank"],
    )


def languages_of(header: Mapping[str, Any]) -> list[str]:
    """Those that a probe was trained on. None, unless each source's is known."""
    treebank = header.get("treebank", {})
    found = [
        each.get("language") or catalog_language(each.get("name", ""), each.get("credit", "")) or ""
        for each in treebank.get("sources") or [treebank]
    ]
    return list(dict.fromkeys(found)) if all(found) else []


def learnt_by(header: Mapping[str, Any], name: str, model: Model, is_assumed: bool) -> Learnt:
    """`is_assumed` says that the probe is the model's default, with no language stated."""
    languages = languages_of(header)
    return Learnt(
        model=model.learnt.model,
        probe=name,
        languages=languages,
        scripts=header.get("scripts") or scripts_of(languages),  # an older file records none
        is_assumed=is_assumed and len(languages) == 1 and not model.config.language,
    )


def usual_treebank(model: Model, language: str | None, config: Config) -> str:
    """That of the probe that ships for this language; or else any treebank of the language."""
    if not language:
        return defaults.TREEBANK
    shipped = usual_probe("distance", model, None, language)
    if shipped and language in languages_of(header := shipped_probes()[shipped]):
        return str(header["treebank"]["name"])
    own = (name for name, entry in config.treebanks.items() if entry.language == language)
    return next(own, defaults.MULTILINGUAL_TREEBANK)


def objective_of(header: Mapping[str, Any]) -> Objective:
    weight = header.get("recipe", {}).get("head_weight", 0)
    return Objective(header["task"], weight, header.get("control_task", False))


def needs_spaces_put_back(header: Mapping[str, Any]) -> bool:
    """Whether the probe may have learnt text without spaces from vectors that had some put in.

    A probe with no such record does not say its language, unless its treebank is in the catalog.
    """
    is_in_catalog = header.get("treebank", {}).get("name") in catalog()["treebanks"]
    return not header.get("reads_joined_text", is_in_catalog)


def file_or_shipped(path: Path) -> Path:
    """A shipped probe may be given by its name."""
    named = {file.stem: file for file in shipped_probes()}
    if path.is_file() or path.suffix == ".safetensors" or len(path.parts) > 1:
        return path
    if str(path) not in named:
        raise TreeprobeError(
            f"There is no probe file {path}, and no probe of that name ships. These do: "
            f"{', '.join(named)}."
        )
    return named[str(path)]


def find_shipped(point: ProbeSpec, config: Config) -> Path | None:
    """The shipped probe that training at this point would make again, if there is one."""
    if not config.shipped_probes or config.training != Training() or isinstance(point.layer, str):
        return None
    encoding = replace(Model.named(point.model, config).encoding, layer=point.layer)
    treebank = Treebank.named(point.treebank, config)
    for path, header in shipped_probes().items():
        rank = header["rank"] if has_rank(header["task"]) else 0
        found = header["encoding"], str(objective_of(header)), rank, header["seed"]
        if found == (encoding, point.task, point.rank, point.seed) and all(
            treebank.sha256(split) == sha256
            for split, sha256 in header["treebank"]["sha256"].items()
        ):
            return path
    return None


def label_probe_for(probe: StudyProbe, config: Config, place: object) -> StudyProbe:
    """A shipped probe takes the one that ships for its layer; any other, its own treebank's."""
    header = read_header(probe.file) if probe.file else {}
    if probe.file in shipped_probes():
        model = Model.named(probe.model, config)
        if path := usual_probe("labels", model, header["encoding"].layer, beside=probe.file):
            return StudyProbe(probe.model, probe.layer, file=path)
    treebank = probe.point.treebank if probe.point else header.get("treebank", {}).get("name")
    if treebank not in config.treebanks:
        lack = f"config.yaml has no treebank '{treebank}'" if treebank else "its file names none"
        raise TreeprobeError(
            f"{place}, key pairs: a 'relation' needs a label probe from the treebank of "
            f"{probe.name}, and {lack}."
        )
    point = ProbeSpec(probe.model, treebank, probe.layer, 0, 0, "labels")
    return StudyProbe(probe.model, probe.layer, point, find_shipped(point, config))
