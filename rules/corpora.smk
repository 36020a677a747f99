"""In: condition files and treebanks. Out: the design check, and a table of sentences for each."""


# It runs first and alone, so that its failure stops the run. As an input of the other jobs it
# would rerun them all, and as an ancient() one it would hide their own changes.
rule check_design:
    output:
        findings=paths.fill(paths.STUDY, file="design.json"),
    params:
        identity=plan.identity("check_design"),
        command=plan.command("check_design"),
    log:
        paths.log("check_design", "study"),
    localrule: True
    priority: 2
    threads: resources.ALL_CORES
    conda:
        "../envs/corpora.yaml"
    shell:
        "{params.command} {log:q}"


rule make_stimuli:
    output:
        sentences=paths.fill(paths.SENTENCES, corpus=paths.STUDY_CORPUS),
        counts=paths.fill(paths.COUNTS, corpus=paths.STUDY_CORPUS),
    params:
        identity=plan.identity("make_stimuli"),
        command=plan.command("make_stimuli"),
    log:
        paths.log("make_stimuli", "study", "condition"),
    resources:
        mem_mb=plan.memory("make_stimuli"),
        runtime=plan.minutes("make_stimuli"),
    conda:
        "../envs/corpora.yaml"
    shell:
        "{params.command} {log:q}"


rule read_treebank:
    input:
        unpack(plan.inputs("read_treebank")),
    output:
        sentences=paths.fill(paths.SENTENCES, corpus=paths.TREEBANK_CORPUS),
        counts=paths.fill(paths.COUNTS, corpus=paths.TREEBANK_CORPUS),
    params:
        identity=plan.identity("read_treebank"),
        command=plan.command("read_treebank"),
    log:
        paths.log("read_treebank", "treebank", "split"),
    resources:
        mem_mb=plan.memory("read_treebank"),
        runtime=plan.minutes("read_treebank"),
    conda:
        "../envs/corpora.yaml"
    shell:
        "{params.command} {log:q}"
