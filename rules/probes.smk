"""In: a treebank's sentences and vectors. Out: trained probes, and their scores on dev and test."""


rule train_probe:
    input:
        unpack(plan.inputs("train_probe")),
    output:
        probe=paths.PROBE,
    params:
        identity=plan.identity("train_probe"),
        command=plan.command("train_probe"),
        environment=plan.torch_environment,
    log:
        paths.log("train_probe", "model", "treebank", "task", "layer", "rank", "seed"),
    threads: 1
    resources:
        mem_mb=plan.memory("train_probe"),
        runtime=plan.minutes("train_probe"),
        gpu=resources.gpus_per_job(plan.project),
    conda:
        lambda wildcards, params: params.environment
    shell:
        "{params.command} {log:q}"


rule evaluate_probe:
    input:
        unpack(plan.inputs("evaluate_probe")),
    output:
        scores=paths.SCORES,
    params:
        identity=plan.identity("evaluate_probe"),
        command=plan.command("evaluate_probe"),
    log:
        paths.log("evaluate_probe", "tested", "model", "treebank", "task", "layer", "rank", "seed"),
    resources:
        mem_mb=plan.memory("evaluate_probe"),
        runtime=plan.minutes("evaluate_probe"),
    conda:
        "../envs/scoring.yaml"
    shell:
        "{params.command} {log:q}"


rule evaluate_linear:
    input:
        unpack(plan.inputs("evaluate_linear")),
    output:
        scores=paths.LINEAR_SCORES,
    params:
        identity=plan.identity("evaluate_linear"),
        command=plan.command("evaluate_linear"),
    log:
        paths.log("evaluate_linear", "tested"),
    resources:
        mem_mb=plan.memory("evaluate_linear"),
        runtime=plan.minutes("evaluate_linear"),
    conda:
        "../envs/scoring.yaml"
    shell:
        "{params.command} {log:q}"
