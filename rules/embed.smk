"""In: sentences, and a model or an HDF5 file. Out: word vectors, one file per corpus and layer."""


rule embed:
    input:
        sentences=paths.SENTENCES,
        manifest=lambda w: paths.MODEL.format(model=model(w).base),
        search=search_file,
        outdated=plan.outdated("embed", manifest=lambda w: plan.fetched_revision(model(w))),
    output:
        vectors=paths.VECTORS,
    params:
        script=plan.script("embed"),
        settings=plan.settings(embed_settings),
        label=lambda w: f"{w.model} on {w.corpus.partition('/')[2]}",
        shared_layers=placement.shared_layers,
        device=placement.device,
        threads=placement.threads,
        environment=placement.environment,
    log:
        paths.log("embed", "model", "corpus", "layer"),
    # It takes every core, so one-core training jobs would starve it and then run one at a time.
    priority: 1
    threads: placement.embedding_threads
    resources:
        mem_mb=placement.memory("embed"),
        runtime=placement.minutes("embed"),
        gpu=resources.gpus_per_job(project),
        nodes=1,  # or SLURM may give a job its GPUs on several machines
    conda:
        lambda wildcards, params: params.environment
    shell:
        "{params.script} --log {log:q} --settings {params.settings:q}"
        " --sentences {input.sentences:q} --manifest {input.manifest:q} --search {input.search:q}"
        " --vectors {output.vectors:q} --label {params.label:q}"
        " --shared-layers {params.shared_layers:q} --device {params.device:q}"
        " --threads {params.threads:q}"


rule import_vectors:
    input:
        sentences=paths.SENTENCES,
        source=plan.by_content("import_vectors", lambda w: project.hdf5_file(w.model, w.corpus)),
        outdated=plan.outdated("import_vectors"),
    output:
        vectors=paths.VECTORS,
    wildcard_constraints:
        model=project.imported_models,
    params:
        script=plan.script("import_vectors"),
        settings=plan.settings(import_settings),
    log:
        paths.log("import_vectors", "model", "corpus", "layer"),
    resources:
        mem_mb=placement.memory("import_vectors"),
        runtime=placement.minutes("import_vectors"),
    conda:
        "../envs/scoring.yaml"
    shell:
        "{params.script} --log {log:q} --settings {params.settings:q}"
        " --sentences {input.sentences:q} --source {input.source:q} --vectors {output.vectors:q}"


ruleorder: import_vectors > embed
