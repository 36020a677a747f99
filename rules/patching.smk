"""In: a study's sentences, a model, and perhaps a probe. Out: the effect of each patch."""

from treeprobe._internal.measures.patching.planning import patching_of

patching = lambda w: patching_of(study(w))


# It keeps what it has computed, so after an edit only the changed items pass through the model.
rule patch_vectors:
    input:
        sentences=lambda w: study(w).sentence_files,
        manifest=lambda w: paths.MODEL.format(model=patching(w).model.base),
        probe=plan.by_content("patch_vectors", lambda w: [p.path for p in [patching(w).probe] if p]),
        outdated=plan.outdated(
            "patch_vectors", manifest=lambda w: plan.fetched_revision(patching(w).model)
        ),
    output:
        effects=paths.fill(paths.STUDY, file="patches/effects.parquet"),
    params:
        script=plan.script("patch_vectors"),
        settings=plan.settings(lambda w: patching(w).patch_settings()),
        device=placement.device,
        threads=placement.threads,
        environment=placement.environment,
    log:
        paths.log("patch_vectors", "study"),
    priority: 1
    threads: resources.embedding_threads(project)
    resources:
        mem_mb=placement.memory("patch_vectors"),
        runtime=placement.minutes("patch_vectors"),
        gpu=resources.gpus_per_job(project),
        nodes=1,  # or SLURM may give a job its GPUs on several machines
    conda:
        lambda wildcards, params: params.environment
    shell:
        "{params.script} --log {log:q} --settings {params.settings:q}"
        " --sentences {input.sentences:q} --manifest {input.manifest:q} --probe {input.probe:q}"
        " --effects {output.effects:q} --device {params.device:q} --threads {params.threads:q}"


rule collect_patching:
    input:
        sentences=lambda w: study(w).sentence_files,
        effects=rules.patch_vectors.output.effects,
        outdated=plan.outdated("collect_patching"),
    output:
        table=paths.fill(paths.STUDY, file="patching.parquet"),
    params:
        script=plan.script("collect_patching"),
        settings=plan.settings(lambda w: patching(w).collect_settings()),
    log:
        paths.log("collect_patching", "study"),
    resources:
        mem_mb=placement.memory("collect_patching"),
        runtime=placement.minutes("collect_patching"),
    conda:
        "../envs/stats.yaml"
    shell:
        "{params.script} --log {log:q} --settings {params.settings:q}"
        " --sentences {input.sentences:q} --effects {input.effects:q} --table {output.table:q}"
