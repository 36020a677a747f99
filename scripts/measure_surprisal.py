from treeprobe._internal.language.sentences import read_sentences
from treeprobe._internal.measures.surprisal.settings import MeasureSurprisalSettings
from treeprobe._internal.measures.surprisal.words import measure_words
from treeprobe._internal.models.kept_vectors import as_fetched, model_folder
from treeprobe._internal.records import replace
from treeprobe._internal.storage.encoding import Device
from treeprobe._internal.storage.kept import kept_folder
from treeprobe._internal.workflow.script_flags import Input, Output


def main(
    settings: MeasureSurprisalSettings,
    sentences: list[Input],
    manifest: Input,
    words: Output,
    device: Device,
    threads: int,
) -> None:
    conditions = dict(zip(settings.conditions, map(read_sentences, sentences), strict=True))
    fetched = replace(settings, encoding=as_fetched(settings.encoding, manifest))
    folder, kept = model_folder(manifest), kept_folder(words)
    measure_words(conditions, fetched, folder, kept, device, threads).save(words)
