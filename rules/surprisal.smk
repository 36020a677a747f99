"""In: a study's sentences, and a model. Out: the surprisal of each word, and of each region."""


# One job has all of a study's conditions, as they share their beginnings. It keeps what it has
# computed, so after an edit only the new sentences pass through the model.
rule measure_surprisal:
    input:
        sentences=studys_sentences,
        manifest=lambda w: paths.MODEL.format(model=model(w).base),
        outdated=plan.outdated(
            "measure_surprisal", manifest=lambda w: plan.fetched_revision(model(w))
        ),
    output:
        words=paths.WORD_SURPRISALS,
    params:
        script=plan.script("measure_surprisal"),
        conditions=lambda w: as_json(list(study(w).folders.values())),
        encoding=lambda w: as_json(model(w).encoding.plain()),
        boundaries=lambda w: surprisal_keys(w).boundaries,
        start_token=lambda w: surprisal_keys(w).start_token and model(w).config.start_token is not False,
        precision=project.config.precision,
        remote_code=lambda w: model(w).config.trust_remote_code,
        device=placement.device,
        threads=placement.threads,
        environment=placement.environment,
    log:
        paths.log("measure_surprisal", "study", "model"),
    priority: 1
    threads: resources.embedding_threads(project)
    resources:
        mem_mb=placement.memory("measure_surprisal"),
        runtime=placement.minutes("measure_surprisal"),
        gpu=resources.gpus_per_job(project),
        nodes=1,  # or SLURM may give a job its GPUs on several machines
    conda:
        lambda wildcards, params: params.environment
    shell:
        "{params.script} --log {log:q} --sentences {input.sentences:q}"
        " --conditions {params.conditions:q} --manifest {input.manifest:q}"
        " --encoding {params.encoding:q} --boundaries {params.boundaries}"
        " --start-token {params.start_token} --precision {params.precision}"
        " --remote-code {params.remote_code} --device {params.device} --threads {params.threads}"
        " --words {output.words:q}"


rule collect_surprisal:
    input:
        sentences=studys_sentences,
        words=studys_word_surprisals,
        suite=plan.by_content("collect_surprisal", suite_file),
        outdated=plan.outdated("collect_surprisal"),
    output:
        table=paths.fill(paths.STUDY, file="surprisal.parquet"),
    params:
        script=plan.script("collect_surprisal"),
        conditions=lambda w: as_json(list(study(w).folders.values())),
        models=lambda w: surprisal_keys(w).models,
        columns=lambda w: as_json(stage_settings.columns_of(study(w))),
    log:
        paths.log("collect_surprisal", "study"),
    resources:
        mem_mb=placement.memory("collect_surprisal"),
        runtime=placement.minutes("collect_surprisal"),
    conda:
        "../envs/stats.yaml"
    shell:
        "{params.script} --log {log:q} --sentences {input.sentences:q}"
        " --conditions {params.conditions:q} --words {input.words:q} --models {params.models:q}"
        " --suite {input.suite:q} --columns {params.columns:q} --table {output.table:q}"
