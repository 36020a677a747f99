"""In: condition files and treebanks. Out: the design check, and a table of sentences for each."""


# It runs first and alone, so that its failure stops the run. As an input of the other jobs it
# would rerun them all, and as an ancient() one it would hide their own changes.
rule check_design:
    input:
        sources=plan.by_content("check_design", condition_files),
        word_lists=plan.by_content("check_design", lambda w: word_lists(*study(w).sources.values())),
        outdated=plan.outdated("check_design", sources=content_of_condition_files, word_lists=None),
    output:
        findings=paths.fill(paths.STUDY, file="design.json"),
    params:
        script=plan.script("check_design"),
        settings=plan.settings(design_settings),
        study_file=lambda w: str(study(w).path),
        homes=lambda w: as_json(study(w).homes),
        origins=lambda w, input: as_json(study(w).origins),
    log:
        paths.log("check_design", "study"),
    localrule: True
    priority: 2
    threads: resources.ALL_CORES
    conda:
        "../envs/corpora.yaml"
    shell:
        "{params.script} --log {log:q} --settings {params.settings:q} --sources {input.sources:q}"
        " --findings {output.findings:q} --study-file {params.study_file:q}"
        " --homes {params.homes:q} --origins {params.origins:q}"


# A condition counts by its own rows and words: not by comments, nor by others in its files.
rule make_stimuli:
    input:
        source=plan.by_content("make_stimuli", lambda w: file_of(condition_source(w))),
        word_lists=plan.by_content("make_stimuli", lambda w: word_lists(condition_source(w))),
        outdated=plan.outdated(
            "make_stimuli", source=lambda w: condition_source(w).digest, word_lists=None
        ),
    output:
        sentences=paths.fill(paths.SENTENCES, corpus=paths.STUDY_CORPUS),
        counts=paths.fill(paths.COUNTS, corpus=paths.STUDY_CORPUS),
    params:
        script=plan.script("make_stimuli"),
        settings=plan.settings(stimuli_settings),
        homes=lambda w: as_json(study(w).homes),
    log:
        paths.log("make_stimuli", "study", "condition"),
    resources:
        mem_mb=placement.memory("make_stimuli"),
        runtime=placement.minutes("make_stimuli"),
    conda:
        "../envs/corpora.yaml"
    shell:
        "{params.script} --log {log:q} --settings {params.settings:q} --source {input.source:q}"
        " --sentences {output.sentences:q} --counts {output.counts:q} --homes {params.homes:q}"


rule read_treebank:
    input:
        source=plan.by_content("read_treebank", treebank_files),
        outdated=plan.outdated("read_treebank", source=lambda w: " ".join(treebank_sha256(w))),
    output:
        sentences=paths.fill(paths.SENTENCES, corpus=paths.TREEBANK_CORPUS),
        counts=paths.fill(paths.COUNTS, corpus=paths.TREEBANK_CORPUS),
    params:
        script=plan.script("read_treebank"),
        settings=plan.settings(lambda w: treebank(w).reading(w.split)),
    log:
        paths.log("read_treebank", "treebank", "split"),
    resources:
        mem_mb=placement.memory("read_treebank"),
        runtime=placement.minutes("read_treebank"),
    conda:
        "../envs/corpora.yaml"
    shell:
        "{params.script} --log {log:q} --settings {params.settings:q} --source {input.source:q}"
        " --sentences {output.sentences:q} --counts {output.counts:q}"
