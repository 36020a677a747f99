from treeprobe._internal.inputs.download import download
from treeprobe._internal.workflow.script_flags import Output


def main(url: str, sha256: str, file: Output) -> None:
    download(url, sha256, file)
