"""In: a study's vectors and probes. Out: its distance tables, and the regressions on them."""


rule score_pairs:
    input:
        unpack(plan.inputs("score_pairs")),
    output:
        table=paths.CONDITION_TABLE,
    params:
        identity=plan.identity("score_pairs"),
        command=plan.command("score_pairs"),
    log:
        paths.log("score_pairs", "study", "condition", "probe"),
    resources:
        mem_mb=plan.memory("score_pairs"),
        runtime=plan.minutes("score_pairs"),
    conda:
        "../envs/scoring.yaml"
    shell:
        "{params.command} {log:q}"


rule collect_distances:
    input:
        unpack(plan.inputs("collect_distances")),
    output:
        distances=report(
            paths.fill(paths.STUDY, file="distances.parquet"),
            caption="captions/distances.rst",
            category="{study}",
        ),
    params:
        identity=plan.identity("collect_distances"),
        command=plan.command("collect_distances"),
    log:
        paths.log("collect_distances", "study"),
    resources:
        mem_mb=plan.memory("collect_distances"),
        runtime=plan.minutes("collect_distances"),
    conda:
        "../envs/stats.yaml"
    shell:
        "{params.command} {log:q}"


rule fit_models:
    input:
        unpack(plan.inputs("fit_models")),
    output:
        fits=paths.fill(paths.STUDY, file="fits.json"),
        coefficients=report(
            paths.fill(paths.STUDY, file="coefficients.parquet"),
            caption="captions/coefficients.rst",
            category="{study}",
        ),
    params:
        identity=plan.identity("fit_models"),
        command=plan.command("fit_models"),
    log:
        paths.log("fit_models", "study"),
    resources:
        mem_mb=plan.memory("fit_models"),
        runtime=plan.minutes("fit_models"),
    conda:
        "../envs/stats.yaml"
    shell:
        "{params.command} {log:q}"
