"""The jobs that every measure shares, with their costs."""

from collections.abc import Iterable

from treeprobe._internal.design.measure import Measure
from treeprobe._internal.models.descriptions import block_weights, cpu_core_seconds, weight_bytes
from treeprobe._internal.project.job_kind import (
    BATCH_BYTES_BY_WIDTH,
    SPARE_MEMORY,
    THREADS,
    Cost,
    JobKind,
    Wildcards,
    Words,
    stimulus_words,
    table_cost,
)
from treeprobe._internal.project.layers import best_for, layer_called
from treeprobe._internal.project.measure_planning import MeasurePlanning
from treeprobe._internal.project.project import Project
from treeprobe._internal.storage.versions import (
    EMBEDDING_VERSION,
    SEARCH_VERSION,
    TRAINING_VERSION,
    TREEBANK_VERSION,
)
from treeprobe._internal.workflow.resources import gpus_per_job

RELATIONS = 64  # about the width of a label probe
USUAL_EPOCHS, TRAINING_FLOPS = 20, 80e9
SEARCH_WORDS, QUICK_PROBE_SECONDS = 42_000, 4


def _embedding_cost(project: Project, wildcards: Wildcards, words: Words) -> Cost:
    name, corpus = wildcards["model"], wildcards["corpus"]
    model, size = project.model(name), words(corpus)
    (depth, width), described = model.shape, model.description
    own = layer_called(wildcards["layer"])
    # It may compute the corpus's other layers too.
    *_, layer = project.layers_in_pass(name, corpus, own, None) or [depth]
    weights = weight_bytes(described, layer, project.config.precision)
    if model.suffix.startswith("untrained"):  # it is drawn whole, and then cut
        weights = weight_bytes(described, depth, "float32")
    seconds = cpu_core_seconds(size, layer, width) * max(
        1, block_weights(described) / (12 * width**2)
    )
    batches = THREADS * BATCH_BYTES_BY_WIDTH * width
    # The first job of a pass does the work of all its layers.
    shared = project.config.layers_per_job or gpus_per_job(project) or None
    layers = project.layers_in_pass(name, corpus, own, shared) or [depth]
    return Cost(
        1200 + (SPARE_MEMORY * weights + batches) / 1e6 + size / 2000,
        10 + seconds / 60,
        cpu_core_seconds(size, layers[-1], width),
        shared_work=(name, corpus, layers[-1]),
    )


def _search_cost(project: Project, wildcards: Wildcards, words: Words) -> Cost:
    """It embeds a sample at every layer, and trains a small probe on each."""
    corpus = project.treebank(wildcards["treebank"]).corpus("train")
    at_best = {**wildcards, "corpus": corpus, "layer": str(best_for(wildcards["treebank"]))}
    cost = _embedding_cost(project, at_best, lambda *_: SEARCH_WORDS)
    depth, width = project.model(wildcards["model"]).shape
    seconds = depth * QUICK_PROBE_SECONDS * (width / 768) ** 2
    megabytes = cost.megabytes + THREADS * SEARCH_WORDS * width * 8e-6
    return Cost(megabytes, cost.minutes + seconds / 20, cost.core_seconds + seconds)


def _training_cost(project: Project, wildcards: Wildcards, words: Words) -> Cost:
    bank, rank = project.treebank(wildcards["treebank"]), int(wildcards["rank"])
    numbers = words(*bank.training_corpora) * project.model(wildcards["model"]).shape[1]
    epochs = project.config.training.epochs
    copies = 1.5 if len(bank.parts) == 1 else 2.5  # several sources' vectors are joined
    return Cost(
        1200 + numbers * 4e-6 * copies,
        10 + 6 * numbers * (rank or RELATIONS) * epochs / 30e9 / 60,
        4 * numbers * (rank + 128) * min(USUAL_EPOCHS, epochs) / TRAINING_FLOPS,
    )


def _stimuli_cost(project: Project, wildcards: Wildcards, words: Words) -> Cost:
    return table_cost(stimulus_words(project, wildcards, words))


def _rows(project: Project, wildcards: Wildcards, words: Words) -> float:
    measures = project.study(wildcards["study"]).measures
    size = stimulus_words(project, wildcards, words)
    return sum(size * each.rows_per_word + each.further_rows for each in measures)


def _fitting_cost(project: Project, wildcards: Wildcards, words: Words) -> Cost:
    rows = _rows(project, wildcards, words)
    return Cost(1000 + rows / 1000, 10 + rows / 50_000, rows * 4e-5)  # the controls refit


def _report_cost(project: Project, wildcards: Wildcards, words: Words) -> Cost:
    seconds = 5 + stimulus_words(project, wildcards, words) * 4e-5
    return table_cost(_rows(project, wildcards, words), seconds)


_PINNED = "any"  # a download is pinned, whatever code fetched it
_REPORTED = "results", "wording", "report"  # the parts of a measure that a page uses
_SHARED = {
    "fetch_model": JobKind("Fetching {model}", version=_PINNED),
    "fetch_treebank": JobKind("Fetching a treebank", version=_PINNED),
    "fetch_suite": JobKind("Fetching a suite", version=_PINNED),
    "check_design": JobKind("Checking the design of {study}", measure_parts=("checks",)),
    "make_stimuli": JobKind("Making the sentences of {study}/{condition}", _stimuli_cost),
    "read_treebank": JobKind("Reading {treebank}/{split}", version=f"version-{TREEBANK_VERSION}"),
    "embed": JobKind(
        "Embedding {corpus} in {model}",
        _embedding_cost,
        uses_gpu=True,
        version=f"version-{EMBEDDING_VERSION}",
    ),
    "import_vectors": JobKind(
        "Importing the vectors of {corpus}", version=f"version-{EMBEDDING_VERSION}"
    ),
    "search_layers": JobKind(
        "Finding the best layer of {model}",
        _search_cost,
        uses_gpu=True,
        version=f"version-{EMBEDDING_VERSION}.{TRAINING_VERSION}.{SEARCH_VERSION}",
    ),
    "train_probe": JobKind(
        "Training a probe on {model}, layer {layer}, seed {seed}",
        _training_cost,
        uses_gpu=True,
        version=f"version-{TRAINING_VERSION}",
    ),
    "evaluate_probe": JobKind("Scoring a probe on {model}, layer {layer}"),
    "evaluate_linear": JobKind("Scoring the chain baseline"),
    "fit_models": JobKind(
        "Fitting the models of {study}", _fitting_cost, measure_parts=("analysis",)
    ),
    "report_study": JobKind("Writing the report of {study}", _report_cost, measure_parts=_REPORTED),
    "report_summary": JobKind("Writing the summary", measure_parts=_REPORTED),
    "report_sweep": JobKind("Writing the report of {sweep}"),
}


def job_kinds(measures: Iterable[Measure]) -> dict[str, JobKind]:
    """By rule: the shared ones, and the measures' own."""
    own = (each.part("planning", MeasurePlanning).jobs for each in measures)
    return _SHARED | {rule: kind for jobs in own for rule, kind in jobs.items()}
