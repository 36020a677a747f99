"""In: sentences, and a model or an HDF5 file. Out: word vectors, one file per corpus and layer."""


rule embed:
    input:
        unpack(plan.inputs("embed")),
    output:
        vectors=paths.VECTORS,
    params:
        identity=plan.identity("embed"),
        command=plan.command("embed"),
        environment=plan.torch_environment,
    log:
        paths.log("embed", "model", "corpus", "layer"),
    # It takes every core, so one-core training jobs would starve it and then run one at a time.
    priority: 1
    threads: resources.embedding_threads(plan.project)
    resources:
        mem_mb=plan.memory("embed"),
        runtime=plan.minutes("embed"),
        gpu=resources.gpus_per_job(plan.project),
    conda:
        lambda wildcards, params: params.environment
    shell:
        "{params.command} {log:q}"


rule import_vectors:
    input:
        unpack(plan.inputs("import_vectors")),
    output:
        vectors=paths.VECTORS,
    wildcard_constraints:
        model=plan.imported_models,
    params:
        identity=plan.identity("import_vectors"),
        command=plan.command("import_vectors"),
    log:
        paths.log("import_vectors", "model", "corpus", "layer"),
    resources:
        mem_mb=plan.memory("import_vectors"),
        runtime=plan.minutes("import_vectors"),
    conda:
        "../envs/scoring.yaml"
    shell:
        "{params.command} {log:q}"


ruleorder: import_vectors > embed
