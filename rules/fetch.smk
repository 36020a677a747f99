"""In: a hub name or URL. Out: a pinned model or treebank. They run where the network is."""

from treeprobe._internal.project.suites import suite_url


rule fetch_model:
    input:
        outdated=plan.outdated("fetch_model"),
    output:
        manifest=paths.MODEL,
    params:
        script=plan.script("fetch_model"),
        settings=plan.settings(model_settings),
    log:
        paths.log("fetch_model", "model"),
    localrule: True
    conda:
        "../envs/fetch.yaml"
    shell:
        "{params.script} --log {log:q} --settings {params.settings:q}"
        " --manifest {output.manifest:q}"


# Its file is named by its checksum, and so is never out of date.
rule fetch_treebank:
    output:
        file=paths.DOWNLOAD,
    params:
        script=plan.script("fetch_treebank"),
        settings=plan.settings(lambda w: job_settings.DownloadSettings(sha256=w.sha256)),
        url=lambda w, output: project.treebank_url(w.sha256),
    log:
        paths.log("fetch_treebank", "sha256"),
    localrule: True
    conda:
        "../envs/fetch.yaml"
    shell:
        "{params.script} --log {log:q} --settings {params.settings:q} --file {output.file:q}"
        " --url {params.url:q}"


rule fetch_suite:
    output:
        file=paths.SUITE_DOWNLOAD,
    params:
        script=plan.script("fetch_suite"),
        settings=plan.settings(lambda w: job_settings.DownloadSettings(sha256=w.sha256)),
        url=lambda w, output: suite_url(w.sha256, project.config),
    log:
        paths.log("fetch_suite", "sha256"),
    localrule: True
    conda:
        "../envs/fetch.yaml"
    shell:
        "{params.script} --log {log:q} --settings {params.settings:q} --file {output.file:q}"
        " --url {params.url:q}"
