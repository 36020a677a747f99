from treeprobe._internal.language.sentences import read_sentences
from treeprobe._internal.measures.patching.design import design_of
from treeprobe._internal.measures.patching.job import patch_study
from treeprobe._internal.measures.patching.settings import PatchSettings
from treeprobe._internal.models.kept_vectors import as_fetched, model_folder
from treeprobe._internal.records import replace
from treeprobe._internal.storage.encoding import Device
from treeprobe._internal.workflow.script_flags import Input, Output


def main(
    settings: PatchSettings,
    sentences: list[Input],
    manifest: Input,
    effects: Output,
    device: Device,
    threads: int,
    probe: Input | None = None,
) -> None:
    conditions = dict(zip(settings.conditions, map(read_sentences, sentences), strict=True))
    design = design_of(conditions, settings.request, "study.yaml, key patching")
    fetched = replace(settings, encoding=as_fetched(settings.encoding, manifest))
    patch_study(design, fetched, model_folder(manifest), probe, effects, device, threads)
