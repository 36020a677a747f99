"""In: the measures' tables, or probe scores. Out: verdicts, and an HTML page with its files.

The folders beside a page are no outputs of its job. Snakemake would delete them before it, with
whatever the user has put there.
"""


# One job tests the claims of all measures, as a family may span them.
rule fit_models:
    input:
        **plan.measure_inputs("fit_models"),
        outdated=plan.outdated("fit_models"),
    output:
        fits=paths.fill(paths.STUDY, file="fits.json"),
        coefficients=report(
            paths.fill(paths.STUDY, file="coefficients.parquet"),
            caption="captions/coefficients.rst",
            category="{study}",
        ),
        derived=paths.fill(paths.STUDY, file="derived_coefficients.parquet"),
        model_rows=paths.fill(paths.STUDY, file="model_rows.parquet"),
    params:
        script=plan.script("fit_models"),
        settings=plan.settings(fit_settings),
    log:
        paths.log("fit_models", "study"),
    resources:
        mem_mb=placement.memory("fit_models"),
        runtime=placement.minutes("fit_models"),
    conda:
        "../envs/stats.yaml"
    shell:
        "{params.script} --log {log:q} --settings {params.settings:q} --fits {output.fits:q}"
        " --coefficients {output.coefficients:q} --derived {output.derived:q}"
        " --model-rows {output.model_rows:q}"
        + plan.measure_flags("fit_models")


rule report_study:
    input:
        design=rules.check_design.output.findings,
        fits=rules.fit_models.output.fits,
        model_rows=rules.fit_models.output.model_rows,
        sentences=lambda w: study(w).sentence_files,
        **plan.measure_inputs("report_study"),
        outdated=plan.outdated("report_study"),
    output:
        report=report(
            paths.fill(paths.STUDY, file="report.html"),
            caption="captions/study.rst",
            category="{study}",
        ),
        outline=paths.fill(paths.STUDY, file="outline.json"),
    params:
        script=plan.script("report_study"),
        settings=plan.settings(report_settings),
        figures=beside_report("figures"),
        exports=beside_report("tables"),
        paper=beside_report("paper"),
    log:
        paths.log("report_study", "study"),
    resources:
        mem_mb=placement.memory("report_study"),
        runtime=placement.minutes("report_study"),
    conda:
        "../envs/report.yaml"
    shell:
        "{params.script} --log {log:q} --settings {params.settings:q} --design {input.design:q}"
        " --fits {input.fits:q} --model-rows {input.model_rows:q} --report {output.report:q}"
        " --figures {params.figures:q} --exports {params.exports:q} --paper {params.paper:q}"
        " --sentences {input.sentences:q} --outline {output.outline:q}"
        + plan.measure_flags("report_study")


rule report_summary:
    input:
        designs=lambda w: [project.study(n).output("design.json") for n in project.study_names],
        fits=lambda w: [project.study(n).output("fits.json") for n in project.study_names],
        outdated=plan.outdated("report_summary"),
    output:
        report=paths.SUMMARY.format(file="report.html"),
    params:
        script=plan.script("report_summary"),
        settings=plan.settings(summary_settings),
        figures=beside_report("figures"),
        exports=beside_report("tables"),
    log:
        paths.log("report_summary"),
    resources:
        mem_mb=placement.memory("report_summary"),
        runtime=placement.minutes("report_summary"),
    conda:
        "../envs/report.yaml"
    shell:
        "{params.script} --log {log:q} --settings {params.settings:q} --designs {input.designs:q}"
        " --fits {input.fits:q} --report {output.report:q} --figures {params.figures:q}"
        " --exports {params.exports:q}"


rule report_sweep:
    input:
        scores=lambda w: [path for path, label in project.sweep_scores(w.sweep)],
        outdated=plan.outdated("report_sweep"),
    output:
        report=report(
            paths.fill(paths.SWEEP, file="report.html"),
            caption="captions/sweep.rst",
            category="{sweep}",
        ),
    params:
        script=plan.script("report_sweep"),
        settings=plan.settings(sweep_settings),
        figures=beside_report("figures"),
        exports=beside_report("tables"),
    log:
        paths.log("report_sweep", "sweep"),
    resources:
        mem_mb=placement.memory("report_sweep"),
        runtime=placement.minutes("report_sweep"),
    conda:
        "../envs/report.yaml"
    shell:
        "{params.script} --log {log:q} --settings {params.settings:q} --scores {input.scores:q}"
        " --report {output.report:q} --figures {params.figures:q} --exports {params.exports:q}"


# Only for a target, or a rule of the user's, that names one of those folders.
rule locate_report_folder:
    input:
        "results/{report}/report.html",
    output:
        touch(update(directory("results/{report}/{folder}"))),
    wildcard_constraints:
        report="studies/[^/]+|sweeps/[^/]+|summary",
        folder="figures|tables|paper",
    localrule: True
