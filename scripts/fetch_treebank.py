from pathlib import Path

from treeprobe.corpora.download import download


def main(file: Path, url: str, sha256: str) -> None:
    download(url, sha256, file)
