"""Settles which model and probes a call means, and loads them."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from treeprobe._internal.design import defaults
from treeprobe._internal.design.objectives import Task
from treeprobe._internal.errors import TreeprobeError, suggest
from treeprobe._internal.findings.scores import dev_score_beside
from treeprobe._internal.probes.probe import Probe
from treeprobe._internal.project import paths
from treeprobe._internal.project.config import Config, catalog, load_config
from treeprobe._internal.project.models import Model, model_for
from treeprobe._internal.project.probes import (
    file_or_shipped,
    needs_spaces_put_back,
    objective_of,
    read_header,
    shipped_probes,
    usual_probe,
)
from treeprobe._internal.storage.encoding import Device, Encoding, Precision
from treeprobe._internal.storage.hashes import sha256_of

if TYPE_CHECKING:
    from treeprobe._internal.models.loaded import LoadedModel


class NoProbeError(TreeprobeError):
    """The model is known, and can give surprisal."""

    def __init__(self, message: str, model: Model) -> None:
        super().__init__(message)
        self.model = model


@dataclass
class Choice:
    model: Model
    distance: Probe
    depth: Probe | None
    probe_name: str  # as a study's table has it
    sha256: str
    labels: Probe | None = None

    @property
    def probes(self) -> dict[str, Probe]:
        return {probe.task: probe for probe in (self.distance, self.depth, self.labels) if probe}

    @property
    def model_name(self) -> str:
        return self.model.name


def choose(
    name: str | None, files: Mapping[Task, Path], layer: int | None, config: Mapping[str, Any]
) -> Choice:
    """A probe that is not among the `files` is a shipped one. A depth or label one may lack."""
    files = {task: file_or_shipped(path) for task, path in files.items()}
    headers = {task: read_header(path) for task, path in files.items()}
    for task, header in headers.items():
        if header["task"] != task:
            raise TreeprobeError(
                f"{files[task]}: this is a {header['task']} probe, not a {task} one."
            )
        if header.get("control_task"):
            raise TreeprobeError(f"{files[task]}: this probe learnt a control task, and not trees.")
    needed = next((header["encoding"] for header in headers.values()), None)
    model = _model(name, needed, config)
    model = model.for_probe(needed) if needed else model
    if model.config.hdf5:
        raise TreeprobeError(f"{model.base} is a file of vectors, and cannot read new sentences.")
    for task, header in headers.items():
        model.require_fit(header["encoding"], files[task])

    distance = files.get("distance") or usual_probe("distance", model, layer)
    if not distance:
        message = _no_probe(model, layer)
        raise (
            NoProbeError(message, model) if layer is None and not files else TreeprobeError(message)
        )
    probe, labels = Probe.load(distance), files.get("labels") or usual_probe("labels", model, layer)
    if score := dev_score_beside(distance):
        probe.provenance.setdefault("dev_score", score.plain())
    # The label probe finds the root more often, but the paper's probes keep the paper's pairing.
    needs_depths = not (labels and objective_of(read_header(distance)).head_weight)
    depth = files.get("depth") or (usual_probe("depth", model, layer) if needs_depths else None)
    if layer not in (None, probe.encoding.layer):
        raise TreeprobeError(
            f"{distance} is a probe for layer {probe.encoding.layer}, not {layer}."
        )
    called = distance.stem if distance in shipped_probes() else paths.slug(distance.stem)
    others = [Probe.load(path) if path else None for path in (depth, labels)]
    return Choice(model, probe, others[0], called, sha256_of(distance), others[1])


def _model(name: str | None, needed: Encoding | None, config: Mapping[str, Any]) -> Model:
    """`needed` is what a probe file was trained on. It settles all that `name` leaves open."""
    settings = load_config(config)
    name = name or (None if needed else defaults.MODEL)
    key = name and _key_of(name, settings)
    if key and (not needed or "+" in key or key in config.get("models", ())):
        return Model.named(key, settings, "The model")
    if any(path.stem == name for path in shipped_probes()):
        raise TreeprobeError(f"'{name}' is a probe, not a model. Give it as the probe.")
    if not needed:
        message = (
            f"No probe ships for '{name}'. {suggest(str(name), _probed(settings))} For another "
            "model, give a probe's file; for surprisal alone, its folder or its hub owner/name."
        )
        if "/" not in str(name) and not Path(str(name)).is_dir():
            raise TreeprobeError(message)
        key = paths.slug(Path(str(name)).name)
        raise NoProbeError(
            message, Model(key, "", load_config({"models": {key: name}}).models[key])
        )
    with suppress(TreeprobeError):
        known = Model.named(model_for(needed, settings, ""), settings)
        if name is None or known.base == key:
            return known
    is_local = needed.revision.startswith("sha256:")
    if is_local and name is None:
        raise TreeprobeError(
            f"The probe is for a local model, {needed.model}. Name its folder too."
        )
    source = settings.models[key].source if key else name or needed.model
    if needed.model not in (source, Path(source).expanduser().resolve().name):
        raise TreeprobeError(f"The probe was trained on {needed.model}, and does not fit {source}.")
    parts = ("pooling", "tokenization", "token_type", "start_token")
    entry = {part: getattr(needed, part) for part in parts}
    entry["source"] = source
    if needed.revision and not is_local:
        entry["revision"] = needed.revision
    key = key or paths.slug(needed.model.rpartition("/")[2])
    variant = "" if needed.variant == "pretrained" else needed.variant
    return Model(key, variant, load_config({"models": {key: entry}}).models[key])


def _key_of(name: str, settings: Config) -> str | None:
    """What the catalog or the config calls a model, which may be named by its source."""
    if name.partition("+")[0] in settings.models:
        return name
    return next((key for key, entry in settings.models.items() if entry.source == name), None)


def _probed(settings: Config) -> list[str]:
    sources = {header["encoding"].model for header in shipped_probes().values()}
    return [key for key, entry in settings.models.items() if entry.source in sources]


def _no_probe(model: Model, layer: int | None) -> str:
    encodings = [header["encoding"] for header in shipped_probes().values()]
    keys = {own["source"]: key for key, own in catalog()["models"].items()}
    shipped = dict.fromkeys(f"{keys[each.model]} at layer {each.layer}" for each in encodings)
    wanted = model.name if layer is None else f"{model.name} at layer {layer}"
    for usual in [each for each in encodings if each.model == model.encoding.model][:1]:
        own = asdict(replace(model.encoding, layer=usual.layer)).items() - asdict(usual).items()
        wanted += "".join(f" with {key} {str(value).lower()}" for key, value in sorted(own))
    return (
        f"No distance probe ships for {wanted}. Give a probe's file, which a sweep trains, or take "
        f"one of these with its usual settings: {'; '.join(shipped)}."
    )


def load_model(choice: Choice, device: Device, precision: Precision) -> "LoadedModel":
    from treeprobe._internal.models.loaded import (
        LoadedModel,
    )  # torch takes seconds, so errors come first

    layers = {probe.encoding.layer for probe in choice.probes.values()}
    remote_code = choice.model.config.trust_remote_code
    folder, encoding = fetched(choice.model)
    if needs_spaces_put_back(choice.distance.provenance):
        encoding = replace(encoding, respaced=True)
    return LoadedModel(folder, encoding, layers, device, precision, remote_code)


def fetched(model: Model) -> tuple[Path, Encoding]:
    from treeprobe._internal.models.fetch import download_model

    if model.folder:
        return model.folder, model.encoding
    own = model.config
    folder = download_model(own.source, own.revision, own.trust_remote_code)
    return folder, replace(model.encoding, revision=folder.name)
