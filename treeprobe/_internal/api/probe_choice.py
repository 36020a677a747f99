"""Settles which model and probes a call means, and loads them."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from treeprobe._internal.design import defaults
from treeprobe._internal.design.language_fit import Learnt
from treeprobe._internal.design.objectives import Loss, Task
from treeprobe._internal.errors import TreeprobeError, suggest
from treeprobe._internal.findings.scores import dev_score_beside
from treeprobe._internal.language.languages import ENGLISH
from treeprobe._internal.measures.distance.scoring import load_probe
from treeprobe._internal.probes.probe import Probe
from treeprobe._internal.project import paths
from treeprobe._internal.project.config import Config, catalog, load_config
from treeprobe._internal.project.models import Model, model_for
from treeprobe._internal.project.probes import (
    file_or_shipped,
    learnt_by,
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
    files: dict[str, Path] = field(default_factory=dict)  # by task
    is_assumed: bool = False  # it is the model's default, with no language stated

    @property
    def learnt(self) -> Learnt:
        return learnt_by(self.distance.provenance, self.probe_name, self.model, self.is_assumed)

    @property
    def probes(self) -> dict[str, Probe]:
        return {probe.task: probe for probe in (self.distance, self.depth, self.labels) if probe}

    @property
    def model_name(self) -> str:
        return self.model.name


def choose(
    name: str | None,
    files: Mapping[Task, Path],
    layer: int | None,
    config: Mapping[str, Any],
    language: str | None = None,
    loss: Loss | None = None,
    adds_shipped: bool = True,
) -> Choice:
    """A probe that is not among the `files` is a shipped one. A depth or label one may lack."""
    if not (name or files) and language not in (None, ENGLISH):
        name = defaults.MULTILINGUAL_MODEL
    if loss and "distance" in files:
        raise TreeprobeError("A probe's file fixes its loss. Give the probe, or else 'loss'.")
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

    distance = files.get("distance") or usual_probe("distance", model, layer, language, loss)
    if not distance:
        message, is_named = _no_probe(model, layer, loss), layer is not None or files or loss
        raise TreeprobeError(message) if is_named else NoProbeError(message, model)
    probe = load_probe(distance, dev_score_beside(distance))

    def companion(task: Task) -> Path | None:
        shipped = usual_probe(task, model, layer, language, beside=distance)
        if distance in shipped_probes():  # a shipped probe's own layer comes first
            own = usual_probe(task, model, probe.encoding.layer, language, beside=distance)
            shipped = own or shipped
        return shipped if adds_shipped else None

    labels = files.get("labels") or companion("labels")
    # The label probe finds the root more often, but the paper's probes keep the paper's pairing.
    needs_depths = not (labels and objective_of(read_header(distance)).head_weight)
    depth = files.get("depth") or (companion("depth") if needs_depths else None)
    if layer not in (None, probe.encoding.layer):
        raise TreeprobeError(
            f"{distance} is a probe for layer {probe.encoding.layer}, not {layer}."
        )
    called = distance.stem if distance in shipped_probes() else paths.slug(distance.stem)
    others = [Probe.load(path) if path else None for path in (depth, labels)]
    chosen = {"distance": distance, "depth": depth, "labels": labels}
    return Choice(
        model, probe, others[0], called, sha256_of(distance), others[1],
        files={task: path for task, path in chosen.items() if path},
        is_assumed=not language and "distance" not in files,
    )  # fmt: skip


def model_called(name: str, config: Mapping[str, Any]) -> Model:
    """By its name in the catalog or the config, its hub id, or its folder."""
    settings = load_config(config)
    if key := _key_of(name, settings):
        return Model.named(key, settings, "The model")
    if name.endswith(".safetensors"):
        raise TreeprobeError(f"'{name}' is no model. If it is a probe, give it as probe=.")
    if "/" not in name and not Path(name).is_dir():
        raise TreeprobeError(
            f"There is no model '{name}'. {suggest(name, settings.models)} Name any other by its "
            "hub id, as owner/name, or by its folder."
        )
    key = paths.slug(Path(name).expanduser().resolve().name)
    return Model(key, "", load_config({"models": {key: name}}).models[key])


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
        model = model_called(str(name), config)
        raise NoProbeError(_no_probe(model, None, None, str(name)), model)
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


def _no_probe(model: Model, layer: int | None, loss: Loss | None, called: str = "") -> str:
    """`called` is the hub id or folder of a model that no config has."""
    headers = [
        header
        for header in shipped_probes().values()
        if header["task"] == "distance" and (loss != "head" or objective_of(header).head_weight)
    ]
    encodings = [header["encoding"] for header in headers]
    keys = {own["source"]: key for key, own in catalog()["models"].items()}
    shipped = dict.fromkeys(
        keys[each.model] + f" at layer {each.layer}" * (each.model == model.config.source)
        for each in encodings
    )
    wanted = called or model.name
    arguments = [repr(wanted), *[f"layers={layer}"] * (layer is not None)]
    arguments += [f"loss={loss!r}"] * bool(loss)
    wanted += f" at layer {layer}" * (layer is not None) + f" with the {loss} loss" * bool(loss)
    for usual in [each for each in encodings if each.model == model.config.source][:1]:
        own = asdict(replace(model.encoding, layer=usual.layer)).items() - asdict(usual).items()
        wanted += "".join(f" with {key} {str(value).lower()}" for key, value in sorted(own))
    return (
        f"No distance probe ships for {wanted}. Train one with "
        f"treeprobe.Prober.train({', '.join(arguments)}), or with the command 'treeprobe train'. "
        f"Or take one of these with its usual settings: {'; '.join(shipped)}."
    )


def load_model(choice: Choice, device: Device, precision: Precision) -> "LoadedModel":
    layers = {probe.encoding.layer for probe in choice.probes.values()}
    respaced = needs_spaces_put_back(choice.distance.provenance)
    return load_layers(choice.model, layers, device, precision, respaced)


def load_layers(
    model: Model, layers: Collection[int], device: Device, precision: Precision, respaced: bool
) -> "LoadedModel":
    # Only now, as torch takes seconds, and errors should come first.
    from treeprobe._internal.models.loaded import LoadedModel

    folder, encoding = fetched(model)
    encoding = replace(encoding, respaced=True) if respaced else encoding
    return LoadedModel(folder, encoding, layers, device, precision, model.config.trust_remote_code)


def fetched(model: Model) -> tuple[Path, Encoding]:
    from treeprobe._internal.models.fetch import download_model

    if model.folder:
        return model.folder, model.encoding
    own = model.config
    folder = download_model(own.source, own.revision, own.trust_remote_code)
    return folder, replace(model.encoding, revision=folder.name)
