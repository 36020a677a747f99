"""What a call to `Prober.train` asks for, checked before any work starts."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator

from treeprobe._internal.api.probe_choice import model_called
from treeprobe._internal.design import defaults
from treeprobe._internal.design.objectives import OTHER_TASKS, Loss, Objective, Task
from treeprobe._internal.errors import TreeprobeError, suggest
from treeprobe._internal.language.languages import language_name
from treeprobe._internal.project.config import Config, Index, Layers, load_config
from treeprobe._internal.project.layers import BEST
from treeprobe._internal.project.models import Model
from treeprobe._internal.project.probes import usual_treebank
from treeprobe._internal.project.treebanks import Treebank
from treeprobe._internal.running.warnings import joined, warn
from treeprobe._internal.settings import Count, OneOrMore, Settings, validate

GivenTreebank = str | Path | Mapping[str, Any] | None

PLACE = "Training"
DEV_SHARE = 0.1  # of a treebank that comes with no dev file
_UD_FILE = re.compile(r"([a-z]{2,3})_\w+-ud-")  # as in de_gsd-ud-train.conllu


def _as_list(value: Any) -> Any:
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else value


def _all_if_best(value: Any) -> Any:
    return "all" if value is None or (isinstance(value, str) and value == BEST) else _as_list(value)


class _Options(Settings):
    layers: Annotated[Layers, BeforeValidator(_all_if_best)]
    loss: Loss
    tasks: Annotated[OneOrMore[Task], BeforeValidator(_as_list)]
    rank: Count | None
    seed: Index


@dataclass
class TrainingRequest:
    model: Model
    treebank: Treebank
    layers: list[int]  # the best of them is taken
    objectives: list[Objective]  # the distance probe's first
    rank: int
    seed: int
    config: Config


def read_request(
    name: str, treebank: GivenTreebank, language: str | None, given: Mapping[str, Any], **keys: Any
) -> TrainingRequest:
    """`given` has the keys of config.yaml, and `keys` are the call's other arguments."""
    options, model = validate(_Options, keys, PLACE), model_called(name, given)
    if model.config.hdf5:
        raise TreeprobeError(f"{model.base} is a file of vectors. Train its probes in a sweep.")
    config = load_config(given)
    treebank = usual_treebank(model, language, config) if treebank is None else treebank
    if isinstance(treebank, str) and treebank in config.treebanks:
        bank = Treebank.named(treebank, config)
    else:
        called, entry = _own_treebank(treebank, language, config)
        treebanks = {**(given.get("treebanks") or {}), called: entry}
        config = load_config({**given, "treebanks": treebanks}, PLACE)
        bank = replace(Treebank.named(called, config), called="The treebank")
    if language and bank.languages and language not in bank.languages:
        warn(
            f"The treebank {bank.name} is in {joined(list(map(language_name, bank.languages)))}, "
            f"and you stated {language_name(language)}. The probe will have no score for that "
            "language, and may do badly on it. If you have a treebank of it, give that one."
        )
    bank.sha256("train"), bank.sha256("dev")  # a missing file is refused before any download
    layers = sorted(model.layers(options.layers, PLACE))
    model.require_rank(rank := options.rank or min(defaults.RANK, model.shape[1]), PLACE)
    distance = Objective("distance", defaults.HEAD_WEIGHT * (options.loss == "head"))
    others = [Objective(task) for task in OTHER_TASKS if task in options.tasks]
    return TrainingRequest(model, bank, layers, [distance, *others], rank, options.seed, config)


def _own_treebank(
    given: str | Path | Mapping[str, Any], language: str | None, config: Config
) -> tuple[str, dict[str, Any]]:
    """Its name, and its entry in a config."""
    if isinstance(given, Mapping):
        entry = {key: _as_text(value) for key, value in given.items() if value is not None}
        if "folder" in entry and not entry.keys() & {"train", "sources"}:
            entry = _files_in(Path(entry.pop("folder")).expanduser()) | entry
    elif (path := Path(given).expanduser()).is_dir():
        entry = _files_in(path)
    elif path.is_file():
        entry = {"train": str(path)}
    else:
        raise TreeprobeError(
            f"There is no treebank '{given}', nor such a file or folder. "
            + suggest(str(given), config.treebanks)
        )
    if "sources" in entry:
        return "own", entry
    file = Path(entry["train"]).name if isinstance(entry.get("train"), str) else "own"
    named = _UD_FILE.match(file)
    entry.setdefault("language", named[1] if named else language)
    if "dev" not in entry:
        entry.setdefault("dev_share", DEV_SHARE)
    name = re.sub(r"[^A-Za-z0-9_]+", "-", re.split(r"-ud-|\.", file)[0]).strip("-") or "own"
    return f"own-{name}" if name in config.treebanks else name, entry


def _as_text(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return list(map(_as_text, value))
    return str(value) if isinstance(value, Path) else value


def _files_in(folder: Path) -> dict[str, Any]:
    """By split, those whose names say it, as Universal Dependencies names its files."""
    files = sorted(path for path in folder.glob("*.conll*") if not path.name.startswith("."))
    entry: dict[str, Any] = {}
    for split in ("train", "dev", "test"):
        if own := [str(path) for path in files if split in re.split(r"[\W_]+", path.name.lower())]:
            entry[split] = own if own[1:] else own[0]
    if "train" not in entry:
        raise TreeprobeError(
            f"{folder}: no CoNLL-U file there has 'train' in its name. If one file has all the "
            "training sentences, give that file as the treebank. If this is a treebank from the "
            "catalog, give its name, and put 'treebanks: {NAME: {folder: FOLDER}}' in config.yaml."
        )
    return entry
