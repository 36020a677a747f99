from treeprobe._internal.language.sentences import read_sentences
from treeprobe._internal.measures.patching.design import design_of
from treeprobe._internal.measures.patching.settings import CollectPatchingSettings
from treeprobe._internal.measures.patching.stored import StoredEffects
from treeprobe._internal.measures.patching.table import write_study_table
from treeprobe._internal.workflow.script_flags import Input, Output


def main(
    settings: CollectPatchingSettings, sentences: list[Input], effects: Input, table: Output
) -> None:
    conditions = dict(zip(settings.conditions, map(read_sentences, sentences), strict=True))
    design = design_of(conditions, settings.request, "study.yaml, key patching")
    write_study_table(table, design, StoredEffects.load(effects), conditions, settings)
