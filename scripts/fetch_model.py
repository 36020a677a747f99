from treeprobe._internal.models.fetch import describe_model
from treeprobe._internal.storage.stamps import write_record
from treeprobe._internal.workflow.job_settings import FetchModelSettings
from treeprobe._internal.workflow.script_flags import Output


def main(settings: FetchModelSettings, manifest: Output) -> None:
    found = describe_model(settings.name, settings.revision, settings.folder, settings.remote_code)
    write_record(manifest, "model", found)
