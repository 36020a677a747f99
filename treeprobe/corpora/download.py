"""Downloads a treebank file and checks it against its SHA-256."""

import shutil
from http.client import HTTPException
from pathlib import Path
from urllib.error import URLError
from urllib.request import urlopen

from treeprobe.core._stored.atomic import atomic_path
from treeprobe.core._stored.hashes import sha256_of
from treeprobe.core.errors import TreeprobeError

TIMEOUT_SECONDS = 60


def download(url: str, sha256: str, output: Path) -> None:
    with atomic_path(output) as partial:
        try:
            with urlopen(url, timeout=TIMEOUT_SECONDS) as reply, partial.open("wb") as file:
                shutil.copyfileobj(reply, file)
        except (URLError, HTTPException, ConnectionError, TimeoutError, ValueError) as error:
            raise TreeprobeError(
                f"{url} could not be downloaded ({error}). Check the network, or download it "
                "yourself and give the treebank's 'folder' in config.yaml."
            ) from error
        if (found := sha256_of(partial)) != sha256:
            raise TreeprobeError(
                f"{url}: the download has the SHA-256 {found}, not {sha256}, and was discarded. "
                "Run again; if that repeats, the file at this address has changed."
            )
