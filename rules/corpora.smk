"""In: condition files and treebanks. Out: the design check, and a table of sentences for each."""


rule check_design:
    input:
        unpack(plan.inputs("check_design")),
    output:
        findings=paths.fill(paths.STUDY, file="design.json"),
    params:
        identity=plan.identity("check_design"),
        command=plan.command("check_design"),
    log:
        paths.log("check_design", "study"),
    resources:
        mem_mb=plan.memory("check_design"),
        runtime=plan.minutes("check_design"),
    conda:
        "../envs/corpora.yaml"
    shell:
        "{params.command} {log:q}"


rule make_stimuli:
    input:
        unpack(plan.inputs("make_stimuli")),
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
