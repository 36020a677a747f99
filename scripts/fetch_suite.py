from treeprobe.core._running.scripts import Output
from treeprobe.corpora.download import download


def main(url: str, sha256: str, file: Output) -> None:
    download(url, sha256, file)
