"""Downloads a treebank file and checks it against its SHA-256."""

import errno
import shutil
from collections.abc import Callable
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pooch

from treeprobe._internal.errors import TreeprobeError

TIMEOUT_SECONDS = 60


def download(url: str, sha256: str, output: Path) -> None:
    pooch.get_logger().setLevel("WARNING")
    if not (downloader := _downloaders().get(urlsplit(url).scheme)):
        raise TreeprobeError(f"{url}: an address must start with https, http, ftp or file.")
    try:
        pooch.retrieve(url, f"sha256:{sha256}", output.name, output.parent, downloader=downloader)
    except (OSError, EOFError) as error:  # those of the network are among them
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise TreeprobeError(
            f"{url} could not be downloaded ({error}). Check the network, or download it "
            "yourself. In config.yaml, give a treebank's 'folder', or list a suite's file. "
            "Prober.train and 'treeprobe train' take that folder as the treebank."
        ) from error
    except ValueError as error:
        raise TreeprobeError(
            f"{url}: the download has another SHA-256, not {sha256}, and was discarded. "
            "Run again; if that repeats, the file at this address has changed."
        ) from error


def _downloaders() -> dict[str, Callable[..., object]]:
    web = pooch.HTTPDownloader(progressbar=True, timeout=TIMEOUT_SECONDS)
    return {
        "https": web,
        "http": web,
        "ftp": pooch.FTPDownloader(timeout=TIMEOUT_SECONDS),
        "file": lambda url, output, _: shutil.copyfile(url2pathname(urlsplit(url).path), output),
    }
