"""What each rule's job reads and is told, by the rule's name. The rules themselves replace this."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from treeprobe._compat.study import hypotheses_of
from treeprobe._internal.measures.distance.planning import distance_of
from treeprobe._internal.project import paths
from treeprobe._internal.project.probes import ProbeSpec
from treeprobe._internal.project.project import Project
from treeprobe._internal.project.stage_settings import columns_of, design_of, outline_of, reading_of
from treeprobe._internal.project.study import Study
from treeprobe._internal.records import plain_rows
from treeprobe._internal.storage.hashes import digest_of, file_digest
from treeprobe._internal.storage.versions import EMBEDDING_VERSION


@dataclass
class Step:
    inputs: dict[str, str | list[str]] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)  # a change reruns the job
    # Files outside results/ count by their content, so a new date or place reruns nothing.
    files: dict[str, Path | list[Path]] = field(default_factory=dict)
    content: object = None  # the hashes of those files
    context: dict[str, Any] = field(default_factory=dict)  # changes no result


def _sentences(corpus: str) -> str:
    return paths.SENTENCES.format(corpus=corpus)


def _vectors(model: str, corpus: str, layer: object) -> str:
    return paths.VECTORS.format(model=model, corpus=corpus, layer=layer)


def _tables(study: Study, probes: list[str]) -> list[str]:
    return [
        paths.CONDITION_TABLE.format(study=study.name, condition=folder, probe=probe)
        for probe in probes
        for folder in study.folders
    ]


def fetch_model(project: Project, model: str) -> Step:
    resolved = project.model(model)
    return Step(
        settings={
            "name": resolved.encoding.model,
            "revision": resolved.encoding.revision,
            "remote_code": resolved.config.trust_remote_code,
            "folder": resolved.folder and str(resolved.folder),
        }
    )


def fetch_treebank(project: Project, sha256: str) -> Step:
    return Step(settings={"sha256": sha256}, context={"url": project.treebank_url(sha256)})


def read_treebank(project: Project, treebank: str, split: str) -> Step:
    bank = project.treebank(treebank)
    step = Step(settings={"sha256": bank.sha256(split), "punctuation": bank.config.punctuation})
    if local := bank.local_path(split):
        step.files["source"] = local
    else:
        step.inputs["source"] = paths.DOWNLOAD.format(sha256=bank.sha256(split))
    return step


def check_design(project: Project, study: str) -> Step:
    design = project.study(study)
    return Step(
        settings={
            "conditions": list(design.sources),
            "design": design_of(design).plain(),
            **reading_of(design).plain(),
        },
        files={"sources": [source.path for source in design.sources.values()]},
        content=[(source.digest, source.problems) for source in design.sources.values()],
        context={"study_file": str(design.path), "origins": design.origins, "homes": design.homes},
    )


def make_stimuli(project: Project, study: str, condition: str) -> Step:
    design = project.study(study)
    name = design.folders[condition]
    return Step(
        settings={"condition": name, **reading_of(design).plain()},
        files={"source": design.sources[name].path},
        content=design.sources[name].digest,
        context={"homes": design.homes},
    )


def embed(project: Project, model: str, corpus: str, layer: str) -> Step:
    resolved, storage = project.model(model), project.config.storage
    encoding, precision = resolved.encoding.plain(), project.config.precision
    return Step(
        inputs={
            "sentences": _sentences(corpus),
            "manifest": paths.MODEL.format(model=resolved.base),
        },
        settings={
            "encoding": encoding | {"layer": int(layer)},
            "storage": storage,
            "precision": precision,
            "remote_code": resolved.config.trust_remote_code,
            "identity": digest_of([encoding, storage, precision, f"version-{EMBEDDING_VERSION}"]),
        },
        context={"label": f"{model} on {corpus.partition('/')[2]}"},
    )


def import_vectors(project: Project, model: str, corpus: str, layer: str) -> Step:
    source = project.hdf5_file(model, corpus)
    encoding = replace(project.model(model).encoding, layer=int(layer))
    return Step(
        inputs={"sentences": _sentences(corpus)},
        settings={"encoding": encoding.plain(), "storage": project.config.storage},
        files={"source": source},
        content=file_digest(source),
    )


def train_probe(
    project: Project, model: str, treebank: str, task: str, layer: str, rank: str, seed: str
) -> Step:
    bank, splits = project.treebank(treebank), ("train", "dev")
    return Step(
        inputs={
            "sentences": [_sentences(bank.corpus(split)) for split in splits],
            "vectors": [_vectors(model, bank.corpus(split), layer) for split in splits],
        },
        settings={
            "task": task,
            "rank": int(rank),
            "seed": int(seed),
            "recipe": project.config.training.model_dump(),
            "treebank": bank.provenance,
        },
    )


def evaluate_probe(project: Project, tested: str, task: str, **where: Any) -> Step:
    step = evaluate_linear(project, tested)
    corpora = map(project.treebank(tested).corpus, step.settings["splits"])
    step.inputs["vectors"] = [_vectors(where["model"], each, where["layer"]) for each in corpora]
    step.inputs["probes"] = [ProbeSpec(task=each, **where).path() for each in task.split("+")]
    return step


def evaluate_linear(project: Project, tested: str) -> Step:
    bank = project.treebank(tested)
    return Step(
        inputs={"sentences": [_sentences(bank.corpus(split)) for split in bank.scored_splits]},
        settings={"splits": bank.scored_splits},
    )


def report_sweep(project: Project, sweep: str) -> Step:
    scores, labels = zip(*project.sweep_scores(sweep), strict=True)
    credits = project.sweep_credits(sweep)
    return Step(
        inputs={"scores": list(scores)},
        settings={"name": sweep, "labels": plain_rows(labels), "credits": credits},
    )


def score_pairs(project: Project, study: str, condition: str, probe: str) -> Step:
    design = project.study(study)
    chosen, corpus = distance_of(design).probes.by_name[probe], design.corpus(condition)
    labels = {"condition": design.folders[condition], "probe": probe, "model": chosen.model}
    step = Step(
        inputs={
            "sentences": _sentences(corpus),
            "vectors": _vectors(chosen.model, corpus, chosen.layer),
        },
        settings={
            "pairs": distance_of(design).pairs,
            "labels": labels,
            "placebo": design.file.analysis.placebo or (),
        },
    )
    if chosen.file:
        step.files["probe"], step.content = chosen.file, file_digest(chosen.file)
    elif chosen.point:
        step.inputs["probe"] = chosen.point.path()
    return step


def collect_distances(project: Project, study: str) -> Step:
    design = project.study(study)
    return Step(
        inputs={"tables": _tables(design, list(distance_of(design).probes.by_name))},
        settings=columns_of(design).plain(),
    )


def fit_models(project: Project, study: str) -> Step:
    design = project.study(study)
    settings = distance_of(design).plan().analysis.plain() | {"hypotheses": hypotheses_of(design)}
    return Step(inputs={"distances": design.output("distances.parquet")}, settings=settings)


def report_study(project: Project, study: str) -> Step:
    design = project.study(study)
    name, main = next(iter(distance_of(design).probes.by_name.items()))
    step = Step(
        inputs={
            "design": design.output("design.json"),
            "distances": design.output("distances.parquet"),
            "fits": design.output("fits.json"),
            "tables": _tables(design, [name]),
        },
        settings={"study": outline_of(design).model_dump()},
    )
    if main.file and (scores := main.file.with_suffix(".json")).is_file():
        step.files["scores"], step.content = scores, file_digest(scores)
    elif main.point and not main.file:
        step.inputs["scores"] = main.point.path(paths.SCORES, tested=main.point.treebank)
    return step
