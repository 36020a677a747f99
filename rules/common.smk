"""What several rules need to know of a study or the config.

A `Path` is a file of the user's, and a string is one that a job makes. The jobs also use these:

- `plan.outdated` reruns a job whose files were made from something else than they would be now.
- `plan.by_content` keeps a new date or comment in the user's files from rerunning one.
- `plan.script` is the start of the command: Python, and a file in scripts/.
- `plan.settings` is the job's record as JSON. With its inputs, it decides the result.
"""

from dataclasses import replace
from pathlib import Path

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


def word_lists(*sources):
    return sorted({source.word_lists for source in sources if source.word_lists})


def content_of_condition_files(wildcards):
    files = dict.fromkeys(map(Path, condition_files(wildcards)))
    return digest_of_files(study(wildcards).loaded[path] for path in files)


def treebank(wildcards):
    return project.treebank(wildcards.treebank)


def treebank_sha256(wildcards):
    return treebank(wildcards).checksums(wildcards.split)


def treebank_files(wildcards):
    return treebank(wildcards).file_paths(wildcards.split)


def for_corpora(pattern, corpora):
    return lambda w: [pattern.format(**dict(w.items()), corpus=corpus) for corpus in corpora(w)]


def training_corpora(wildcards):
    return treebank(wildcards).training_corpora


def scored_corpora(wildcards):
    return [each.corpus for each in project.treebank(wildcards.tested).scored_sets]


def scored_probes(w):
    point = ProbeSpec(w.model, w.treebank, w.layer, w.rank, w.seed)
    return [point.for_task(task).path() for task in w.task.split("+")]


def model(wildcards):
    return project.model(wildcards.model)


def encoding(wildcards):
    """A job whose layer has no number yet learns it from the search."""
    layer = wildcards.get("layer", "")
    return replace(model(wildcards).encoding, layer=int(layer) if layer.isdecimal() else 0)


def search_file(wildcards):
    return project.search_file(wildcards.model, wildcards.layer)


def beside_report(folder):
    return lambda wildcards, output: str(Path(output.report).with_name(folder))
