"""In: a hub name or URL. Out: a pinned model or treebank. They run where the network is."""


rule fetch_model:
    input:
        outdated=plan.outdated("fetch_model"),
    output:
        manifest=paths.MODEL,
    params:
        script=plan.script("fetch_model"),
        name=lambda w: model(w).encoding.model,
        revision=lambda w: model(w).encoding.revision,
        folder=lambda w: str(model(w).folder or ""),
        remote_code=lambda w: model(w).config.trust_remote_code,
    log:
        paths.log("fetch_model", "model"),
    localrule: True
    conda:
        "../envs/fetch.yaml"
    shell:
        "{params.script} --log {log:q} --name={params.name:q} --revision={params.revision:q}"
        " --folder={params.folder:q} --remote-code {params.remote_code}"
        " --manifest {output.manifest:q}"


# Its file is named by its checksum, and so is never out of date.
rule fetch_treebank:
    output:
        file=paths.DOWNLOAD,
    params:
        script=plan.script("fetch_treebank"),
        url=lambda w, output: project.treebank_url(w.sha256),
    log:
        paths.log("fetch_treebank", "sha256"),
    localrule: True
    conda:
        "../envs/fetch.yaml"
    shell:
        "{params.script} --log {log:q} --url {params.url:q} --sha256 {wildcards.sha256}"
        " --file {output.file:q}"


rule fetch_suite:
    output:
        file=paths.SUITE_DOWNLOAD,
    params:
        script=plan.script("fetch_suite"),
        url=lambda w, output: suite_url(w.sha256, project.config),
    log:
        paths.log("fetch_suite", "sha256"),
    localrule: True
    conda:
        "../envs/fetch.yaml"
    shell:
        "{params.script} --log {log:q} --url {params.url:q} --sha256 {wildcards.sha256}"
        " --file {output.file:q}"
