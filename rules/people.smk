"""In: a study's sentences, and a file of people's responses. Out: the rows that match them."""

from treeprobe._internal.measures.people.planning import people_of


rule collect_people:
    input:
        sentences=lambda w: study(w).sentence_files,
        responses=plan.by_content("collect_people", lambda w: people_of(study(w)).file),
        outdated=plan.outdated("collect_people"),
    output:
        table=paths.fill(paths.STUDY, file="people.parquet"),
    params:
        script=plan.script("collect_people"),
        settings=plan.settings(lambda w: people_of(study(w)).collect_settings()),
    log:
        paths.log("collect_people", "study"),
    priority: 2  # a fault in the file should show before any model time
    resources:
        mem_mb=placement.memory("collect_people"),
        runtime=placement.minutes("collect_people"),
    conda:
        "../envs/stats.yaml"
    shell:
        "{params.script} --log {log:q} --settings {params.settings:q}"
        " --sentences {input.sentences:q} --responses {input.responses:q} --table {output.table:q}"
