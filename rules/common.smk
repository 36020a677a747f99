"""The inputs and settings that depend on a study or the config.

A `Path` is a file of the user's, and a string is one that a job makes. The jobs also use these:

- `plan.outdated` reruns a job whose files were made from something else than they would be now.
- `plan.by_content` keeps a new date or comment in the user's files from rerunning one.
- `plan.script` is the start of the command: Python, and a file in scripts/.
"""

from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

from treeprobe._internal.project.probes import ProbeSpec
from treeprobe._internal.inputs.conditions import digest_of_files


def study(wildcards):
    return project.study(wildcards.study)


def condition(wildcards):
    return study(wildcards).folders[wildcards.condition]


def condition_source(wildcards):
    return study(wildcards).sources[condition(wildcards)]


def file_of(source):
    return str(source.path) if source.is_download else source.path


def condition_files(wildcards):
    return list(map(file_of, study(wildcards).sources.values()))


def suite_file(wildcards):
    sources = study(wildcards).sources.values()
    return [file_of(source) for source in sources if source.suite or source.is_download][:1]


def word_lists(*sources):
    return sorted({source.word_lists for source in sources if source.word_lists})


def content_of_condition_files(wildcards):
    files = dict.fromkeys(map(Path, condition_files(wildcards)))
    return digest_of_files(study(wildcards).loaded[path] for path in files)


def studys_sentences(wildcards):
    own = study(wildcards)
    return [paths.SENTENCES.format(corpus=own.corpus(folder)) for folder in own.folders]


def surprisal_keys(wildcards):
    return study(wildcards).surprisal or project.config.surprisal


def studys_word_surprisals(w):
    return [paths.WORD_SURPRISALS.format(study=w.study, model=m) for m in surprisal_keys(w).models]


def distance_table(wildcards):
    return [study(wildcards).output("distances.parquet")] if study(wildcards).pairs else []


def surprisal_table(wildcards):
    return [study(wildcards).output("surprisal.parquet")] if study(wildcards).surprisal else []


def treebank(wildcards):
    return project.treebank(wildcards.treebank)


def treebank_sha256(wildcards):
    return treebank(wildcards).checksums(wildcards.split)


def treebank_files(wildcards):
    return treebank(wildcards).file_paths(wildcards.split)


def for_corpora(pattern, corpora):
    return lambda w: [pattern.format(**dict(w.items()), corpus=corpus) for corpus in corpora(w)]


def training_corpora(wildcards):
    """Train, dev, and the train of each added source."""
    return treebank(wildcards).training_corpora


def scored_splits(wildcards):
    return project.treebank(wildcards.tested).scored_splits


def scored_corpora(wildcards):
    return map(project.treebank(wildcards.tested).corpus, scored_splits(wildcards))


def scored_probes(w):
    point = ProbeSpec(w.model, w.treebank, w.layer, w.rank, w.seed)
    return [point.for_task(task).path() for task in w.task.split("+")]


def model(wildcards):
    return project.model(wildcards.model)


def encoding(wildcards):
    return as_json(replace(model(wildcards).encoding, layer=int(wildcards.layer)).plain())


def study_probe(wildcards):
    return study(wildcards).probes[wildcards.probe]


def probe_file(wildcards):
    """One that ships or that the study names, or else the one that train_probe makes."""
    return study_probe(wildcards).file or study_probe(wildcards).point.path()


def label_probe_file(wildcards):
    """Only if a pair states its relation."""
    labeller = study(wildcards).label_probes.get(wildcards.probe)
    return [labeller.file or labeller.point.path()] if labeller else []


def probed_vectors(wildcards):
    probe, corpus = study_probe(wildcards), study(wildcards).corpus(wildcards.condition)
    return paths.VECTORS.format(model=probe.model, corpus=corpus, layer=probe.layer)


def row_labels(w):
    return {"condition": condition(w), "probe": w.probe, "model": study_probe(w).model}


def other_probes(w):
    """The wildcards of each of a model's probes, but for the study's first."""
    _, *others = study(w).probes.items()
    return [SimpleNamespace(**dict(w.items()), probe=name) for name, own in others if own.model == w.model]


def candidates_among_others(w):
    """The first layer's are left out, as score_pairs rotates that one."""
    return [seeds for seeds in study(w).candidates[1:] if study(w).probes[seeds[0]].model == w.model]


def for_other_probes(function):
    return lambda w: list(map(function, other_probes(w)))


def other_label_probe_files(wildcards):
    return [file for own in other_probes(wildcards) for file in label_probe_file(own)]


def condition_folder(wildcards, model_table):
    """Found from an output, as a module may have a prefix."""
    return str(Path(model_table).parents[2] / "conditions" / wildcards.condition)


def beside_report(folder):
    return lambda wildcards, output: str(Path(output.report).with_name(folder))


def first_probes_tables(wildcards):
    own = study(wildcards)
    return [
        paths.CONDITION_TABLE.format(study=own.name, condition=folder, probe=next(iter(own.probes)))
        for folder in own.probed_folders
    ]


def other_probes_tables(wildcards):
    own = study(wildcards)
    others = list(own.probes.values())[1:]
    return [
        paths.MODEL_TABLE.format(study=own.name, condition=folder, model=model)
        for model in dict.fromkeys(probe.model for probe in others)
        for folder in own.probed_folders
    ]


def rotated_probes_tables(wildcards):
    own = study(wildcards)
    return other_probes_tables(wildcards) if own.rotated or own.candidates else []


def first_probes_scores(wildcards):
    own = study(wildcards)
    if own.candidates or not (probe := next(iter(own.probes.values()), None)):
        return []
    if not probe.file:
        return probe.point.path(paths.SCORES, tested=probe.point.treebank)
    return [path for path in [probe.file.with_suffix(".json")] if path.is_file()]
