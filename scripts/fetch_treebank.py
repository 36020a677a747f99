from treeprobe._internal.inputs.download import download
from treeprobe._internal.workflow.job_settings import DownloadSettings
from treeprobe._internal.workflow.script_flags import Output


def main(settings: DownloadSettings, file: Output, url: str) -> None:
    download(url, settings.sha256, file)
