"""config.yaml: its keys, and its safe reader. See docs/reference/configuration.md."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import yaml
from pydantic import AfterValidator, BeforeValidator, Field, TypeAdapter, model_validator

from treeprobe._internal.design import defaults
from treeprobe._internal.design.materials import Selection
from treeprobe._internal.design.objectives import Loss, Task, Training, TrueFalseOrAuto
from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.inputs.yaml_files import YamlReader
from treeprobe._internal.language.languages import Language
from treeprobe._internal.project.paths import is_plain_name
from treeprobe._internal.settings import Count, OneOrMore, Settings, validate
from treeprobe._internal.storage.encoding import Device, Pooling, Precision, Storage, Tokenization

SPLITS = ("train", "dev", "test")
MOST_BYTES = 300_000
MOST_VALUES = 100_000
_NULLS = ("", "~", "null", "Null", "NULL")


def _plain(name: str) -> str:
    if not is_plain_name(name):
        raise ValueError(f"'{name}' names a folder, so use only letters, digits, '.', '_' and '-'.")
    return name


def _layers(value: Any) -> Any:
    return None if value == "all" else value if isinstance(value, list) else [value]


Name = Annotated[str, AfterValidator(_plain)]
TreebankName = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]+$")]  # dots part a probe's name
Index = Annotated[int, Field(ge=0)]
HeadWeight = Annotated[float, Field(ge=0.001, le=1000)]
Seeds = Annotated[OneOrMore[Index], Field(min_length=1)]
Layers = Annotated[Annotated[list[Index], Field(min_length=1)] | None, BeforeValidator(_layers)]


class ModelConfig(Settings):
    source: str = ""
    revision: str = ""
    pooling: Pooling = "mean"
    tokenization: Tokenization = "standard"
    token_type: Index = 0
    trust_remote_code: bool = False
    hdf5: dict[str, Path] = {}
    depth: Index | None = None
    width: Count | None = None
    start_token: TrueFalseOrAuto = None
    language: Language | None = None  # of a model that knows only one

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        if bool(self.source) == bool(self.hdf5):
            raise ValueError("give either 'source' (a hub name or a folder) or 'hdf5'.")
        return self


class TreebankFile(Settings):
    path: Path | None = None
    url: str = ""
    sha256: Annotated[str, Field(pattern="^([0-9a-f]{64})?$")] = ""
    words: Count | None = None

    @model_validator(mode="after")
    def _pinned(self) -> Self:
        if bool(self.path) == bool(self.url) or (self.url and not self.sha256):
            raise ValueError("give either a path, or a 'url' with its 'sha256'.")
        return self


def _path_or_url(value: Any) -> Any:
    return {"url" if "://" in value else "path": value} if isinstance(value, str) else value


_File = Annotated[TreebankFile, BeforeValidator(_path_or_url)]
_FILE: TypeAdapter[TreebankFile] = TypeAdapter(_File)
_FILES: TypeAdapter[list[TreebankFile]] = TypeAdapter(Annotated[list[_File], Field(min_length=1)])


def _one_or_several(value: Any) -> Any:
    """A plain union would report a fault once for each of its branches."""
    reader = _FILES if isinstance(value, list) else _FILE
    return None if value is None else reader.validate_python(value)


Split = Annotated[TreebankFile | list[TreebankFile] | None, BeforeValidator(_one_or_several)]


class _Source(Settings):
    treebank: str
    select: Selection | None = None
    cap: Count | None = None


def _by_name(value: Any) -> Any:
    return {"treebank": value} if isinstance(value, str) else value


class TreebankConfig(Settings):
    train: Split = None
    dev: Split = None
    test: Split = None
    dev_share: Annotated[float, Field(gt=0, le=0.5)] | None = None
    folder: Path | None = None
    punctuation: list[str] = []
    credit: str = ""
    language: Language | None = None
    sources: OneOrMore[Annotated[_Source, BeforeValidator(_by_name)]] = []
    score_on: Literal["first", "all"] = "first"  # of its sources

    @model_validator(mode="after")
    def _files_or_sources(self) -> Self:
        if self.sources and (own := self.model_fields_set - {"sources", "credit", "score_on"}):
            raise ValueError(
                f"this treebank is made of 'sources', so '{min(own)}' belongs to one of those: "
                f"{', '.join(source.treebank for source in self.sources)}."
            )
        if self.dev and self.dev_share:
            raise ValueError("give 'dev', or else 'dev_share' to hold some of 'train' out.")
        return self

    def files(self, split: str) -> list[TreebankFile]:
        own = getattr(self, "train" if split == "dev" and self.dev_share else split)
        return own if isinstance(own, list) else [own] if own else []


_Baseline = Literal["linear", "layer0", "decay0", "proj0", "untrained", "control"]


class OverTraining(Settings):
    revisions: OneOrMore[Annotated[str, Field(min_length=1)]] = []
    checkpoints: OneOrMore[Annotated[str, Field(min_length=1)]] = []

    @model_validator(mode="after")
    def _one_list(self) -> Self:
        if self.revisions and self.checkpoints:
            raise ValueError("give 'revisions' on the hub or 'checkpoints' in folders, not both.")
        return self


class Sweep(OverTraining):
    models: Annotated[OneOrMore[str], Field(min_length=1)]
    treebank: str = defaults.TREEBANK
    layers: Layers = None
    ranks: Annotated[OneOrMore[Count], Field(min_length=1)] = [defaults.RANK]
    seeds: Seeds = [0]
    tasks: Annotated[OneOrMore[Task], Field(min_length=1)] = ["distance"]
    losses: Annotated[OneOrMore[Loss], Field(min_length=1)] = ["l1"]
    head_weights: Annotated[OneOrMore[HeadWeight], Field(min_length=1)] = [defaults.HEAD_WEIGHT]
    baselines: OneOrMore[_Baseline] = ["linear"]
    transfer: OneOrMore[str] = []

    @model_validator(mode="after")
    def _keys_apply(self) -> Self:
        for name, key in (("labels", "tasks"), ("head", "losses"), ("control", "baselines")):
            if name in getattr(self, key) and "distance" not in self.tasks:
                raise ValueError(f"'{name}' needs a distance probe. Add distance to 'tasks'.")
        if (self.revisions or self.checkpoints) and self.models[1:]:
            raise ValueError("'revisions' and 'checkpoints' are those of one model. List only it.")
        if "head_weights" in self.model_fields_set and "head" not in self.losses:
            raise ValueError("'head_weights' are those of the head loss. Add head to 'losses'.")
        return self


class SurprisalConfig(Settings):
    models: OneOrMore[str] = []
    boundaries: bool = True
    start_token: bool = True
    leading_space: bool = False


class Config(Settings):
    studies: OneOrMore[str] = []
    sweeps: dict[Name, Sweep] = {}
    measures: OneOrMore[Path] = []  # the folders of further ones
    models: dict[Name, ModelConfig] = {}
    treebanks: dict[TreebankName, TreebankConfig] = {}
    training: Training = Training()
    shipped_probes: bool = True
    device: Device = "auto"
    layers_per_job: Annotated[
        Count | None, BeforeValidator(lambda value: None if value == "auto" else value)
    ] = None
    storage: Storage = "float32"
    precision: Precision = "float32"
    controls: Literal["standard", "full"] = "standard"
    surprisal: SurprisalConfig = SurprisalConfig()
    mirrors: dict[str, str] = {}  # by collection of suites, an address in place of the catalog's


@cache
def catalog() -> dict[str, dict[str, dict[str, Any]]]:
    """GUM has a file of its own, as it lists each of its 82 documents twice."""
    found, gum = (
        yaml.load(Path(__file__).with_name(name).read_bytes(), yaml.CSafeLoader)
        for name in ("catalog.yaml", "catalog_gum.yaml")
    )
    return {"models": found["models"], "treebanks": found["treebanks"] | gum["treebanks"]}


def load_config(given: Mapping[str, Any], source: str = "config.yaml") -> Config:
    """Validate a config, with the catalog's models and treebanks filled in."""
    merged = {key: value for key, value in given.items() if value is not None}
    for section, complete in (("models", _complete_model), ("treebanks", _complete_treebank)):
        own = merged.get(section, {})
        if isinstance(own, Mapping):
            completed = {name: complete(name, entry) for name, entry in own.items()}
            merged[section] = catalog()[section] | completed
    return validate(Config, merged, source)


def _complete_model(name: str, entry: Any) -> Any:
    """An entry inherits the pins of the catalog model with its source, or else its name."""
    entry = {"source": entry} if isinstance(entry, str) else entry
    if not isinstance(entry, Mapping) or "hdf5" in entry:
        return entry
    models = catalog()["models"]
    source = entry.get("source") or models.get(name, {}).get("source")
    return next((known for known in models.values() if known["source"] == source), {}) | dict(entry)


def _complete_treebank(name: str, entry: Any) -> Any:
    if not isinstance(entry, Mapping) or any(key in entry for key in (*SPLITS, "sources")):
        return entry
    return catalog()["treebanks"].get(name, {}) | dict(entry)


def local_config() -> dict[str, Any]:
    """The config of the project in the current folder, if there is one."""
    content = read_config_file(Path("config.yaml")) if Path("config.yaml").is_file() else {}
    return {key: content[key] for key in Config.model_fields if content.get(key)}


def read_config_file(path: Path) -> dict[str, Any]:
    """Values are text, as typed, since they may be paths. YAML's nulls are None."""
    if path.stat().st_size > MOST_BYTES:
        raise TreeprobeError(
            f"{path}: a config may have {MOST_BYTES:,} bytes. Word lists belong in a study."
        )

    def value(node: Any) -> str | None:
        return None if node.style is None and node.value in _NULLS else str(node.value)

    return YamlReader(path, value, MOST_VALUES).read(may_be_empty=True)
