"""In: a study's sentences, and a model. Out: the surprisal of each word, and of each region."""

from treeprobe._internal.measures.surprisal.planning import surprisal_of

surprisal = lambda w: surprisal_of(study(w))


# One job has all of a study's conditions, as they share their beginnings. It keeps what it has
# computed, so after an edit only the new sentences pass through the model.
rule measure_surprisal:
    input:
        sentences=lambda w: study(w).sentence_files,
        manifest=lambda w: paths.MODEL.format(model=model(w).base),
        outdated=plan.outdated(
            "measure_surprisal", manifest=lambda w: plan.fetched_revision(model(w))
        ),
    output:
        words=paths.WORD_SURPRISALS,
    params:
        script=plan.script("measure_surprisal"),
        settings=plan.settings(lambda w: surprisal(w).measure_settings(model(w))),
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
        "{params.script} --log {log:q} --settings {params.settings:q}"
        " --sentences {input.sentences:q} --manifest {input.manifest:q} --words {output.words:q}"
        " --device {params.device:q} --threads {params.threads:q}"


rule collect_surprisal:
    input:
        sentences=lambda w: study(w).sentence_files,
        words=lambda w: surprisal(w).word_tables,
        suite=plan.by_content("collect_surprisal", lambda w: list(map(file_of, surprisal(w).suite_sources))),
        outdated=plan.outdated("collect_surprisal"),
    output:
        table=paths.fill(paths.STUDY, file="surprisal.parquet"),
    params:
        script=plan.script("collect_surprisal"),
        settings=plan.settings(lambda w: surprisal(w).collect_settings()),
    log:
        paths.log("collect_surprisal", "study"),
    resources:
        mem_mb=placement.memory("collect_surprisal"),
        runtime=placement.minutes("collect_surprisal"),
    conda:
        "../envs/stats.yaml"
    shell:
        "{params.script} --log {log:q} --settings {params.settings:q}"
        " --sentences {input.sentences:q} --words {input.words:q} --suite {input.suite:q}"
        " --table {output.table:q}"
