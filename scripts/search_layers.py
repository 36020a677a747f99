import shutil

from treeprobe._internal.language.sentences import read_sentences
from treeprobe._internal.models.kept_vectors import as_fetched, model_folder
from treeprobe._internal.models.vector_store import VectorStore
from treeprobe._internal.probes.layer_search import search_layers, search_sample
from treeprobe._internal.storage.encoding import Device
from treeprobe._internal.storage.identity import running_job
from treeprobe._internal.storage.kept import kept_folder
from treeprobe._internal.workflow.job_settings import SearchSettings
from treeprobe._internal.workflow.script_flags import Input, Output


def main(
    settings: SearchSettings,
    sentences: list[Input],
    manifest: Input,
    search: Output,
    device: Device,
    threads: int,
) -> None:
    encoding, job = as_fetched(settings.encoding, manifest), running_job.get()
    store = VectorStore(
        kept_folder(search) / (job.identity if job else ""), model_folder(manifest), encoding,
        settings.width, settings.storage, settings.precision, device, threads, settings.remote_code,
    )  # fmt: skip
    sample = search_sample(list(map(read_sentences, sentences)), settings.dev_sets)
    (found := search_layers(store, *sample, range(settings.depth + 1))).save(search)
    print(f"The best layer of {encoding.model} is {found.best}.")
    shutil.rmtree(kept_folder(search))
