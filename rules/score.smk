"""In: a study's vectors and probes. Out: its distance tables, and the regressions on them."""


# The study's first probe; or any other, if its table is asked for by name.
rule score_pairs:
    input:
        sentences=rules.make_stimuli.output.sentences,
        vectors=probed_vectors,
        probe=plan.by_content("score_pairs", probe_file),
        label_probe=plan.by_content("score_pairs", label_probe_file),
        outdated=plan.outdated("score_pairs"),
    output:
        table=paths.CONDITION_TABLE,
    params:
        script=plan.script("score_pairs"),
        pairs=lambda w: as_json(study(w).pairs_in(condition(w))),
        placebo=lambda w: as_json(study(w).file.analysis.placebo or []),
        labels=lambda w: as_json(row_labels(w)),
        relations=lambda w: as_json(study(w).relations),
        dev_score=lambda w: as_json(study_probe(w).dev_score),
        rotate=lambda w: w.probe == next(iter(study(w).probes)),
    log:
        paths.log("score_pairs", "study", "condition", "probe"),
    resources:
        mem_mb=placement.memory("score_pairs"),
        runtime=placement.minutes("score_pairs"),
    conda:
        "../envs/scoring.yaml"
    shell:
        "{params.script} --log {log:q} --sentences {input.sentences:q} --vectors {input.vectors:q}"
        " --probe {input.probe:q} --pairs {params.pairs:q} --placebo {params.placebo:q}"
        " --label-probe {input.label_probe:q} --relations {params.relations:q}"
        " --dev-score {params.dev_score:q}"
        " --labels {params.labels:q} --rotate {params.rotate} --table {output.table:q}"


# All of a model's other probes, as a job for each would mostly be start-up.
rule score_model:
    input:
        sentences=rules.make_stimuli.output.sentences,
        vectors=for_other_probes(probed_vectors),
        probes=plan.by_content("score_model", for_other_probes(probe_file)),
        label_probes=plan.by_content("score_model", other_label_probe_files),
        outdated=plan.outdated("score_model"),
    output:
        table=paths.MODEL_TABLE,
    params:
        script=plan.script("score_model"),
        pairs=lambda w: as_json(study(w).pairs_in(condition(w))),
        placebo=lambda w: as_json(study(w).file.analysis.placebo or []),
        labels=lambda w: as_json(for_other_probes(row_labels)(w)),
        relations=lambda w: as_json(study(w).relations),
        dev_scores=lambda w: as_json([study_probe(own).dev_score for own in other_probes(w)]),
        rotate=lambda w: [own.probe for own in other_probes(w) if own.probe in study(w).rotated],
        candidates=lambda w: as_json(candidates_among_others(w)),
        with_trees=lambda w, output: condition_folder(w, output.table),
    log:
        paths.log("score_model", "study", "condition", "model"),
    resources:
        mem_mb=placement.memory("score_model"),
        runtime=placement.minutes("score_model"),
    conda:
        "../envs/scoring.yaml"
    shell:
        "{params.script} --log {log:q} --sentences {input.sentences:q} --vectors {input.vectors:q}"
        " --probes {input.probes:q} --pairs {params.pairs:q} --placebo {params.placebo:q}"
        " --label-probes {input.label_probes:q} --relations {params.relations:q}"
        " --dev-scores {params.dev_scores:q} --labels {params.labels:q}"
        " --rotate {params.rotate:q} --candidates {params.candidates:q}"
        " --with-trees {params.with_trees:q} --table {output.table:q}"


rule collect_distances:
    input:
        tables=first_probes_tables,
        others=other_probes_tables,
        outdated=plan.outdated("collect_distances"),
    output:
        distances=report(
            paths.fill(paths.STUDY, file="distances.parquet"),
            caption="captions/distances.rst",
            category="{study}",
        ),
    params:
        script=plan.script("collect_distances"),
        columns=lambda w: as_json(stage_settings.columns_of(study(w))),
        probes=lambda w: list(study(w).probes),
        candidates=lambda w: as_json(study(w).candidates),
    log:
        paths.log("collect_distances", "study"),
    resources:
        mem_mb=placement.memory("collect_distances"),
        runtime=placement.minutes("collect_distances"),
    conda:
        "../envs/stats.yaml"
    shell:
        "{params.script} --log {log:q} --tables {input.tables:q} --columns {params.columns:q}"
        " --others {input.others:q} --probes {params.probes:q} --candidates {params.candidates:q}"
        " --distances {output.distances:q}"


rule fit_models:
    input:
        distances=distance_table,
        surprisal=surprisal_table,
        tables=first_probes_tables,
        others=rotated_probes_tables,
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
        plan=lambda w: as_json(stage_settings.plan_of(study(w))),
        surprisal_plan=lambda w: as_json(stage_settings.surprisal_of(study(w))),
    log:
        paths.log("fit_models", "study"),
    resources:
        mem_mb=placement.memory("fit_models"),
        runtime=placement.minutes("fit_models"),
    conda:
        "../envs/stats.yaml"
    shell:
        "{params.script} --log {log:q} --distances {input.distances:q} --plan {params.plan:q}"
        " --surprisal {input.surprisal:q} --surprisal-plan {params.surprisal_plan:q}"
        " --tables {input.tables:q} --fits {output.fits:q} --coefficients {output.coefficients:q}"
        " --others {input.others:q} --derived {output.derived:q} --model-rows {output.model_rows:q}"
