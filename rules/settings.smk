"""The record of settings that each shared job is told. A measure makes those of its own jobs."""

from treeprobe._internal.design.objectives import TrainSettings
from treeprobe._internal.models.descriptions import corrections


def model_settings(wildcards):
    own = model(wildcards)
    return job_settings.FetchModelSettings(
        name=own.encoding.model,
        revision=own.encoding.revision,
        folder=own.folder,
        remote_code=own.config.trust_remote_code,
    )


def design_settings(wildcards):
    own = study(wildcards)
    return job_settings.CheckDesignSettings(
        conditions=list(own.sources),
        design=stage_settings.design_of(own),
        reading=stage_settings.reading_of(own),
        measures=[each.plan() for each in own.measures if each.measure.site != "pair"],
    )


def stimuli_settings(wildcards):
    reading = stage_settings.reading_of(study(wildcards))
    return job_settings.StimuliSettings(condition=condition(wildcards), reading=reading)


def import_settings(wildcards):
    return job_settings.ImportSettings(encoding=encoding(wildcards), storage=project.config.storage)


def embed_settings(wildcards):
    return job_settings.EmbedSettings(
        **import_settings(wildcards).given(),
        precision=project.config.precision,
        remote_code=model(wildcards).config.trust_remote_code,
        corrections=corrections(model(wildcards).description),
    )


def search_settings(wildcards):
    depth, width = model(wildcards).shape
    dev_sets = len(treebank(wildcards).dev_languages) or 1
    return job_settings.SearchSettings(
        **embed_settings(wildcards).given(), depth=depth, width=width, dev_sets=dev_sets
    )


def training_settings(wildcards):
    return TrainSettings(
        task=wildcards.task,
        rank=wildcards.rank,
        seed=wildcards.seed,
        recipe=project.config.training,
        treebank=treebank(wildcards).provenance,
        dev_languages=treebank(wildcards).dev_languages,
    )


def evaluation_settings(wildcards):
    sets = project.treebank(wildcards.tested).scored_sets
    return job_settings.EvaluateSettings(
        splits=[each.split for each in sets], languages=[each.language for each in sets]
    )


def fit_settings(wildcards):
    return job_settings.FitSettings(measures=stage_settings.plans_of(study(wildcards)))


def report_settings(wildcards):
    own = study(wildcards)
    is_summarised = project.has_summary and own.name in project.study_names
    return job_settings.StudyReportSettings(
        study=stage_settings.outline_of(own).model_copy(update={"has_summary": is_summarised}),
        measures=[each.measure for each in own.measures],
        plans=stage_settings.plans_of(own),
        conditions=list(own.conditions),
    )


def summary_settings(wildcards):
    studies = list(map(project.study, project.study_names))
    return job_settings.SummarySettings(
        studies=list(map(stage_settings.outline_of, studies)),
        measures=[[each.measure for each in own.measures] for own in studies],
    )


def sweep_settings(wildcards):
    return job_settings.SweepReportSettings(
        name=wildcards.sweep,
        labels=[label for path, label in project.sweep_scores(wildcards.sweep)],
        credits=project.sweep_credits(wildcards.sweep),
    )
