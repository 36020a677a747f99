"""In: a treebank's sentences and vectors. Out: trained probes, and their scores on dev and test."""


# For `layers: best`. The vectors of its sample are removed when it is done.
rule search_layers:
    input:
        sentences=for_corpora(paths.SENTENCES, training_corpora),
        manifest=lambda w: paths.MODEL.format(model=model(w).base),
        outdated=plan.outdated("search_layers", manifest=lambda w: plan.fetched_revision(model(w))),
    output:
        search=paths.SEARCH,
    params:
        script=plan.script("search_layers"),
        settings=plan.settings(search_settings),
        device=placement.device,
        threads=placement.threads,
        environment=placement.environment,
    log:
        paths.log("search_layers", "model", "treebank"),
    threads: resources.embedding_threads(project)
    resources:
        mem_mb=placement.memory("search_layers"),
        runtime=placement.minutes("search_layers"),
        gpu=resources.gpus_per_job(project),
        nodes=1,  # or SLURM may give a job its GPUs on several machines
    conda:
        lambda wildcards, params: params.environment
    shell:
        "{params.script} --log {log:q} --settings {params.settings:q}"
        " --sentences {input.sentences:q} --manifest {input.manifest:q} --search {output.search:q}"
        " --device {params.device:q} --threads {params.threads:q}"


# No sentence of an added source is trained on if it is in dev, test, held_out or stimuli.
rule train_probe:
    input:
        sentences=for_corpora(paths.SENTENCES, training_corpora),
        vectors=for_corpora(paths.VECTORS, training_corpora),
        test=for_corpora(paths.SENTENCES, lambda w: treebank(w).test_corpus),
        held_out=for_corpora(paths.SENTENCES, lambda w: treebank(w).added_held_out),
        stimuli=for_corpora(paths.SENTENCES, lambda w: project.stimuli_barred_from(w.treebank)),
        search=search_file,
        outdated=plan.outdated("train_probe"),
    output:
        probe=paths.PROBE,
    params:
        script=plan.script("train_probe"),
        settings=plan.settings(training_settings),
        device=placement.device,
        environment=placement.environment,
    log:
        paths.log("train_probe", "model", "treebank", "task", "layer", "rank", "seed"),
    threads: 1
    resources:
        mem_mb=placement.memory("train_probe"),
        runtime=placement.minutes("train_probe"),
        gpu=resources.gpus_per_job(project),
        nodes=1,  # or SLURM may give a job its GPUs on several machines
    conda:
        lambda wildcards, params: params.environment
    shell:
        "{params.script} --log {log:q} --settings {params.settings:q}"
        " --sentences {input.sentences:q} --vectors {input.vectors:q} --test {input.test:q}"
        " --held-out {input.held_out:q} --stimuli {input.stimuli:q} --probe {output.probe:q}"
        " --search {input.search:q} --device {params.device:q}"


rule evaluate_probe:
    input:
        sentences=for_corpora(paths.SENTENCES, scored_corpora),
        vectors=for_corpora(paths.VECTORS, scored_corpora),
        probes=scored_probes,
        outdated=plan.outdated("evaluate_probe"),
    output:
        scores=paths.SCORES,
    params:
        script=plan.script("evaluate_probe"),
        settings=plan.settings(evaluation_settings),
    log:
        paths.log("evaluate_probe", "tested", "model", "treebank", "task", "layer", "rank", "seed"),
    resources:
        mem_mb=placement.memory("evaluate_probe"),
        runtime=placement.minutes("evaluate_probe"),
    conda:
        "../envs/scoring.yaml"
    shell:
        "{params.script} --log {log:q} --settings {params.settings:q} --probes {input.probes:q}"
        " --sentences {input.sentences:q} --vectors {input.vectors:q} --scores {output.scores:q}"


rule evaluate_linear:
    input:
        sentences=for_corpora(paths.SENTENCES, scored_corpora),
        outdated=plan.outdated("evaluate_linear"),
    output:
        scores=paths.LINEAR_SCORES,
    params:
        script=plan.script("evaluate_linear"),
        settings=plan.settings(evaluation_settings),
    log:
        paths.log("evaluate_linear", "tested"),
    resources:
        mem_mb=placement.memory("evaluate_linear"),
        runtime=placement.minutes("evaluate_linear"),
    conda:
        "../envs/scoring.yaml"
    shell:
        "{params.script} --log {log:q} --settings {params.settings:q}"
        " --sentences {input.sentences:q} --scores {output.scores:q}"
