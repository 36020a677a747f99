"""treeprobe: stimuli, word vectors, structural probes, distance tables, regression, report."""

from snakemake.utils import min_version

from treeprobe._internal.project import paths, stage_settings
from treeprobe._internal.workflow import job_settings, resources
from treeprobe._internal.workflow.placement import Placement
from treeprobe._internal.workflow.planner import Run, as_json

min_version("9.27")

# This reads config.yaml, as `configfile:` would, but as safely as a study file.
plan = Run(config, workflow, is_module=bool(__name__))
project = plan.project
placement = Placement(project, workflow)


report: "rules/captions/workflow.rst"


wildcard_constraints:
    **paths.WILDCARDS,


rule all:
    input:
        reports=plan.reports(),
    default_target: True


rule quick:
    input:
        reports=plan.reports(quick=True),


include: "rules/common.smk"
include: "rules/settings.smk"
include: "rules/fetch.smk"
include: "rules/corpora.smk"
include: "rules/embed.smk"
include: "rules/probes.smk"
include: "rules/report.smk"


# Each measure's own, such as rules/surprisal.smk
for rule_file in plan.rule_files:

    include: rule_file


plan.track(rules)
