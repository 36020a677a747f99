"""In: fits or probe scores. Out: an HTML page, with its figures as PDF and its tables as CSV."""


rule report_study:
    input:
        unpack(plan.inputs("report_study")),
    output:
        report=report(
            paths.fill(paths.STUDY, file="report.html"),
            caption="captions/study.rst",
            category="{study}",
        ),
        figures=directory(paths.fill(paths.STUDY, file="figures")),
        exports=directory(paths.fill(paths.STUDY, file="tables")),
        paper=directory(paths.fill(paths.STUDY, file="paper")),
    params:
        identity=plan.identity("report_study"),
        command=plan.command("report_study"),
    log:
        paths.log("report_study", "study"),
    resources:
        mem_mb=plan.memory("report_study"),
        runtime=plan.minutes("report_study"),
    conda:
        "../envs/report.yaml"
    shell:
        "{params.command} {log:q}"


rule report_sweep:
    input:
        unpack(plan.inputs("report_sweep")),
    output:
        report=report(
            paths.fill(paths.SWEEP, file="report.html"),
            caption="captions/sweep.rst",
            category="{sweep}",
        ),
        figures=directory(paths.fill(paths.SWEEP, file="figures")),
        exports=directory(paths.fill(paths.SWEEP, file="tables")),
    params:
        identity=plan.identity("report_sweep"),
        command=plan.command("report_sweep"),
    log:
        paths.log("report_sweep", "sweep"),
    resources:
        mem_mb=plan.memory("report_sweep"),
        runtime=plan.minutes("report_sweep"),
    conda:
        "../envs/report.yaml"
    shell:
        "{params.command} {log:q}"
