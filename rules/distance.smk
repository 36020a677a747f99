"""In: a study's vectors and probes. Out: its distance tables."""

from treeprobe._internal.measures.distance.planning import distance_of

distance = lambda w: distance_of(study(w))
probe = lambda w: distance(w).probes.by_name[w.probe]
other_probes = lambda w: distance(w).probes.others_in(w.model)


# The study's first probe; or any other, if its table is asked for by name.
rule score_pairs:
    input:
        sentences=rules.make_stimuli.output.sentences,
        vectors=lambda w: distance(w).vector_file(probe(w), w.condition),
        probe=plan.by_content("score_pairs", lambda w: probe(w).path),
        label_probe=plan.by_content("score_pairs", lambda w: distance(w).probes.label_files(probe(w))),
        outdated=plan.outdated("score_pairs"),
    output:
        table=paths.CONDITION_TABLE,
    params:
        script=plan.script("score_pairs"),
        settings=plan.settings(lambda w: distance(w).score_pairs_settings(w.condition, w.probe)),
    log:
        paths.log("score_pairs", "study", "condition", "probe"),
    resources:
        mem_mb=placement.memory("score_pairs"),
        runtime=placement.minutes("score_pairs"),
    conda:
        "../envs/scoring.yaml"
    shell:
        "{params.script} --log {log:q} --settings {params.settings:q}"
        " --sentences {input.sentences:q} --vectors {input.vectors:q} --probe {input.probe:q}"
        " --label-probe {input.label_probe:q} --table {output.table:q}"


# All of a model's other probes, as a job for each would mostly be start-up.
rule score_model:
    input:
        sentences=rules.make_stimuli.output.sentences,
        vectors=lambda w: [distance(w).vector_file(each, w.condition) for each in other_probes(w)],
        probes=plan.by_content("score_model", lambda w: [each.path for each in other_probes(w)]),
        label_probes=plan.by_content(
            "score_model", lambda w: distance(w).probes.label_files(*other_probes(w))
        ),
        outdated=plan.outdated("score_model"),
    output:
        table=paths.MODEL_TABLE,
    params:
        script=plan.script("score_model"),
        settings=plan.settings(lambda w: distance(w).score_model_settings(w.condition, w.model)),
        # It is found from an output, as a module may have a prefix.
        with_trees=lambda w, output: str(Path(output.table).parents[2] / "conditions" / w.condition),
    log:
        paths.log("score_model", "study", "condition", "model"),
    resources:
        mem_mb=placement.memory("score_model"),
        runtime=placement.minutes("score_model"),
    conda:
        "../envs/scoring.yaml"
    shell:
        "{params.script} --log {log:q} --settings {params.settings:q}"
        " --sentences {input.sentences:q} --vectors {input.vectors:q} --probes {input.probes:q}"
        " --label-probes {input.label_probes:q} --table {output.table:q}"
        " --with-trees {params.with_trees:q}"


rule collect_distances:
    input:
        tables=lambda w: distance(w).first_probes_tables(),
        others=lambda w: distance(w).other_probes_tables(),
        outdated=plan.outdated("collect_distances"),
    output:
        distances=report(
            paths.fill(paths.STUDY, file="distances.parquet"),
            caption="captions/distances.rst",
            category="{study}",
        ),
    params:
        script=plan.script("collect_distances"),
        settings=plan.settings(lambda w: distance(w).collect_settings()),
    log:
        paths.log("collect_distances", "study"),
    resources:
        mem_mb=placement.memory("collect_distances"),
        runtime=placement.minutes("collect_distances"),
    conda:
        "../envs/stats.yaml"
    shell:
        "{params.script} --log {log:q} --settings {params.settings:q} --tables {input.tables:q}"
        " --others {input.others:q} --distances {output.distances:q}"
