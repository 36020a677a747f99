"""In: fits or probe scores. Out: an HTML page, with its figures as PDF and its tables as CSV.

The folders beside a page are no outputs of its job. Snakemake would delete them before it, with
whatever the user has put there.
"""


rule report_study:
    input:
        design=rules.check_design.output.findings,
        distances=distance_table,
        surprisal=surprisal_table,
        fits=rules.fit_models.output.fits,
        model_rows=rules.fit_models.output.model_rows,
        tables=first_probes_tables,
        others=other_probes_tables,
        scores=plan.by_content("report_study", first_probes_scores),
        outdated=plan.outdated("report_study"),
    output:
        report=report(
            paths.fill(paths.STUDY, file="report.html"),
            caption="captions/study.rst",
            category="{study}",
        ),
    params:
        script=plan.script("report_study"),
        figures=beside_report("figures"),
        exports=beside_report("tables"),
        paper=beside_report("paper"),
        study=lambda w: as_json(stage_settings.outline_of(study(w))),
    log:
        paths.log("report_study", "study"),
    resources:
        mem_mb=placement.memory("report_study"),
        runtime=placement.minutes("report_study"),
    conda:
        "../envs/report.yaml"
    shell:
        "{params.script} --log {log:q} --study {params.study:q} --design {input.design:q}"
        " --distances {input.distances:q} --fits {input.fits:q} --tables {input.tables:q}"
        " --others {input.others:q} --surprisal {input.surprisal:q}"
        " --scores {input.scores:q} --report {output.report:q} --figures {params.figures:q}"
        " --exports {params.exports:q} --paper {params.paper:q} --model-rows {input.model_rows:q}"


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
        figures=beside_report("figures"),
        exports=beside_report("tables"),
        name="{sweep}",
        labels=lambda w: as_json([label for path, label in project.sweep_scores(w.sweep)]),
        credits=lambda w: as_json(project.sweep_credits(w.sweep)),
    log:
        paths.log("report_sweep", "sweep"),
    resources:
        mem_mb=placement.memory("report_sweep"),
        runtime=placement.minutes("report_sweep"),
    conda:
        "../envs/report.yaml"
    shell:
        "{params.script} --log {log:q} --name {params.name:q} --scores {input.scores:q}"
        " --labels {params.labels:q} --credits {params.credits:q} --report {output.report:q}"
        " --figures {params.figures:q} --exports {params.exports:q}"


rule report_summary:
    input:
        fits=lambda w: [own.output("fits.json") for own in project.summarised],
        outdated=plan.outdated("report_summary"),
    output:
        report=paths.SUMMARY.format(file="report.html"),
    params:
        script=plan.script("report_summary"),
        figures=beside_report("figures"),
        exports=beside_report("tables"),
        credits=lambda w: as_json(sorted({s.listed_suite.credit for s in project.summarised if s.listed_suite})),
    log:
        paths.log("report_summary"),
    resources:
        mem_mb=placement.memory("report_summary"),
        runtime=placement.minutes("report_summary"),
    conda:
        "../envs/report.yaml"
    shell:
        "{params.script} --log {log:q} --fits {input.fits:q} --credits {params.credits:q}"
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
